// Package literal reads JSON and JavaScript literals leniently and lazily.
//
// Models write tool arguments that are cut short, quote keys or do not, and
// wrap calls in scripts. What can be read of them is read, and a value that
// nobody asks for is skipped without being decoded.
package literal

import (
	"iter"
	"strconv"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
)

// A Value is the source text of a literal.
type Value string

func skipSpace(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	return s
}

// Next splits s after its first value, which is empty if s starts with
// punctuation. An unclosed value runs to the end.
func Next(s string) (Value, string) {
	s = skipSpace(s)
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"', '\'', '`':
			if i = closing(s, i); depth == 0 {
				i = min(i+1, len(s))
				return Value(s[:i]), s[i:]
			}
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			if depth--; depth < 0 {
				return Value(s[:i]), s[i:]
			} else if depth == 0 {
				return Value(s[:i+1]), s[i+1:]
			}
		case ',', ':', ';', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return Value(s[:i]), s[i:]
			}
		}
	}
	return Value(s), ""
}

// closing returns the index of the quote that closes the one at open, or len(s).
func closing(s string, open int) int {
	for i := open + 1; ; i++ {
		n := strings.IndexByte(s[i:], s[open])
		if n < 0 {
			return len(s)
		}
		i += n
		slashes := 0
		for s[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

// IsString reports whether v is quoted.
func (v Value) IsString() bool { return v != "" && (v[0] == '"' || v[0] == '\'' || v[0] == '`') }

// Text returns what a string stands for, and "" for anything else, a string
// that was cut short included.
func (v Value) Text() string {
	if !v.IsString() || len(v) < 2 || v[len(v)-1] != v[0] {
		return ""
	}
	s := string(v[1 : len(v)-1])
	if v[0] != '"' && strings.Contains(s, `\`) {
		s = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, "\\`", "`", `\$`, "$").Replace(s)
	}
	return jsonscan.Unescape(s)
}

// Head is like Text, but reads only the whole lines in about the first n bytes.
func (v Value) Head(n int) (text string, whole bool) {
	if len(v) <= n || !v.IsString() {
		return v.Text(), true
	}
	text = (v[:n] + v[:1]).Text()
	return text[:strings.LastIndexByte(text, '\n')+1], false
}

// Word returns the text of a string, or else the value as it is written.
func (v Value) Word() string {
	if v.IsString() {
		return v.Text()
	}
	return string(v)
}

// Int returns the value of an integer, quoted or not.
func (v Value) Int() (int, bool) {
	if v == "" {
		return 0, false
	}
	n, err := strconv.Atoi(v.Word())
	return n, err == nil
}

// Fields yields the members of an object.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		rest, more := cut(string(v), "{")
		for more {
			var key, value Value
			key, rest = Next(rest)
			if rest, more = cut(rest, ":"); more {
				value, rest = Next(rest)
			} else {
				value = key // as in {cmd, workdir}
			}
			if key == "" || !yield(key.Word(), value) {
				return
			}
			rest, more = cut(rest, ",")
		}
	}
}

// Items yields the elements of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		rest, more := cut(string(v), "[")
		for more {
			var item Value
			if item, rest = Next(rest); item == "" || !yield(item) {
				return
			}
			rest, more = cut(rest, ",")
		}
	}
}

func cut(s, mark string) (string, bool) { return strings.CutPrefix(skipSpace(s), mark) }
