// Package block reads content blocks. Hosts and providers spell the same few
// kinds of block differently but never in conflict, so one reader serves all.
package block

import (
	"cmp"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/record"
)

// MaxPerMessage is how many blocks a message may have.
const MaxPerMessage = 10_000

// Content appends the parts of a message's content: a string, blocks or null.
func Content(s *jsonscan.Scanner, parts []transcript.Part) []transcript.Part {
	if s.Peek() != '[' {
		return One(s, parts)
	}
	for range s.Array() {
		parts = One(s, parts)
	}
	return parts
}

// One appends the parts of one block. Only a result can have several.
func One(s *jsonscan.Scanner, parts []transcript.Part) []transcript.Part {
	if s.Peek() != '{' {
		if text := s.Text(); text != "" {
			return add(s, parts, transcript.Part{Kind: transcript.KindText, Text: text})
		}
		return parts
	}
	start, first := s.Offset(), len(parts)
	var p transcript.Part
	var kind, resultOf string
	var failed bool
	for key := range s.Object() {
		switch key {
		case "type":
			kind = s.Text()
		case "text", "thinking", "refusal":
			p.Text = cmp.Or(s.Text(), p.Text)
		case "signature", "thinkingSignature", "textSignature", "thoughtSignature":
			p.Opaque = s.Text()
		case "id":
			p.CallID = s.Text()
		case "name", "input", "arguments", "function", "custom":
			CallMember(s, key, &p)
		case "data", "mimeType", "source", "image_url":
			imageMember(s, key, &p)
		case "tool_use_id":
			resultOf = s.Text()
		case "is_error":
			failed = s.Bool()
		case "content":
			parts = Content(s, parts)
		}
	}
	switch kind {
	case "text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal":
		p = transcript.Part{Kind: transcript.KindText, Text: p.Text, Opaque: p.Opaque}
	case "thinking":
		p = transcript.Part{Kind: transcript.KindReasoning, Text: p.Text, Opaque: p.Opaque}
	case "redacted_thinking":
		p = transcript.Part{Kind: transcript.KindReasoning, Opaque: s.Since(start)}
	case "toolCall", "tool_use", "function", "custom":
		p.Kind = transcript.KindCall
	case "image", "input_image", "image_url":
		p.Kind, p.CallID = transcript.KindImage, ""
	case "tool_result":
		result := transcript.Part{CallID: resultOf, Outcome: Outcome(failed)}
		return append(parts[:first], Result(result, parts[first:])...)
	default:
		p.Kind = transcript.KindOpaque
	}
	if p.Kind == transcript.KindOpaque || p.Kind == transcript.KindImage && p.Data == "" {
		p = transcript.Part{Kind: transcript.KindOpaque, Opaque: s.Since(start)}
	}
	return add(s, parts[:first], p)
}

func add(s *jsonscan.Scanner, parts []transcript.Part, p transcript.Part) []transcript.Part {
	if len(parts) >= MaxPerMessage {
		s.Fail(record.TooMany(MaxPerMessage, "content blocks in a message"))
	}
	return append(parts, p)
}

// CallMember reads the member key into a call, if it is one that calls have.
func CallMember(s *jsonscan.Scanner, key string, call *transcript.Part) {
	switch key {
	case "name":
		call.Tool = s.Text()
	case "input", "arguments":
		if s.Peek() == '"' {
			call.Args = s.Text()
		} else if raw := s.Raw(); raw != "null" {
			call.Args = raw
		}
	case "function", "custom":
		for key := range s.Object() {
			CallMember(s, key, call)
		}
	}
}

func imageMember(s *jsonscan.Scanner, key string, image *transcript.Part) {
	switch {
	case key == "mimeType" || key == "media_type":
		image.MediaType = s.Text()
	case key == "data":
		image.Data = s.Text()
	case key == "url" || key == "image_url" && s.Peek() == '"':
		image.Data = s.Text()
		if inline, ok := strings.CutPrefix(image.Data, "data:"); ok {
			if mediaType, data, ok := strings.Cut(inline, ";base64,"); ok {
				image.MediaType, image.Data = mediaType, data
			}
		}
	case key == "source" || key == "image_url":
		for key := range s.Object() {
			imageMember(s, key, image)
		}
	}
}

// Outcome returns the outcome for a host's error flag.
func Outcome(failed bool) transcript.Outcome {
	if failed {
		return transcript.OutcomeFailed
	}
	return transcript.OutcomeOK
}

// Result turns content into a result that holds its text, followed by its other
// parts. It overwrites content.
func Result(result transcript.Part, content []transcript.Part) []transcript.Part {
	result.Kind = transcript.KindResult
	if len(content) == 1 && content[0].Kind == transcript.KindText {
		result.Text = content[0].Text
		return append(content[:0], result)
	}
	result.Text = transcript.Message{Parts: content}.Text()
	parts := []transcript.Part{result}
	for _, p := range content {
		if p.Kind == transcript.KindImage || p.Kind == transcript.KindOpaque {
			p.CallID = result.CallID
			parts = append(parts, p)
		}
	}
	return parts
}
