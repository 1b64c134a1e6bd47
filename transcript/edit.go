package transcript

import (
	"slices"
	"strings"
)

// ApplyEdits applies the [RoleEdit] messages of a branch and removes them. The
// last edit of a message wins, and one whose target is not in the list does
// nothing. An amended message keeps its ID, its role and its pairing: a result
// still answers its call, and a reply keeps its calls unless the edit brings
// others. A list without edits is returned as it is, and ms is never modified.
func ApplyEdits(ms []Message) []Message {
	first := 0
	for first < len(ms) && ms[first].Role != RoleEdit {
		first++
	}
	if first == len(ms) {
		return ms
	}
	// Going backwards, each edit is met before its target.
	edits := map[string][]Part{}
	out := make([]Message, 0, len(ms)-1)
	for _, m := range slices.Backward(ms) {
		if m.Role == RoleEdit {
			if _, superseded := edits[m.Target]; !superseded && m.Target != "" {
				edits[m.Target] = m.Parts
			}
			continue
		}
		if parts, edited := edits[m.Alias]; edited {
			delete(edits, m.Alias)
			if len(parts) == 0 {
				continue
			}
			m = m.with(amend(m, parts))
		}
		out = append(out, m)
	}
	slices.Reverse(out)
	return out
}

// amend returns the parts that target has once an edit brings the given ones.
func amend(target Message, parts []Part) []Part {
	edit := Message{Parts: parts}
	if target.Has(KindResult) && !edit.Has(KindResult) {
		return amendResults(target, edit)
	}
	if edit.Has(KindCall) {
		return parts
	}
	parts = slices.Clip(parts)
	for _, p := range target.Parts {
		if p.Kind == KindCall {
			parts = append(parts, p)
		}
	}
	return parts
}

// amendResults gives the edit's content to the first result and empties the rest.
func amendResults(target, edit Message) (parts []Part) {
	for _, result := range target.Parts {
		if result.Kind != KindResult {
			continue
		}
		result.Text = edit.Text()
		parts = append(parts, result)
		for _, p := range edit.Parts {
			if p.Kind != KindText {
				p.CallID = result.CallID
				parts = append(parts, p)
			}
		}
		edit = Message{}
	}
	return parts
}

// WithoutReasoning returns a reply as it must be sent once the messages before
// it have changed, since Anthropic signs reasoning against them. Reasoning parts
// go whole, which may leave the reply empty.
//
// What other providers insist on stays: Gemini's signatures, which are the
// Opaque of a call; a reasoning item of OpenAI's Responses API, known by the
// "rs_" id in its Opaque, without which the item after it would be refused; and
// the unsigned reasoning of chat servers, whose Opaque is "reasoning_content".
func WithoutReasoning(m Message) Message {
	bound := func(p Part) bool {
		return p.Kind == KindReasoning && p.Opaque != "reasoning_content" && !strings.Contains(p.Opaque, `"rs_`)
	}
	if !slices.ContainsFunc(m.Parts, bound) {
		return m
	}
	return m.with(slices.DeleteFunc(slices.Clone(m.Parts), bound))
}
