package distill

import (
	"cmp"
	"slices"
)

// A ladder orders the ways in which a list can grow: by one more entry, or by
// more of an entry that is already there. Each rung is one level of a section.
type ladder struct {
	entries int
	rungs   []rung
}

type rung struct {
	entry int
	price int // the cheapest is climbed first
}

// add appends an entry whose details cost base plus each of the given prices,
// which must not fall.
func (l *ladder) add(base int, prices []int) {
	for _, price := range prices {
		l.rungs = append(l.rungs, rung{l.entries, base + price})
	}
	l.entries++
}

// finish puts the rungs in order, later entries first among equals, and returns
// their number.
func (l *ladder) finish() int {
	slices.SortFunc(l.rungs, func(a, b rung) int { return cmp.Or(a.price-b.price, b.entry-a.entry) })
	return len(l.rungs)
}

// at returns each entry's detail at a level. Zero means that it is left out.
func (l *ladder) at(level int) []int {
	detail := make([]int, l.entries)
	for _, r := range l.rungs[:level] {
		detail[r.entry]++
	}
	return detail
}
