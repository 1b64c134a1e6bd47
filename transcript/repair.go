package transcript

import (
	"fmt"
	"slices"
)

// What Repair puts in the gaps. None of it asks for or permits anything.
const (
	openingNote = "[The conversation has no opening message.]"
	closingNote = "[No new message from the user.]"
	noResult    = "[No result was recorded for this call. It may or may not have run.]"
)

// Repair returns a list that passes [Validate] and says what ms says, as far as
// that is possible. It merges adjacent replies, moves results behind their
// calls, renames empty and repeated call ids, and invents a result for a call
// that has none. It drops what is empty, the unanswered calls of a reply that
// broke off, edits (see [ApplyEdits]), and results without a call, which in any
// other role would lend a tool's words an authority that they do not have.
//
// A valid list is returned as it is, without allocating, and ms is never
// modified. A changed message has the ID of its first source and no Native. An
// invented one has ID zero and [OriginInjected].
func Repair(ms []Message) []Message {
	if len(ms) == 0 {
		return ms
	}
	head := 0
	for head < len(ms) && ms[head].Role != RoleAssistant {
		head++
	}
	opening := RepairTail(ms[:head])
	if opensWithUser(opening) {
		return RepairTail(ms)
	}
	return slices.Concat(opening, []Message{note(openingNote)}, RepairTail(ms[head:]))
}

// RepairTail is [Repair] for the later part of a list, which need not open with
// a user message. Repair is local: if a list is split before a reply that does
// not follow another reply, then Repair of the first part and RepairTail of the
// second add up to Repair of the whole.
func RepairTail(ms []Message) []Message {
	if _, flaw := firstFlaw(ms); flaw == "" {
		return ms
	}
	out := make([]Message, 0, len(ms)+2)
	for len(ms) > 0 {
		replies, end := nextRound(ms)
		if _, flaw := firstFlaw(ms[:end]); flaw == "" {
			out = append(out, ms[:end]...)
		} else {
			out = appendRound(out, ms[:replies], ms[replies:end])
		}
		ms = ms[end:]
	}
	return out
}

// nextRound measures the run of replies that opens ms, and that run together
// with all that comes before the next reply.
func nextRound(ms []Message) (replies, end int) {
	for replies < len(ms) && ms[replies].Role == RoleAssistant {
		replies++
	}
	end = replies
	for end < len(ms) && ms[end].Role != RoleAssistant {
		end++
	}
	return replies, end
}

// appendRound appends one reply, its results, and then the other messages.
func appendRound(out, replies, rest []Message) []Message {
	results := collectResults(rest)
	reply := mergeReplies(replies, results)
	awaitsUser := false
	if len(reply.Parts) > 0 {
		sent := withDistinctCalls(reply)
		out = results.appendFor(append(out, sent), reply.Parts, sent.Parts)
		awaitsUser = !reply.Has(KindCall)
	}
	for _, m := range rest {
		if m = remainder(m); len(m.Parts) > 0 {
			out = append(out, m)
			awaitsUser = awaitsUser && m.Role != RoleUser
		}
	}
	if awaitsUser {
		out = append(out, note(closingNote))
	}
	return out
}

// mergeReplies returns what can be sent of a run of replies, as one message.
func mergeReplies(replies []Message, results resultSet) Message {
	var merged Message
	var parts []Part
	for _, m := range replies {
		brokeOff := m.Stop == StopError || m.Stop == StopAborted
		before := len(parts)
		for _, p := range m.Parts {
			neverRan := brokeOff && p.Kind == KindCall && len(results[p.CallID]) == 0
			if sendable(RoleAssistant, &p) && !neverRan {
				parts = append(parts, p)
			}
		}
		switch {
		case before == 0:
			merged = m
		case len(parts) > before:
			merged.Stop = m.Stop
			if m.Usage != (Usage{}) {
				merged.Usage = m.Usage
			}
		}
	}
	if parts = trimReasoning(parts); slices.Equal(parts, merged.Parts) {
		return merged
	}
	return merged.with(parts)
}

// withDistinctCalls renames the calls whose ids are empty or repeated. The new
// ids derive from the reply, so that they differ from those of other replies.
func withDistinctCalls(reply Message) Message {
	if distinctCalls(reply.Parts) {
		return reply
	}
	digest := reply.Digest()
	parts := slices.Clone(reply.Parts)
	taken := map[string]bool{"": true}
	for i := range parts {
		if p := &parts[i]; p.Kind == KindCall {
			if taken[p.CallID] {
				p.CallID = fmt.Sprintf("call_%x_%d_%d", digest[:6], int(reply.ID), i)
			}
			taken[p.CallID] = true
		}
	}
	return reply.with(parts)
}

// remainder returns what can be sent of a message once its results are taken.
func remainder(m Message) Message {
	switch m.Role {
	case RoleTool, RoleEdit:
		return Message{}
	case RoleUser, RoleSystem:
	default:
		m.Role, m.Origin, m.Native = RoleUser, OriginInjected, nil
	}
	if contentFlaw(&m) == "" {
		return m
	}
	return m.with(slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool {
		return !sendable(m.Role, &p) || p.CallID != ""
	}))
}

func note(text string) Message {
	m := User(text)
	m.Origin = OriginInjected
	return m
}

// with returns the message with other parts, for which its Native cannot stand.
func (m Message) with(parts []Part) Message {
	m.Parts, m.Native = parts, nil
	return m
}
