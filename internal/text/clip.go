// Package text shortens, tidies and words what is shown to people and models.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ellipsis marks the place of omitted text.
const Ellipsis = "…"

// Head returns the first n code points of s.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}

// Tail returns the last n code points of s.
func Tail(s string, n int) string {
	i := len(s)
	for ; n > 0 && i > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:i])
		i -= size
	}
	return s[i:]
}

// Clip returns s in at most n code points, marking a cut with an ellipsis.
func Clip(s string, n int) string {
	if n <= 0 {
		return ""
	}
	if len(Head(s, n)) == len(s) {
		return s
	}
	return Head(s, n-1) + Ellipsis
}

// ClipMiddle is like [Clip] but keeps both ends.
func ClipMiddle(s string, n int) string {
	if n <= 1 || len(Head(s, n)) == len(s) {
		return Clip(s, n)
	}
	tail := (n - 1) * 2 / 5
	return Head(s, n-1-tail) + Ellipsis + Tail(s, tail)
}

// Line returns s as one line of valid UTF-8 in at most n code points: each run
// of white space and control characters becomes one space. It reads no more of
// s than it needs.
func Line(s string, n int) string {
	if len(s) <= n && plain(s) {
		return strings.Clone(s)
	}
	var b strings.Builder
	b.Grow(max(0, min(len(s), n+4)))
	count, gap := 0, false
	for _, r := range s {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			gap = count > 0
			continue
		}
		if gap {
			b.WriteByte(' ')
			count, gap = count+1, false
		}
		b.WriteRune(r)
		if count++; count > n {
			return Clip(b.String(), n)
		}
	}
	return b.String()
}

// plain reports whether s is printable ASCII with single spaces between its words.
func plain(s string) bool {
	previous := byte(' ')
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' || s[i] == ' ' && previous == ' ' {
			return false
		}
		previous = s[i]
	}
	return previous != ' '
}

// Join is [strings.Join] for any kind of string.
func Join[S ~string](words []S, separator string) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, separator)
}
