package linegrep

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLiterals bounds the passes over a text.
const maxLiterals = 16

// required returns strings of which every match holds one, ignoring case, or
// nil if it knows none.
func required(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpLiteral:
		if slices.Contains(re.Rune, utf8.RuneError) { // which also matches any invalid byte
			return nil
		}
		return []string{string(re.Rune)}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		var best []string
		for _, sub := range re.Sub {
			if set := required(sub); selectivity(set) > selectivity(best) {
				best = set
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, sub := range re.Sub {
			set := required(sub)
			if all = append(all, set...); set == nil || len(all) > maxLiterals {
				return nil
			}
		}
		return all
	}
	return nil
}

// selectivity prefers long literals, and then few.
func selectivity(set []string) int {
	if set == nil {
		return 0
	}
	shortest := 8
	for _, s := range set {
		shortest = min(shortest, len(s))
	}
	return shortest*(maxLiterals+1) - len(set)
}

// A literal is found by its rarest character, whose spellings are searched for
// with the processor's vector instructions, and then compared on both sides.
type literal struct {
	before, after []rune
	spellings     []string
}

// byFrequency lists characters from the most to the least common in code and logs.
const byFrequency = " \tetsronialcd.pmu/h\"-fg,()_:;=10b2yw'v{}xk"

func newLiteral(s string) literal {
	runes := []rune(s)
	rarity := func(r rune) int {
		return int(min(uint(strings.IndexRune(byFrequency, unicode.ToLower(r))), uint(len(byFrequency))))
	}
	rarest := 0
	for i, r := range runes {
		if rarity(r) > rarity(runes[rarest]) {
			rarest = i
		}
	}
	l := literal{before: runes[:rarest], after: runes[rarest+1:], spellings: []string{string(runes[rarest])}}
	for r := unicode.SimpleFold(runes[rarest]); r != runes[rarest]; r = unicode.SimpleFold(r) {
		l.spellings = append(l.spellings, string(r))
	}
	return l
}

// index returns an offset within the literal's first occurrence, or -1.
func (l *literal) index(text string) int {
	// Each spelling is tried on a stretch at a time, so that one that never
	// occurs is not sought to the end of the text for every match of another.
	const stretch = 4096
	for from := 0; from < len(text); from += stretch {
		first := -1
		for _, spelling := range l.spellings {
			end := min(len(text), from+stretch+len(spelling)-1)
			for at := from; first < 0 || at < first; at += len(spelling) {
				i := strings.Index(text[at:end], spelling)
				if i < 0 {
					break
				}
				if at += i; (first < 0 || at < first) && l.fits(text[:at], text[at+len(spelling):]) {
					first = at
				}
			}
		}
		if first >= 0 {
			return first
		}
	}
	return -1
}

func (l *literal) fits(before, after string) bool {
	for _, want := range l.after {
		r, size := utf8.DecodeRuneInString(after)
		if !sameLetter(r, want) {
			return false
		}
		after = after[size:]
	}
	for _, want := range slices.Backward(l.before) {
		r, size := utf8.DecodeLastRuneInString(before)
		if !sameLetter(r, want) {
			return false
		}
		before = before[:len(before)-size]
	}
	return true
}

func sameLetter(a, b rune) bool {
	if a|b < utf8.RuneSelf {
		return a == b || a^b == 0x20 && 'a' <= a|0x20 && a|0x20 <= 'z'
	}
	for r := unicode.SimpleFold(b); r != a; r = unicode.SimpleFold(r) {
		if r == b {
			return false
		}
	}
	return true
}
