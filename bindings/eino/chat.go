package recapeino

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// Where eino's Claude model keeps signed reasoning, in a message's Extra.
const (
	claudeThinking  = "_eino_claude_thinking"
	claudeSignature = "_eino_claude_thinking_signature"
)

// chat translates [schema.Message], whose content is spread over several fields.
type chat struct{}

// A chatBlock is one piece of a message: a string for its Content, its
// reasoning, an element of one of its lists, or a whole tool message.
type chatBlock any

type reasoning struct{ text, signature string }

func (chat) Split(m *schema.Message) (transcript.Message, []chatBlock) {
	head := transcript.Message{Role: transcript.Role(m.Role)}
	if meta := m.ResponseMeta; meta != nil {
		head.Usage, head.Stop = usage(meta.Usage), stop(meta.FinishReason)
	}
	if m.Role == schema.Tool {
		return head, []chatBlock{m}
	}
	var blocks []chatBlock
	thinking, _ := m.Extra[claudeThinking].(string)
	signature, _ := m.Extra[claudeSignature].(string)
	if r := (reasoning{cmp.Or(m.ReasoningContent, thinking), signature}); r != (reasoning{}) {
		blocks = append(blocks, r)
	}
	if m.Content != "" {
		blocks = append(blocks, m.Content)
	}
	blocks = appendEach(blocks, m.MultiContent)
	blocks = appendEach(blocks, m.UserInputMultiContent)
	blocks = appendEach(blocks, m.AssistantGenMultiContent)
	return head, appendEach(blocks, m.ToolCalls)
}

func appendEach[T any](blocks []chatBlock, list []T) []chatBlock {
	for _, b := range list {
		blocks = append(blocks, b)
	}
	return blocks
}

func (chat) Read(block chatBlock) []transcript.Part {
	m, ok := block.(*schema.Message)
	if !ok {
		return []transcript.Part{readChat(block)}
	}
	// eino has no flag for a failed tool, so the outcome is unknown.
	parts := []transcript.Part{{Kind: transcript.KindResult, CallID: m.ToolCallID, Tool: m.ToolName, Text: m.Content}}
	for _, p := range m.UserInputMultiContent {
		parts = addToResult(parts, readChat(p))
	}
	return parts
}

// addToResult adds text to the result that opens parts, and all else behind it.
func addToResult(parts []transcript.Part, p transcript.Part) []transcript.Part {
	if p.Kind == transcript.KindText {
		parts[0].Text = addLine(parts[0].Text, p.Text)
		return parts
	}
	p.CallID = parts[0].CallID
	return append(parts, p)
}

func addLine(s, line string) string {
	if s == "" {
		return line
	}
	return s + "\n" + line
}

func readChat(block chatBlock) transcript.Part {
	switch b := block.(type) {
	case string:
		return text(b)
	case reasoning:
		return transcript.Part{Kind: transcript.KindReasoning, Text: b.text, Opaque: b.signature}
	case schema.ToolCall:
		return transcript.Call(b.ID, b.Function.Name, b.Function.Arguments)
	case schema.ChatMessagePart: //nolint:staticcheck // hosts still fill it
		if b.ImageURL != nil {
			return media(b.ImageURL.MIMEType, b.ImageURL.URL)
		} else if b.Type == schema.ChatMessagePartTypeText {
			return text(b.Text)
		}
	case schema.MessageInputPart:
		switch {
		case b.Image != nil:
			return commonMedia(b.Image.MessagePartCommon)
		case b.File != nil:
			return commonMedia(b.File.MessagePartCommon)
		case b.Type == schema.ChatMessagePartTypeText:
			return text(b.Text)
		}
	case schema.MessageOutputPart:
		switch {
		case b.Image != nil:
			return commonMedia(b.Image.MessagePartCommon)
		case b.Reasoning != nil:
			return readChat(reasoning{b.Reasoning.Text, b.Reasoning.Signature})
		case b.Type == schema.ChatMessagePartTypeText:
			return text(b.Text)
		}
	}
	return binding.Opaque(block)
}

func text(s string) transcript.Part { return transcript.Part{Kind: transcript.KindText, Text: s} }

// media returns an image or a document, which cost far fewer tokens than bytes.
func media(mediaType, data string) transcript.Part {
	return transcript.Part{Kind: transcript.KindImage, MediaType: mediaType, Data: data}
}

func commonMedia(p schema.MessagePartCommon) transcript.Part {
	return media(p.MIMEType, *cmp.Or(p.Base64Data, p.URL, p.FileID, new("")))
}

// keptInResult returns the content of a result that parts still hold beside its text.
func keptInResult[T any](content []T, read func(T) transcript.Part, parts []transcript.Part) []T {
	return slices.DeleteFunc(slices.Clone(content), func(c T) bool {
		p := read(c)
		p.CallID = parts[0].CallID
		return !slices.Contains(parts[1:], p)
	})
}

func (chat) Write(_ transcript.Role, parts []transcript.Part, was chatBlock) chatBlock {
	switch p := parts[0]; p.Kind {
	case transcript.KindCall:
		call, _ := was.(schema.ToolCall)
		call.ID, call.Type, call.Function = p.CallID, cmp.Or(call.Type, "function"), schema.FunctionCall{Name: p.Tool, Arguments: p.Args}
		return call
	case transcript.KindResult:
		var result schema.Message
		if m, ok := was.(*schema.Message); ok {
			result = *m
		}
		result.Role, result.ToolCallID, result.ToolName, result.Content = schema.Tool, p.CallID, p.Tool, p.Text
		result.UserInputMultiContent = keptInResult(result.UserInputMultiContent, func(p schema.MessageInputPart) transcript.Part { return readChat(p) }, parts)
		settleText(&result)
		return &result
	}
	return transcript.Render(transcript.Message{Parts: parts})
}

func (chat) Join(role transcript.Role, blocks []chatBlock, was *schema.Message) *schema.Message {
	m := &schema.Message{Role: schema.RoleType(role)}
	if was != nil {
		m.Name, m.ResponseMeta, m.Extra = was.Name, was.ResponseMeta, maps.Clone(was.Extra)
		delete(m.Extra, claudeThinking)
		delete(m.Extra, claudeSignature)
	}
	for _, block := range blocks {
		switch b := block.(type) {
		case *schema.Message:
			return b
		case string:
			m.Content = addLine(m.Content, b)
		case reasoning:
			if m.ReasoningContent = b.text; b.signature != "" && m.Extra != nil {
				m.Extra[claudeThinking], m.Extra[claudeSignature] = b.text, b.signature
			}
		case schema.ToolCall:
			m.ToolCalls = append(m.ToolCalls, b)
		case schema.ChatMessagePart: //nolint:staticcheck // hosts still fill it
			m.MultiContent = append(m.MultiContent, b)
		case schema.MessageInputPart:
			m.UserInputMultiContent = append(m.UserInputMultiContent, b)
		case schema.MessageOutputPart:
			m.AssistantGenMultiContent = append(m.AssistantGenMultiContent, b)
		}
	}
	settleText(m)
	return m
}

// settleText moves Content into the list of input parts, if there is one, since
// models read only one of the two.
func settleText(m *schema.Message) {
	if m.Content != "" && len(m.UserInputMultiContent) > 0 {
		m.UserInputMultiContent = slices.Insert(m.UserInputMultiContent, 0, schema.MessageInputPart{Type: schema.ChatMessagePartTypeText, Text: m.Content})
		m.Content = ""
	}
}
