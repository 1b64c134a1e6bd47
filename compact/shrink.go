package compact

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// least is about what a locator weighs. No part shrinks below it.
var least = Weight{Tokens: 90, Bytes: 400}

// Shrink returns edits that take the excess off a tail which no cut can make
// small enough, or as much of it as they can. The oldest images go first, and
// then the largest parts are cut to one size. What people and the agent said is
// cut only if words is set.
func (t Tail) Shrink(excess Weight, words bool) []Edit {
	var edits []Edit
	var pieces []piece
	for i := range t.Messages {
		m := &t.Messages[i]
		for j := range m.Parts {
			p := t.Edits.piece(m, j)
			switch kind := p.original.Kind; {
			case kind == transcript.KindImage && !p.edited && excess.Bytes > 0:
				edit, saving := p.edit(locator(p))
				edits, excess = append(edits, edit), excess.Minus(saving)
			case words || m.Role == transcript.RoleTool || kind == transcript.KindCall || kind == transcript.KindShell:
				pieces = append(pieces, p)
			}
		}
	}
	limit := Weight{
		Tokens: level(pieces, excess, func(w Weight) int { return w.Tokens }),
		Bytes:  level(pieces, excess, func(w Weight) int { return w.Bytes }),
	}
	for _, p := range pieces {
		if p.weight.Within(limit) {
			continue
		}
		if edit, saving := p.edit(p.excerpt(limit)); saving.Tokens > 0 || saving.Bytes > 0 {
			edits = append(edits, edit)
		}
	}
	return edits
}

// level returns the largest size, by one measure, at which cutting all larger
// pieces takes off the excess.
func level(pieces []piece, excess Weight, measure func(Weight) int) int {
	largest := 0
	for _, p := range pieces {
		largest = max(largest, measure(p.weight))
	}
	tooHigh := sort.Search(largest+1, func(size int) bool {
		saved := 0
		for _, p := range pieces {
			saved += max(0, measure(p.weight)-size)
		}
		return saved < measure(excess)
	})
	return max(tooHigh-1, measure(least))
}

// excerpt returns as much of the piece as weighs at most limit, and a locator.
func (p piece) excerpt(limit Weight) string {
	whole := p.original.Text
	switch p.original.Kind {
	case transcript.KindCall:
		whole = p.original.Args
	case transcript.KindText, transcript.KindResult, transcript.KindShell:
	default:
		return locator(p)
	}
	whole = redact.String(whole)
	runes, shown := utf8.RuneCountInString(whole), weighPart(*p.original)
	for !shown.Within(limit) {
		ratio := min(float64(limit.Tokens)/float64(shown.Tokens), float64(limit.Bytes)/float64(shown.Bytes))
		if runes = int(float64(runes) * ratio * 0.95); runes < 160 {
			break
		}
		excerpt := p.cut(whole, runes)
		if shown = weighPart(replace(*p.original, excerpt)); shown.Within(limit) {
			return excerpt
		}
	}
	return locator(p)
}

func (p piece) cut(whole string, runes int) string {
	if p.original.Kind == transcript.KindResult || p.original.Kind == transcript.KindShell {
		return Preview(whole, p.id, runes)
	}
	ends := strings.ToValidUTF8(text.ClipMiddle(whole, runes), "\uFFFD")
	return fmt.Sprintf("%s\n[Shortened to fit. Read it all with history_expand %v.]", ends, p.id)
}
