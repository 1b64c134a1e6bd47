// Package layout fills a page of limited size by priority.
//
// Each section can be drawn at several levels of detail. Sections appear in the
// order in which they were added, and get their room in the order in which they
// are grown, so that reading order and importance are independent.
package layout

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/transcript"
)

// All stands for a section's highest level.
const All = math.MaxInt

// A Size is an amount of text, in code points and in estimated tokens.
type Size struct {
	Runes  int
	Tokens int
}

// SizeOf measures s.
func SizeOf(s string) Size { return Size{utf8.RuneCountInString(s), transcript.EstimateText(s)} }

// Plus returns the sum of two sizes.
func (a Size) Plus(b Size) Size { return Size{a.Runes + b.Runes, a.Tokens + b.Tokens} }

// Minus returns the difference of two sizes.
func (a Size) Minus(b Size) Size { return Size{a.Runes - b.Runes, a.Tokens - b.Tokens} }

// Share returns the given percentage of a.
func (a Size) Share(percent int) Size { return Size{a.Runes * percent / 100, a.Tokens * percent / 100} }

// Min returns the size that is within both a and b.
func (a Size) Min(b Size) Size { return Size{min(a.Runes, b.Runes), min(a.Tokens, b.Tokens)} }

// A Page is a list of sections that never outgrow their room.
type Page struct {
	Room     Size
	sections []*Section
}

// A Section is a heading above a body. It is absent until it has been grown.
type Section struct {
	page    *Page
	heading string
	margin  Size // what the heading and the blank line take
	levels  int
	draw    func(level int) string

	level int
	body  string
	size  Size
}

// Add appends a section. Its body is draw(level) for a level from 1 to levels,
// and should be longer for a higher one.
func (p *Page) Add(heading string, levels int, draw func(level int) string) *Section {
	if heading != "" {
		heading += "\n"
	}
	// Estimates of the parts of a text can fall short of the whole by a token each.
	s := &Section{page: p, heading: heading, margin: SizeOf(heading + "\n\n").Plus(Size{Tokens: 2}), levels: levels, draw: draw}
	p.sections = append(p.sections, s)
	return s
}

// AddLatest appends a section that shows the last of the lines, one a level.
func (p *Page) AddLatest(heading string, lines []string) *Section {
	return p.Add(heading, len(lines), func(n int) string { return strings.Join(lines[len(lines)-n:], "\n") })
}

// AddFirst appends a section that shows the first of the lines, one a level.
func (p *Page) AddFirst(heading string, lines []string) *Section {
	return p.Add(heading, len(lines), func(n int) string { return strings.Join(lines[:n], "\n") })
}

// Used returns the size of the page's text.
func (p *Page) Used() (used Size) {
	for _, s := range p.sections {
		used = used.Plus(s.size)
	}
	return used
}

// Grow raises the section as far towards level as the page has room for, with
// the section taking no more than percent of the page.
func (s *Section) Grow(level, percent int) {
	room := s.page.Room.Minus(s.page.Used()).Plus(s.size).Min(s.page.Room.Share(percent))
	// The level doubles until it is too high, so that no draft is far over the room.
	for high := min(level, s.levels); s.level < high; {
		try := min(2*s.level+8, high)
		if high < min(level, s.levels) {
			try = (s.level + high + 1) / 2
		}
		var size Size
		body := strings.TrimRight(s.draw(try), "\n")
		if body != "" {
			size = SizeOf(body).Plus(s.margin)
		}
		if size.Min(room) == size {
			s.level, s.body, s.size = try, body, size
		} else {
			high = try - 1
		}
	}
}

// String returns the section's text, which ends in a blank line unless it is empty.
func (s *Section) String() string {
	if s.body == "" {
		return ""
	}
	return s.heading + s.body + "\n\n"
}

// String returns the text of all sections.
func (p *Page) String() string {
	var b strings.Builder
	for _, s := range p.sections {
		b.WriteString(s.String())
	}
	return b.String()
}
