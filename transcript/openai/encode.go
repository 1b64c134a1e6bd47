package openai

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/wire"
)

// Encode returns the "messages" array of a request.
//
// The list is one that the API and its stricter imitators accept. It is
// repaired as by [transcript.Repair], and adjacent messages of one role are
// merged. Since a tool message holds only text, the images of a batch of results
// follow it in a user message.
func Encode(ms []transcript.Message) json.RawMessage {
	opening, ms := wire.Opening(transcript.Repair(ms))
	var out, images []string
	if len(opening) > 0 {
		out = append(out, message("system", opening, nil))
	}
	for role, run := range wire.Runs(ms, roleOf) {
		if role != "user" && len(images) > 0 {
			out, images = append(out, message("user", nil, images)), nil
		}
		if role == "tool" {
			out, images = appendResults(out, run)
		} else {
			out, images = append(out, message(role, run, images)), nil
		}
	}
	if len(images) > 0 {
		out = append(out, message("user", nil, images))
	}
	return json.RawMessage(wire.Array(out))
}

// roleOf sends a later system message as the user's, unless the host wrote it
// as one: some servers refuse a second system message.
func roleOf(m *transcript.Message) string {
	if _, own := provider.Untouched(m); m.Role == transcript.RoleSystem && !own {
		return "user"
	}
	return string(m.Role)
}

// message merges a run of messages, behind some blocks.
func message(role string, run []transcript.Message, blocks []string) string {
	if source, ok := provider.Source(run); ok && len(blocks) == 0 {
		return source
	}
	var calls, rest []string
	for i := range run {
		m := &run[i]
		if i == 0 {
			rest = provider.Kept(string(m.Extra))
		}
		for _, p := range m.Parts {
			switch {
			case p.Kind == transcript.KindCall:
				calls = append(calls, call(m, p))
			case p.Kind == transcript.KindReasoning && p.Opaque == plainReasoning:
				rest = append(rest, plainReasoning, wire.Quote(p.Text))
			case p.Kind == transcript.KindReasoning:
				rest = append(rest, provider.Kept(p.Opaque)...)
			default:
				blocks = appendBlock(blocks, m, p)
			}
		}
	}
	content, toolCalls := wire.Content(blocks), ""
	if len(calls) > 0 {
		toolCalls = wire.Array(calls)
	}
	if len(blocks) == 0 {
		if content = "null"; len(calls) == 0 {
			content = wire.Quote(wire.Foreign)
		}
	}
	kept := wire.Object(rest...)
	return wire.Object(slices.Concat(
		[]string{"role", cmp.Or(jsonscan.Member(kept, "role"), wire.Quote(role)), "content", content, "tool_calls", toolCalls},
		wire.Members(kept, "role"))...)
}

func call(m *transcript.Message, p transcript.Part) string {
	id, name := wire.Quote(p.CallID), wire.Quote(p.Tool)
	if slices.Contains(provider.Kept(p.Opaque), `"custom"`) {
		return provider.Block(m, p, "id", id, "custom", wire.Object("name", name, "input", wire.Quote(p.Args)))
	}
	return provider.Block(m, p, "id", id, "type", `"function"`, "function", wire.Object("name", name, "arguments", wire.Quote(cmp.Or(p.Args, "{}"))))
}

func appendBlock(blocks []string, m *transcript.Message, p transcript.Part) []string {
	if p.Kind != transcript.KindImage {
		if b := provider.Plain(m, p); b != "" {
			blocks = append(blocks, b)
		}
		return blocks
	}
	url := p.Data
	if !wire.IsURL(url) {
		url = "data:" + p.MediaType + ";base64," + p.Data
	}
	image := wire.Object(append([]string{"url", wire.Quote(url)}, provider.Kept(p.Opaque)...)...)
	return append(blocks, provider.Block(m, p, "type", `"image_url"`, "image_url", image))
}

// appendResults appends a message for each result, and returns the blocks that
// such messages cannot hold.
func appendResults(out []string, run []transcript.Message) (_, images []string) {
	for i := range run {
		m := &run[i]
		if source, ok := provider.Source(run[i : i+1]); ok && jsonscan.TextMember(source, "role") == "tool" {
			out = append(out, source)
			continue
		}
		for result, attached := range wire.Results(m.Parts) {
			content := wire.Quote(result.Text)
			if result.Text != "" {
				content = wire.Content([]string{provider.Plain(m, result)})
			}
			members := []string{"role", `"tool"`, "tool_call_id", wire.Quote(result.CallID), "content", content}
			out = append(out, wire.Object(append(members, provider.Kept(string(m.Extra))...)...))
			var blocks []string
			for _, p := range attached {
				blocks = appendBlock(blocks, &transcript.Message{}, p)
			}
			if len(blocks) > 0 {
				images = append(append(images, wire.Text(wire.Attached+result.CallID+":")), blocks...)
			}
		}
	}
	return out, images
}
