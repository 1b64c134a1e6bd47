// Package names finds the words in a text that can only be names from a program:
// camelCase and snake_case identifiers, and file names.
package names

import (
	"iter"
	"math/bits"
	"strings"
)

// Marks say what the surroundings of a name show.
type Marks uint8

// The marks.
const (
	File     Marks = 1 << iota // it has a file's extension
	Declared                   // it follows a keyword such as func or class
	Called                     // a parenthesis follows
	Member                     // it follows a dot
	InPath                     // it follows a slash
	Key                        // a colon follows
	Field                      // it is the key of a JSON object
)

// A Name is one occurrence of a name.
type Name struct {
	Text  string
	Marks Marks
	At    int // its index in the text
}

// The lengths of a name in bytes.
const (
	minLength = 5
	maxLength = 64
)

// In yields the names in s, and ids that [Plausible] tells from them. If s is the
// text of a JSON value, its escapes separate words.
func In(s string) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		for at := nextJoint(s, 1); at < len(s); {
			from, to, marks := around(s, at)
			if from > 0 && s[from-1] == '\\' && from < to && strings.IndexByte("nrt", s[from]) >= 0 {
				from++
			}
			name := s[from:to]
			if len(name) >= minLength && len(name) <= maxLength && (from < at || nextJoint(name, 1) < len(name)) {
				if !yield(Name{name, marks | surroundings(s[:from], s[to:]), from}) {
					return
				}
			}
			at = nextJoint(s, max(at, to)+1)
		}
	}
}

// Classes of bytes.
const (
	lower = 1 << iota
	upper
	digit
	underscore
	dot
	dash

	word = lower | upper | digit | underscore
)

// classes is laid out by the compiler, so that it costs nothing at start-up.
var classes = [256]byte{
	'_': underscore, '.': dot, '-': dash,
	'0': digit, '1': digit, '2': digit, '3': digit, '4': digit, '5': digit, '6': digit, '7': digit, '8': digit, '9': digit,
	'a': lower, 'b': lower, 'c': lower, 'd': lower, 'e': lower, 'f': lower, 'g': lower, 'h': lower, 'i': lower,
	'j': lower, 'k': lower, 'l': lower, 'm': lower, 'n': lower, 'o': lower, 'p': lower, 'q': lower, 'r': lower,
	's': lower, 't': lower, 'u': lower, 'v': lower, 'w': lower, 'x': lower, 'y': lower, 'z': lower,
	'A': upper, 'B': upper, 'C': upper, 'D': upper, 'E': upper, 'F': upper, 'G': upper, 'H': upper, 'I': upper,
	'J': upper, 'K': upper, 'L': upper, 'M': upper, 'N': upper, 'O': upper, 'P': upper, 'Q': upper, 'R': upper,
	'S': upper, 'T': upper, 'U': upper, 'V': upper, 'W': upper, 'X': upper, 'Y': upper, 'Z': upper,
}

func class(c byte) byte { return classes[c] }

// nextJoint returns the first index from i on where two parts of a name may meet:
// at a capital after a small letter, an underscore, or a dot before a small letter.
// It tests eight bytes at a time, since most of a text holds no name.
func nextJoint(s string, i int) int {
	for ; i+8 < len(s); i += 7 {
		b := s[i-1 : i+7]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		small := between(w, 'a', 'z')
		if joints := (small<<8&between(w, 'A', 'Z') | between(w, '_', '_') | between(w, '.', '.')&(small>>8|1<<63)) >> 8; joints != 0 {
			return i + bits.TrailingZeros64(joints)/8
		}
	}
	for ; i < len(s); i++ {
		if c := class(s[i]); c&(underscore|dot) != 0 || c == upper && class(s[i-1]) == lower {
			return i
		}
	}
	return len(s)
}

// between sets the high bit of each byte of w that lies in a range of ASCII.
func between(w uint64, low, high byte) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	x := w &^ highs
	return (x + ones*uint64(0x80-low)) &^ (x + ones*uint64(0x7f-high)) &^ w & highs
}

// around returns the bounds of the name that has a joint at the given index. They
// are equal if there is none.
func around(s string, at int) (from, to int, marks Marks) {
	from, to = at, at
	for to < len(s) && class(s[to])&word != 0 {
		to++
	}
	if end := fileEnd(s, to); end > 0 {
		for from > 0 && at-from <= maxLength && class(s[from-1]) != 0 {
			from--
		}
		for from < at && class(s[from]) == dash {
			from++
		}
		return from, end, File
	}
	if to == at {
		return at, at, 0
	}
	for from > 0 && class(s[from-1])&word != 0 {
		from--
	}
	if s[at] == '_' && (at == from || at == to-1 || s[at-1] == '_' || s[at+1] == '_') {
		if core := strings.Trim(s[from:to], "_"); nextJoint(core, 1) >= len(core) {
			return to, to, 0 // _emphasis_ or __init__
		}
	}
	return from, to, 0
}

// fileEnd returns the end of the file name that goes on at the given index, or 0.
func fileEnd(s string, at int) (end int) {
	for limit := min(at+maxLength, len(s)); at < limit && class(s[at])&(dot|dash) != 0; {
		from := at + 1
		for at++; at < limit && class(s[at])&word != 0; {
			at++
		}
		if s[from-1] == '.' && isExtension(s[from:at]) && !strings.HasPrefix(s[at:], "(") {
			end = at
		}
	}
	return end
}

func isExtension(s string) bool {
	switch s {
	case "go", "py", "pyi", "rs", "ts", "tsx", "js", "jsx", "mjs", "cjs", "vue", "svelte", "java", "kt", "scala", "swift", "rb", "php",
		"c", "h", "cc", "cpp", "hpp", "cs", "zig", "ex", "exs", "erl", "hs", "ml", "lua", "dart", "jl", "clj", "sh", "bash", "bats", "ps1",
		"sql", "proto", "graphql", "tf", "nix", "pkl", "gradle", "cmake", "html", "css", "scss", "md", "mdx", "rst", "txt", "tex",
		"json", "jsonl", "yaml", "yml", "toml", "ini", "cfg", "xml", "csv", "ipynb":
		return true
	}
	return false
}

// Plausible tells a name from a hash, an id or base64, whose digits and
// capitals come too thick for words.
func Plausible(name string) bool {
	changes, digits, previous := 0, 0, byte(0)
	for i := range len(name) {
		c := class(name[i])
		if c == digit {
			digits++
		}
		if c != previous && c&(upper|digit) != 0 && previous&(lower|upper|digit) != 0 {
			changes++
		}
		previous = c
	}
	return digits <= 4 && (digits < 3 || changes < 4) && changes*4 <= len(name) && class(name[0]) != digit
}

func surroundings(before, after string) (marks Marks) {
	if after != "" {
		switch after[0] {
		case '(':
			marks = Called
		case ':':
			marks = Key
		case '"':
			if strings.HasPrefix(after, `":`) {
				marks = Field
			}
		}
	}
	if before != "" {
		switch before[len(before)-1] {
		case '.':
			marks |= Member
		case '/':
			marks |= InPath
		case ' ':
			if keyword(before, after) >= 0 {
				marks |= Declared
			}
		}
	}
	return marks
}

// IsConstant reports whether a name is written like a constant or a variable of
// the environment.
func IsConstant(name string) bool { return strings.ToUpper(name) == name }

// IsTest reports whether a name is that of a test, by the usual conventions.
func IsTest(name string) bool {
	return strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "test") || strings.HasPrefix(name, "Benchmark")
}
