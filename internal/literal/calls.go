package literal

import (
	"iter"
	"strings"
)

// A Script is JavaScript source, with the literals that it has named so far.
type Script struct {
	Source string
	names  map[string]Value
}

// Resolve returns the literal that v names, or else v.
func (s *Script) Resolve(v Value) Value {
	if len(s.names) > 0 && !v.IsString() {
		if named, ok := s.names[string(v)]; ok {
			return named
		}
	}
	return v
}

// Calls yields the name and the first argument of each call of a method of the
// given object, in source order.
func (s *Script) Calls(object string) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		s.names = map[string]Value{}
		for rest := s.Source; rest != ""; {
			word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, inName))]
			switch {
			case Value(rest).IsString():
				_, rest = Next(rest)
			case strings.HasPrefix(rest, "//"):
				_, rest, _ = strings.Cut(rest, "\n")
			case word == "":
				rest = rest[1:]
			default:
				rest = rest[len(word):]
				if after, ok := cut(rest, "="); ok && Value(skipSpace(after)).IsString() {
					s.names[word], rest = Next(after)
				} else if method, ok := strings.CutPrefix(word, object+"."); ok && strings.HasPrefix(rest, "(") {
					var arg Value
					if arg, rest = Next(rest[1:]); !yield(method, s.Resolve(arg)) {
						return
					}
				}
			}
		}
	}
}

func inName(r rune) bool {
	return r == '_' || r == '.' || r == '$' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}
