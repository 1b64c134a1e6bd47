// Package linegrep finds the lines of a text that match a regular expression,
// ignoring case. It runs the expression only on lines that hold one of the
// literals without which it cannot match.
package linegrep

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
)

// Limits on a pattern, whose matching time per byte grows with its size.
const (
	MaxPatternBytes = 512
	maxInstructions = 2000
)

// ErrTooLarge reports a pattern past the limits.
var ErrTooLarge = errors.New("the pattern is too large")

// A Pattern is a compiled expression. It is for one goroutine at a time.
type Pattern struct {
	re       *regexp.Regexp
	literals []literal // a matching line has one of them; nil if none is known
}

// Compile parses an expression in RE2 syntax.
func Compile(expr string) (*Pattern, error) {
	if len(expr) > MaxPatternBytes {
		return nil, fmt.Errorf("%w: it takes %d bytes, over the limit of %d", ErrTooLarge, len(expr), MaxPatternBytes)
	}
	return compile(expr)
}

// Literal returns the pattern that matches s itself.
func Literal(s string) (*Pattern, error) { return compile(regexp.QuoteMeta(s)) }

func compile(expr string) (*Pattern, error) {
	tree, err := syntax.Parse(expr, syntax.Perl|syntax.FoldCase)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	if program, err := syntax.Compile(tree); err != nil || len(program.Inst) > maxInstructions {
		return nil, fmt.Errorf("%w: its repeats expand past %d steps", ErrTooLarge, maxInstructions)
	}
	re, err := regexp.Compile("(?i)" + expr)
	if err != nil {
		return nil, err
	}
	p := &Pattern{re: re}
	for _, s := range required(tree) {
		p.literals = append(p.literals, newLiteral(s))
	}
	return p, nil
}

// A Match is the first match in a line, as offsets into the text.
type Match struct{ LineStart, Start, End, LineEnd int }

// Possible reports whether the text may have a match, without running the expression.
func (p *Pattern) Possible(text string) bool {
	for _, l := range p.literals {
		if l.index(text) >= 0 {
			return true
		}
	}
	return p.literals == nil
}

// Lines yields a match for each matching line.
func (p *Pattern) Lines(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		next := make([]int, len(p.literals)) // 1 + where each literal occurs next
		for from := 0; from < len(text); {
			at := p.candidate(text, from, next)
			if at >= len(text) {
				return
			}
			start, end := from+strings.LastIndexByte(text[from:at], '\n')+1, len(text)
			if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
				end = at + i
			}
			line := strings.TrimSuffix(text[start:end], "\r")
			if m := p.re.FindStringIndex(line); m != nil && !yield(Match{start, start + m[0], start + m[1], start + len(line)}) {
				return
			}
			from = end + 1
		}
	}
}

// candidate returns the first place from an offset on whose line may match.
func (p *Pattern) candidate(text string, from int, next []int) int {
	if p.literals == nil {
		return from
	}
	first := len(text)
	for i, l := range p.literals {
		if next[i] <= from {
			next[i] = 1 + len(text)
			if at := l.index(text[from:]); at >= 0 {
				next[i] = 1 + from + at
			}
		}
		first = min(first, next[i]-1)
	}
	return first
}
