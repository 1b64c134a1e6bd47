package replay

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap/transcript"
)

// names knows which names the model can see, and which stand only in pruned text.
type names struct {
	originals map[string]string // each result's text, by call id
	visible   map[string]bool
	pruned    map[string]string // the call whose result held the name
	rereads   int
}

func (n *names) arrive(messages []transcript.Message) {
	if n.originals == nil {
		n.originals, n.visible, n.pruned = map[string]string{}, map[string]bool{}, map[string]string{}
	}
	for p := range parts(messages) {
		if p.Kind == transcript.KindResult {
			n.originals[p.CallID] = p.Text
		}
	}
}

// show takes in a view whose first messages are those of the last.
func (n *names) show(view []transcript.Message, shared int, broke bool) {
	if broke {
		clear(n.visible)
		clear(n.pruned)
		shared = 0
	}
	for p := range parts(view[shared:]) {
		for name := range namesIn(render(p)) {
			n.visible[name] = true
		}
		if original := n.originals[p.CallID]; p.Kind == transcript.KindResult && original != p.Text {
			for name := range namesIn(original) {
				n.pruned[name] = p.CallID
			}
		}
	}
}

// reread returns the round with which an agent gets back the pruned text that
// the calls of its reply depend on, if they depend on any.
func (n *names) reread(reply []transcript.Message) []transcript.Message {
	var calls []transcript.Part
	var results []transcript.Message
	for p := range parts(reply) {
		if p.Kind != transcript.KindCall || len(n.pruned) == 0 {
			continue
		}
		for name := range namesIn(render(p)) {
			source, pruned := n.pruned[name]
			if !pruned || n.visible[name] {
				continue
			}
			for name := range namesIn(n.originals[source]) {
				n.visible[name] = true
			}
			n.rereads++
			id := fmt.Sprint("reread_", n.rereads)
			calls = append(calls, transcript.Call(id, "history_expand", `{"id":"#1"}`))
			results = append(results, transcript.Result(id, n.originals[source], transcript.OutcomeOK))
		}
	}
	if len(calls) == 0 {
		return nil
	}
	return slices.Insert(results, 0, transcript.Assistant("", calls...))
}

func parts(messages []transcript.Message) iter.Seq[transcript.Part] {
	return func(yield func(transcript.Part) bool) {
		for i := range messages {
			for _, p := range messages[i].Parts {
				if !yield(p) {
					return
				}
			}
		}
	}
}

func render(p transcript.Part) string {
	return transcript.Render(transcript.Message{Parts: []transcript.Part{p}})
}

// namesIn yields the words of text that no one would guess: camelCase,
// snake_case, and letters mixed with digits.
func namesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if len(word) < 4 || !strings.ContainsFunc(word, unicode.IsLetter) {
				continue
			}
			camel := strings.ContainsFunc(word[1:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
			if (camel || strings.ContainsAny(word, "_0123456789")) && !yield(word) {
				return
			}
		}
	}
}
