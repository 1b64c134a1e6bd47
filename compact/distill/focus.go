package distill

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"

	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const (
	maxTerms    = 64 // one bit each
	maxPassages = 16
	maxPassage  = 240
)

// A focus holds the stems of the words that say what to keep above all.
type focus []string

func newFocus(hint string) focus {
	asking := intent.TopicOf("focus preserve retain remember summary summarize summarise details everything especially exact 保留 重点 保持")
	f := slices.DeleteFunc(focus(intent.TopicOf(text.Head(hint, 2048))), func(term string) bool {
		return len(term) < 3 || slices.Contains(asking, term)
	})
	return f[:min(len(f), maxTerms)]
}

// terms returns the set of the focus's terms that s holds.
func (f focus) terms(s string) (set uint64) {
	if len(f) > 0 {
		s = strings.ToLower(s)
	}
	for i, term := range f {
		if strings.Contains(s, term) {
			set |= 1 << i
		}
	}
	return set
}

// concerns reports whether s holds a third of the terms.
func (f focus) concerns(s string) bool {
	return len(f) > 0 && bits.OnesCount64(f.terms(s))*3 >= len(f)
}

// focusFirst moves the items that concern the focus to the front.
func focusFirst[T any](f focus, items []T, text func(T) string) []T {
	if len(f) == 0 {
		return items
	}
	var first, rest []T
	for _, item := range items {
		if f.concerns(text(item)) {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(first, rest...)
}

// A passage is a line of a message that holds terms of the focus.
type passage struct {
	id     transcript.ID
	source string
	text   string
	terms  uint64
	score  int
}

// passages returns the lines of the messages that bear most on the focus, best
// first. Rare terms count most, and of equal lines only the latest stays.
func (f focus) passages(ctx context.Context, ms []transcript.Message) ([]string, error) {
	if len(f) == 0 {
		return nil, nil
	}
	var found []passage
	var frequency [maxTerms]int
	seen := map[string]bool{}
	for _, m := range slices.Backward(ms) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		whole := transcript.Render(m)
		if m.Role == transcript.RoleSystem || m.Origin == transcript.OriginSummary || m.Origin == transcript.OriginHint || f.terms(whole) == 0 {
			continue
		}
		for line := range strings.Lines(redact.String(whole)) {
			terms := f.terms(line)
			if line = strings.TrimSpace(line); terms == 0 || seen[line] {
				continue
			}
			seen[line] = true
			found = append(found, passage{id: m.ID, source: sourceOf(m), text: line, terms: terms})
			for set := terms; set != 0; set &= set - 1 {
				frequency[bits.TrailingZeros64(set)]++
			}
		}
	}
	for i := range found {
		p := &found[i]
		for set := p.terms; set != 0; set &= set - 1 {
			p.score += 4 + 2*bits.Len(uint(len(found)/frequency[bits.TrailingZeros64(set)]))
		}
		if p.source != "output" {
			p.score += 3
		}
	}
	slices.SortStableFunc(found, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
	var lines []string
	for _, p := range found[:min(len(found), maxPassages)] {
		lines = append(lines, "- "+p.id.String()+" "+p.source+": "+inert.Line(f.around(p), maxPassage))
	}
	return lines, nil
}

func sourceOf(m transcript.Message) string {
	switch {
	case m.Human() && !m.Has(transcript.KindResult) && !m.Has(transcript.KindShell):
		return "the user"
	case m.Role == transcript.RoleAssistant:
		return "the agent"
	}
	return "output"
}

// around returns a long passage from a little before its first term.
func (f focus) around(p passage) string {
	lower := strings.ToLower(p.text)
	at := len(lower)
	for _, term := range f {
		if i := strings.Index(lower, term); i >= 0 {
			at = min(at, i)
		}
	}
	if len(p.text) <= maxPassage || len(lower) != len(p.text) {
		return p.text
	}
	if from := at - len(text.Tail(p.text[:at], maxPassage/3)); from > 0 {
		return text.Ellipsis + p.text[from:]
	}
	return p.text
}
