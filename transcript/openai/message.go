package openai

import (
	"cmp"
	"slices"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// An entry is a chat message, with what agents that log them add.
type entry struct {
	transcript.Message
	role, callID, name, reasoning string
	calls                         []transcript.Part
}

func (e *entry) scan(s *jsonscan.Scanner) {
	*e = entry{Message: transcript.Message{Parts: e.Parts[:0]}, calls: e.calls[:0]}
	for key := range s.Object() {
		switch key {
		case "role":
			e.role = s.Text()
		case "id":
			e.Alias = s.Text()
		case "name":
			e.name = s.Text()
		case "tool_call_id":
			e.callID = s.Text()
		case "content", "refusal":
			e.Parts = block.Content(s, e.Parts)
		case "reasoning_content", "reasoning":
			e.reasoning = cmp.Or(s.Text(), e.reasoning)
		case "tool_calls":
			e.calls = block.Content(s, e.calls)
		default:
			e.scanLog(s, key)
		}
	}
}

// scanLog reads what a log tells of a message, be it in the message or in a
// copy of the provider's response.
func (e *entry) scanLog(s *jsonscan.Scanner, key string) {
	switch key {
	case "timestamp":
		e.Time = record.Time(s)
	case "model":
		e.Model = s.Text()
	case "usage":
		e.Usage = block.Usage(s)
	case "finish_reason":
		e.Stop = block.Stop(s.Text())
	case "choices":
		for range s.Array() {
			e.scanLog(s, "response")
		}
	case "extra", "response":
		for key := range s.Object() {
			e.scanLog(s, key)
		}
	}
}

// message returns the neutral form. A role that OpenAI does not have is a
// host's invention, and carries no authority.
func (e *entry) message() transcript.Message {
	m := e.Message
	switch e.role {
	case "system", "developer":
		m.Role = transcript.RoleSystem
	case "user":
		m.Role = transcript.RoleUser
	case "assistant":
		m.Role, m.Parts = transcript.RoleAssistant, append(m.Parts, e.calls...)
		if e.reasoning != "" {
			m.Parts = slices.Insert(m.Parts, 0, transcript.Part{Kind: transcript.KindReasoning, Text: e.reasoning})
		}
	case "tool":
		m.Role, m.Parts = transcript.RoleTool, block.Result(transcript.Part{CallID: e.callID, Tool: e.name}, m.Parts)
	default:
		m.Role, m.Origin = transcript.RoleUser, transcript.OriginInjected
	}
	return m
}
