package dedup

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Difference is the kind of the first thing that keeps two messages apart.
type Difference string

// The differences.
const (
	Number   Difference = "number"
	Negation Difference = "negation"
	Name     Difference = "name" // an identifier, a path or a quoted word
	Word     Difference = "word"
	Symbol   Difference = "symbol"
	Layout   Difference = "layout" // nesting by indentation, or a space that splits a path or an option
)

// differ returns the first difference between two token lists, or "" if they say the same.
func differ(a, b []token) Difference {
	var nestingA, nestingB nesting
	recased, firstRecased := 0, Difference("")
	for i := range min(len(a), len(b)) {
		s, t := &a[i], &b[i]
		if s.text != t.text && !sameVerb(s, t) {
			if !strings.EqualFold(s.text, t.text) {
				return classify(s, t)
			}
			if recased++; !s.initial && !t.initial || uncapitalize(s.text) != uncapitalize(t.text) {
				firstRecased = Name
			}
		}
		if i > 0 && s.spaced != t.spaced && spaceMatters(a[i-1].text) && spaceMatters(s.text) {
			return Layout
		}
		if s.indent >= 0 && t.indent >= 0 && nestingA.enter(s.indent) != nestingB.enter(t.indent) {
			return Layout
		}
	}
	switch {
	case len(a) > len(b):
		return classify(&a[len(b)], &a[len(b)])
	case len(a) < len(b):
		return classify(&b[len(a)], &b[len(a)])
	case recased >= 3 && (oneCase(a) || oneCase(b)):
		return ""
	}
	return firstRecased
}

// sameVerb accepts "is failing" for "fails".
func sameVerb(s, t *token) bool {
	return s.ongoing != t.ongoing && s.plain && t.plain && stem(s.text) == stem(t.text)
}

// oneCase reports whether tokens are prose in which no letter is upper case, or none lower.
func oneCase(tokens []token) bool {
	var prose, upper, lower bool
	for _, t := range tokens {
		prose = prose || t.plain
		upper = upper || strings.ContainsFunc(t.text, unicode.IsUpper)
		lower = lower || strings.ContainsFunc(t.text, unicode.IsLower)
	}
	return prose && upper != lower
}

// spaceMatters is false for the symbols around which formatters add and remove spaces.
func spaceMatters(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return !isOneOf(text, "{}[](),:;=+<>|&") && !unspaced(r)
}

// nesting is the columns of the open blocks.
type nesting []int32

// enter returns the depth of a line that begins at the given column.
func (n *nesting) enter(column int32) int {
	for len(*n) > 0 && (*n)[len(*n)-1] >= column {
		*n = (*n)[:len(*n)-1]
	}
	*n = append(*n, column)
	return len(*n)
}

func classify(s, t *token) Difference {
	switch r, _ := utf8.DecodeRuneInString(s.text); {
	case isNegation(s.text) || isNegation(t.text):
		return Negation
	case unicode.IsDigit(r) || t.word && t.text[0] <= '9':
		return Number
	case s.plain && t.plain && !strings.ContainsFunc(s.text+t.text, marksName), unspaced(r):
		return Word
	case s.word && t.word:
		return Name
	}
	return Symbol
}

func marksName(r rune) bool { return r == '_' || unicode.IsUpper(r) || unicode.IsDigit(r) }
