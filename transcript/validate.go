package transcript

import (
	"errors"
	"fmt"
	"strings"
)

// ErrInvalid is wrapped by the errors of [Validate].
var ErrInvalid = errors.New("invalid message list")

// Validate reports the first reason why a provider might refuse a list. In a
// valid list, system messages aside:
//
//   - the first message is a user's, and the last a user's or a tool's;
//   - no message is empty, no text blank, and no reply holds reasoning alone;
//   - no two replies are adjacent;
//   - the calls of a reply have distinct ids, and their results follow at once,
//     in call order, each opening a tool message or following another result;
//   - there are no other results, and no edits.
//
// User messages may be adjacent, and so may tool messages: converters to a
// provider's format merge them. An empty list is valid.
func Validate(ms []Message) error {
	if len(ms) > 0 && !opensWithUser(ms) {
		return fmt.Errorf("%w: it does not open with a user message", ErrInvalid)
	}
	if at, flaw := firstFlaw(ms); flaw != "" {
		return fmt.Errorf("%w: message %d of %d (%s) %s", ErrInvalid, at+1, len(ms), ms[at].Role, flaw)
	}
	return nil
}

func opensWithUser(ms []Message) bool {
	for i := range ms {
		if ms[i].Role != RoleSystem {
			return ms[i].Role == RoleUser
		}
	}
	return false
}

// firstFlaw checks all rules but the one on the first message.
func firstFlaw(ms []Message) (at int, flaw string) {
	var pending []Part // the last reply's parts from its first unanswered call on
	last, reply := RoleUser, 0
	for i := range ms {
		m := &ms[i]
		if flaw := contentFlaw(m); flaw != "" {
			return i, flaw
		}
		switch {
		case m.Role == RoleTool:
			var ok bool
			if pending, ok = answer(pending, m.Parts); !ok {
				return i, "holds a result that does not answer the next open call"
			}
		case len(pending) > 0:
			return reply, unansweredFlaw
		case m.Role == RoleAssistant && last == RoleAssistant:
			return i, "follows another reply"
		case m.Role == RoleAssistant:
			pending, reply = fromCall(m.Parts), i
		}
		if m.Role != RoleSystem {
			last = m.Role
		}
	}
	switch {
	case len(pending) > 0:
		return reply, unansweredFlaw
	case last == RoleAssistant:
		return reply, "ends the list, which leaves nothing to answer"
	}
	return 0, ""
}

const unansweredFlaw = "has a call whose result does not follow at once"

// answer strikes the results among parts off the pending calls.
func answer(pending, parts []Part) (rest []Part, ok bool) {
	for i := range parts {
		if parts[i].Kind != KindResult {
			continue
		}
		if len(pending) == 0 || pending[0].CallID != parts[i].CallID {
			return nil, false
		}
		pending = fromCall(pending[1:])
	}
	return pending, true
}

// fromCall returns the parts from the first call on.
func fromCall(parts []Part) []Part {
	for len(parts) > 0 && parts[0].Kind != KindCall {
		parts = parts[1:]
	}
	return parts
}

// contentFlaw checks the rules that concern one message alone.
func contentFlaw(m *Message) string {
	switch {
	case m.Role != RoleSystem && m.Role != RoleUser && m.Role != RoleAssistant && m.Role != RoleTool:
		return "has a role that cannot be sent"
	case len(m.Parts) == 0:
		return "is empty"
	case m.Role == RoleTool && m.Parts[0].Kind != KindResult:
		return "does not open with a result"
	case len(trimReasoning(m.Parts)) == 0:
		return "holds nothing but reasoning"
	case m.Role == RoleAssistant && !distinctCalls(m.Parts):
		return "has a call whose id is empty or repeated"
	}
	for i := range m.Parts {
		if !sendable(m.Role, &m.Parts[i]) {
			return "has blank text, or a part that does not belong to its role"
		}
	}
	return ""
}

func sendable(role Role, p *Part) bool {
	switch p.Kind {
	case KindText:
		return strings.TrimSpace(p.Text) != ""
	case KindCall, KindReasoning:
		return role == RoleAssistant
	case KindResult:
		return role == RoleTool
	}
	return true
}

// trimReasoning cuts off reasoning that nothing follows.
func trimReasoning(parts []Part) []Part {
	for len(parts) > 0 && parts[len(parts)-1].Kind == KindReasoning {
		parts = parts[:len(parts)-1]
	}
	return parts
}

func distinctCalls(parts []Part) bool {
	seen := map[string]struct{}{} // stays on the stack for a batch of usual size
	for i := range parts {
		if p := &parts[i]; p.Kind == KindCall {
			if _, repeated := seen[p.CallID]; repeated || p.CallID == "" {
				return false
			}
			seen[p.CallID] = struct{}{}
		}
	}
	return true
}
