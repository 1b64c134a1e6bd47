package store

import (
	"bytes"
	"slices"
	"strings"
)

// Archived records are rebuilt with these escapes, so they must never change. They
// are the ones that JSON requires and no others.
const (
	escapable = "\n\t\"\\\r\b\f"
	letters   = `nt"\rbf`
	hexDigits = "0123456789abcdef"
)

func appendEscaped(dst []byte, text string) []byte {
	from := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, text[from:i]...)
		if n := strings.IndexByte(escapable, c); n >= 0 {
			dst = append(dst, '\\', letters[n])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
		from = i + 1
	}
	return append(dst, text[from:]...)
}

// appendUnescaped undoes [appendEscaped] on the content of a JSON string. Unlike a
// JSON parser, it refuses whatever that function would have spelled otherwise.
func appendUnescaped(dst, content []byte) (_ []byte, ok bool) {
	if slices.ContainsFunc(content, func(c byte) bool { return c < ' ' }) {
		return dst, false
	}
	for {
		before, escape, found := bytes.Cut(content, []byte{'\\'})
		if dst = append(dst, before...); !found || len(escape) == 0 {
			return dst, !found
		}
		if n := strings.IndexByte(letters, escape[0]); n >= 0 {
			dst, content = append(dst, escapable[n]), escape[1:]
			continue
		}
		if len(escape) < 5 || string(escape[:3]) != "u00" {
			return dst, false
		}
		high, low := strings.IndexByte("01", escape[3]), strings.IndexByte(hexDigits, escape[4])
		c := byte(high<<4 | low)
		if high < 0 || low < 0 || strings.IndexByte(escapable, c) >= 0 {
			return dst, false
		}
		dst, content = append(dst, c), escape[5:]
	}
}

// closingQuote returns the end of the JSON string that opens at the given quote,
// or -1.
func closingQuote(record []byte, open int) int {
	for i := open + 1; ; i++ {
		n := bytes.IndexByte(record[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		slashes := 0
		for record[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}
