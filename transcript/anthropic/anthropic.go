// Package anthropic converts between transcript messages and the JSON of
// Anthropic's Messages API, for agents that call it directly. It works with any
// client, since an SDK's message types marshal to and from that JSON.
//
// A message that comes back in a view untouched is encoded as the host gave it.
// One that was changed or stored keeps its signatures, cache markers, unknown
// members and unknown blocks.
package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/wire"
)

const provider wire.Provider = "anthropic"

// Decode converts the "messages" array of a request. Each tool result becomes a
// message of its own, and so does each text of a user's message.
func Decode(messages []byte) ([]transcript.Message, error) {
	return wire.Decode(messages, func(source string) ([]transcript.Message, error) {
		var m transcript.Message
		switch jsonscan.TextMember(source, "role") {
		case "user":
			m.Role = transcript.RoleUser
		case "assistant":
			m.Role = transcript.RoleAssistant
		case "system":
			m.Role = transcript.RoleSystem
		default:
			m.Role, m.Origin = transcript.RoleUser, transcript.OriginInjected
		}
		return provider.Message(source, m, wire.Blocks(jsonscan.Member(source, "content")), wire.Members(source, "role", "content"))
	})
}

// Usage reads the usage from the body of a response. It is zero if there is none.
func Usage(response []byte) transcript.Usage {
	return block.Usage(jsonscan.New(jsonscan.Member(string(response), "usage")))
}

// Tools returns the "tools" array of a request.
func Tools(tools []transcript.Tool) json.RawMessage {
	var values []string
	for _, t := range tools {
		schema := cmp.Or(string(t.Schema), `{"type":"object"}`)
		values = append(values, wire.Object("name", wire.Quote(t.Name), "description", wire.Quote(t.Description), "input_schema", schema))
	}
	return json.RawMessage(wire.Array(values))
}
