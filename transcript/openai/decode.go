package openai

import (
	"cmp"
	"encoding/json"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/wire"
)

const provider wire.Provider = "openai"

// plainReasoning is the member in which compatible servers give unsigned
// reasoning, and the Opaque of such reasoning.
const plainReasoning = "reasoning_content"

// Decode converts the "messages" array of a request. Each text of a user's
// message becomes a message of its own.
func Decode(messages []byte) ([]transcript.Message, error) { return wire.Decode(messages, decode) }

func decode(source string) ([]transcript.Message, error) {
	var e entry
	var content, calls, thoughts, rest []string
	s := jsonscan.New(source)
	for key := range s.Object() {
		if s.Peek() == 'n' {
			continue
		}
		switch key {
		case "role":
			if e.role = s.Text(); e.role == "developer" {
				rest = append(rest, key, `"developer"`)
			}
		case "tool_call_id":
			e.callID = s.Text()
		case "content", "refusal":
			content = append(content, wire.Blocks(s.Raw())...)
		case "tool_calls":
			calls = jsonscan.Elements(s.Raw())
		case plainReasoning, "reasoning", "reasoning_details", "thinking_blocks":
			thoughts = append(thoughts, key, s.Raw())
		default:
			rest = append(rest, key, s.Raw())
		}
	}
	m := e.message()
	if m.Role == transcript.RoleTool {
		m.Parts, content = nil, []string{resultBlock(e.callID, content)}
	} else if len(thoughts) > 0 {
		m.Parts = []transcript.Part{reasoning(thoughts)}
	}
	ms, err := provider.Message(source, m, append(content, calls...), rest)
	if err == nil && m.Role == transcript.RoleTool {
		ms[0].Parts[0].Outcome = transcript.OutcomeUnknown // the API has no error flag
	}
	return ms, err
}

// resultBlock words a tool message as one block, with its last cache marker.
func resultBlock(callID string, content []string) string {
	marker := ""
	for _, b := range content {
		marker = cmp.Or(jsonscan.Member(b, "cache_control"), marker)
	}
	return wire.Object("type", `"tool_result"`, "tool_use_id", wire.Quote(callID), "content", wire.Array(content), "cache_control", marker)
}

func reasoning(members []string) transcript.Part {
	all := wire.Object(members...)
	p := transcript.Part{Kind: transcript.KindReasoning, Opaque: plainReasoning}
	p.Text = cmp.Or(jsonscan.TextMember(all, plainReasoning), jsonscan.TextMember(all, "reasoning"))
	if len(wire.Members(all, plainReasoning)) > 0 {
		p.Opaque = provider.Keep(members)
	}
	return p
}

// Usage reads the usage from the body of a response. It is zero if there is none.
func Usage(response []byte) transcript.Usage {
	return block.Usage(jsonscan.New(jsonscan.Member(string(response), "usage")))
}

// Tools returns the "tools" array of a request.
func Tools(tools []transcript.Tool) json.RawMessage {
	var values []string
	for _, t := range tools {
		function := wire.Object("name", wire.Quote(t.Name), "description", wire.Quote(t.Description), "parameters", string(t.Schema))
		values = append(values, wire.Object("type", `"function"`, "function", function))
	}
	return json.RawMessage(wire.Array(values))
}
