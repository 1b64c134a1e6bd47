package transcript

import "slices"

// A resultSet holds the results of a round by call id, oldest first.
type resultSet map[string][]foundResult

type foundResult struct {
	source *Message
	parts  []Part // the result, and the parts that belong to it
}

func collectResults(ms []Message) resultSet {
	set := resultSet{}
	for i := range ms {
		m := &ms[i]
		if m.Role == RoleEdit {
			continue
		}
		var current *foundResult
		for _, p := range m.Parts {
			switch {
			case p.Kind == KindResult:
				set[p.CallID] = append(set[p.CallID], foundResult{m, []Part{p}})
				current = &set[p.CallID][len(set[p.CallID])-1]
			case current != nil && sendable(RoleTool, &p) && (m.Role == RoleTool || p.CallID != ""):
				current.parts = append(current.parts, p)
			}
		}
	}
	return set
}

// appendFor appends a result for each call among parts, under the id that the
// call has in renamed. Results that shared a message and stay adjacent still do.
func (set resultSet) appendFor(out []Message, parts, renamed []Part) []Message {
	var previous *Message
	for i, call := range parts {
		if call.Kind != KindCall {
			continue
		}
		found := set.take(call, renamed[i].CallID)
		if found.source != previous {
			out = append(out, found.source.with(nil))
		}
		m := &out[len(out)-1]
		m.Role, m.Parts, m.Native = RoleTool, append(m.Parts, found.parts...), nil
		if found.source.Role == RoleTool && slices.Equal(m.Parts, found.source.Parts) {
			m.Native = found.source.Native
		}
		previous = found.source
	}
	return out
}

// take removes the call's result from the set, or invents one.
func (set resultSet) take(call Part, id string) foundResult {
	queue := set[call.CallID]
	if len(queue) == 0 {
		return foundResult{
			source: &Message{Origin: OriginInjected},
			parts:  []Part{{Kind: KindResult, CallID: id, Tool: call.Tool, Text: noResult}},
		}
	}
	set[call.CallID] = queue[1:]
	for i := range queue[0].parts {
		if p := &queue[0].parts[i]; p.CallID == call.CallID {
			p.CallID = id
		}
	}
	return queue[0]
}
