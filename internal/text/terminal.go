package text

import (
	"strings"
	"unicode"
)

// Uncoloured returns s without the sequences that set a terminal's colours or
// move its cursor.
func Uncoloured(s string) string {
	before, rest, ok := strings.Cut(s, "\x1b[")
	if !ok {
		return s
	}
	var b strings.Builder
	for ; ok; before, rest, ok = strings.Cut(rest, "\x1b[") {
		b.WriteString(before)
		if rest = strings.TrimLeft(rest, "0123456789;:?"); rest != "" && '@' <= rest[0] && rest[0] <= '~' {
			rest = rest[1:]
		}
	}
	return b.String() + before
}

// Printable returns s as valid UTF-8 that cannot drive a terminal. Of the control
// characters it keeps line feeds and tabs.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, Uncoloured(s))
}
