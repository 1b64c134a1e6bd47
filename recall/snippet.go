package recall

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/internal/text"
)

// vocabularies save stemming the same words for every snippet.
var vocabularies = sync.Pool{New: func() any { return new(terms.Vocabulary) }}

const maxPooledWords = 1 << 16

// A mark is a place in a text where one of a plan's terms occurs.
type mark struct{ start, end, term int }

// excerpt sets each hit's snippet to the part of its text with most of the query.
func (p *plan) excerpt(hits []Hit, width int) {
	var marks []mark
	for i := range hits {
		s := hits[i].Text
		if marks = marks[:0]; len(s) > width {
			marks = p.marks(marks, s)
		}
		start, end := p.densest(marks, s, width)
		hits[i].Snippet = around(s, start, end, width)
	}
}

// marks appends the places of the plan's terms in s.
func (p *plan) marks(marks []mark, s string) []mark {
	v := vocabularies.Get().(*terms.Vocabulary)
	var wanted [4]uint64 // a filter on the terms' low bytes
	for i := range p.terms {
		if t := &p.terms[i]; t.weight > 0 {
			wanted[byte(t.hash)>>6] |= 1 << (t.hash & 63)
		}
	}
	numbers := make([]uint32, 0, 32)
	visit := func(start, end int) {
		numbers = v.Append(numbers[:0], s[start:end])
		for _, n := range numbers {
			hash := v.Hashes[n]
			if wanted[byte(hash)>>6]&(1<<(hash&63)) == 0 {
				continue
			}
			if i := slices.IndexFunc(p.terms, func(t term) bool { return t.hash == hash }); i >= 0 {
				marks = append(marks, mark{start, end, i})
			}
		}
	}
	for start, end := terms.Next(s, 0); start < end; start, end = terms.Next(s, end) {
		if r, _ := utf8.DecodeRuneInString(s[start:]); !terms.Unspaced(r) {
			visit(start, end)
			continue
		}
		for i := range s[start:end] {
			visit(start+i, start+i+len(text.Head(s[start+i:end], 2)))
		}
	}
	if v.Len() < maxPooledWords {
		vocabularies.Put(v)
	}
	return marks
}

// densest returns the first run of marks that fits a snippet and has the
// greatest weight of distinct terms.
func (p *plan) densest(marks []mark, s string, width int) (start, end int) {
	var counts [maxTerms]uint16
	var sum, best float32
	weight := func(m mark) float32 { return p.terms[m.term].weight * p.terms[m.term].rarity }
	from := 0
	for to, m := range marks {
		if counts[m.term]++; counts[m.term] == 1 {
			sum += weight(m)
		}
		for ; from < to && (counts[marks[from].term] > 1 || m.end-marks[from].start > width*5/6); from++ {
			if counts[marks[from].term]--; counts[marks[from].term] == 0 {
				sum -= weight(marks[from])
			}
		}
		if sum > best*1.001 {
			best, start, end = sum, marks[from].start, m.end
		}
	}
	return start, min(end, len(s))
}

// around returns one line of about width columns that shows s[start:end] with
// some of what precedes it and more of what follows.
func around(s string, start, end, width int) string {
	spare := max(0, width-columns(s[start:min(end, start+3*width)]))
	from := start - fitBackward(s[:start], spare/3)
	to := from + fitForward(s[from:], width)
	if to == len(s) {
		from = min(from, len(s)-fitBackward(s, width))
	}
	// Rather lose a few columns than begin or end within a word.
	const slack = 16
	if i := strings.IndexAny(s[from:min(start, from+slack)], " \n\t"); from > 0 && i >= 0 {
		from += i
	}
	if tail := max(from, min(end, to), to-slack); to < len(s) {
		if i := strings.LastIndexAny(s[tail:to], " \n\t"); i >= 0 {
			to = tail + i
		}
	}
	snippet := text.Line(s[from:to], math.MaxInt32)
	if from > 0 {
		snippet = text.Ellipsis + snippet
	}
	if to < len(s) {
		snippet += text.Ellipsis
	}
	return snippet
}

// A ruler measures text as [text.Line] will show it.
type ruler struct {
	columns int
	inGap   bool
}

func (u *ruler) add(r rune) int {
	gap := r <= ' ' || r >= utf8.RuneSelf && unicode.IsSpace(r)
	switch {
	case r >= 0x1100 && terms.Unspaced(r):
		u.columns += 2
	case !gap || !u.inGap:
		u.columns++
	}
	u.inGap = gap
	return u.columns
}

func columns(s string) int {
	var u ruler
	for _, r := range s {
		u.add(r)
	}
	return u.columns
}

// fitForward returns the length in bytes of the longest prefix within width.
func fitForward(s string, width int) int {
	var u ruler
	for i, r := range s {
		if u.add(r) > width {
			return i
		}
	}
	return len(s)
}

// fitBackward returns the length in bytes of the longest suffix within width.
func fitBackward(s string, width int) int {
	var u ruler
	for i := len(s); i > 0; {
		r, size := utf8.DecodeLastRuneInString(s[:i])
		if u.add(r) > width {
			return len(s) - i
		}
		i -= size
	}
	return len(s)
}
