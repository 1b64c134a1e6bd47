package change

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap/internal/literal"
)

// MaxSymbols is the most declarations that are noted of one change or file.
const MaxSymbols = 8

// MaxSource is how many bytes of a change are searched for declarations.
const MaxSource = 4096

const maxDeclaration = 400 // bytes in a line; longer ones are data or minified

// Replace notes the declarations that replacing before by after touches. Of a
// long replacement it reads the start, which names more than is kept.
func (op *Op) Replace(old, replacement literal.Value) {
	after, whole := replacement.Head(MaxSource)
	before, all := old.Head(MaxSource)
	var s scope
	for {
		line, rest, ok := strings.Cut(after, "\n")
		if !ok || !strings.HasPrefix(before, after[:len(line)+1]) {
			break
		}
		s.pass(line)
		before, after = before[len(line)+1:], rest
	}
	if whole && all {
		before, after = trimCommonLines(before, after)
	} else {
		before = "" // what seems to be gone may only have moved further down
	}
	gone := s
	for line := range strings.Lines(before) {
		if name := declared(line); name != "" {
			op.remove(name)
			gone = scope{}
		} else {
			op.touch(gone.alter(line))
		}
	}
	for line := range strings.Lines(after) {
		if op.touch(s.alter(line)); len(op.Touched) == MaxSymbols {
			break
		}
	}
}

// Write notes the first top-level declarations of a file's whole content.
func (op *Op) Write(content string) {
	if !op.Code() {
		return
	}
	for line := range strings.Lines(content) {
		if line[0] > ' ' {
			if op.touch(declared(line)); len(op.Touched) == MaxSymbols {
				break
			}
		}
	}
}

// trimCommonLines removes the whole lines that end both a and b.
func trimCommonLines(a, b string) (string, string) {
	same := 0
	for n := 1; n <= min(len(a), len(b)) && a[len(a)-n] == b[len(b)-n]; n++ {
		if (n == len(a) || a[len(a)-n-1] == '\n') && (n == len(b) || b[len(b)-n-1] == '\n') {
			same = n
		}
	}
	return a[:len(a)-same], b[:len(b)-same]
}

func (op *Op) touch(name string) {
	if name == "" {
		return
	}
	if i := slices.Index(op.Removed, name); i >= 0 {
		if op.Removed = slices.Delete(op.Removed, i, i+1); len(op.Removed) == 0 {
			op.Removed = nil
		}
	}
	if len(op.Touched) < MaxSymbols && !slices.Contains(op.Touched, name) {
		op.Touched = append(op.Touched, name)
	}
}

func (op *Op) remove(name string) {
	if len(op.Removed) < MaxSymbols && !slices.Contains(op.Touched, name) && !slices.Contains(op.Removed, name) {
		op.Removed = append(op.Removed, name)
	}
}

// A scope follows, by indentation, the declaration that encloses a line.
type scope struct {
	name   string
	indent int
}

// pass moves over a line, and reports whether it is blank.
func (s *scope) pass(line string) (blank bool) {
	indent := 0
	for indent < len(line) && line[indent] <= ' ' {
		indent++
	}
	body := line[indent:]
	if body == "" {
		return true
	}
	if name := declared(line); name != "" {
		*s = scope{name, indent}
	} else if indent <= s.indent && body[0] != ')' && body[0] != '{' {
		*s = scope{}
	}
	return false
}

// alter moves over a changed line and returns the declaration that it is part of.
func (s *scope) alter(line string) string {
	if s.pass(line) {
		return ""
	}
	return s.name
}

// declared returns the name that a line declares, in any common language.
func declared(line string) string {
	rest := strings.TrimSpace(line)
	if len(rest) < 5 || len(rest) > maxDeclaration {
		return ""
	}
	top, modified := line[0] > ' ', false
	for {
		word, after := identifier(rest)
		switch word {
		case "export", "default", "pub", "async", "static", "public", "private", "protected", "internal", "final",
			"abstract", "override", "virtual", "unsafe", "declare", "open", "sealed", "data", "suspend", "inline":
			if word == "pub" {
				after = skipGroup(after)
			}
			if !strings.HasPrefix(after, " ") {
				return ""
			}
			rest, modified = after[1:], true
		case "func":
			return named(skipGroup(after), "([<")
		case "function", "fn", "fun", "def", "defp", "defmodule", "sub":
			return named(strings.Replace(strings.TrimPrefix(after, "*"), " self.", " ", 1), "([<{", "do")
		case "class", "struct", "enum", "trait", "interface", "module", "object", "record", "protocol", "type":
			if word == "type" && top && strings.Count(rest, " ") == 2 && !strings.HasSuffix(rest, ".") {
				name, _ := identifier(strings.TrimSpace(after))
				return name
			}
			return named(after, "([<{:=", "struct", "interface", "func", "extends", "implements", "where")
		case "const", "let", "var", "val":
			if strings.HasPrefix(after, " fn ") {
				return named(after[len(" fn"):], "(<")
			} else if !top {
				return ""
			}
			return named(after, "=:")
		case "", "if", "else", "for", "foreach", "while", "switch", "catch", "return", "with", "match", "when",
			"do", "try", "using", "lock", "await", "new", "throw", "defer", "go", "case", "select", "import":
			return ""
		default:
			return method(rest, modified, top)
		}
	}
}

// named returns the name that follows a keyword, provided that the line then
// ends or goes on with one of the marks or words. That tells code from prose.
func named(s, marks string, words ...string) string {
	if !strings.HasPrefix(s, " ") {
		return ""
	}
	name, after := identifier(s[1:])
	after = strings.TrimLeft(after, " ?!")
	if next, _ := identifier(after); after == "" || strings.IndexByte(marks, after[0]) >= 0 || slices.Contains(words, next) {
		return name
	}
	return ""
}

// method returns the name in a signature that has no keyword, as in C, Java and
// TypeScript.
func method(s string, modified, top bool) string {
	if !modified && !strings.HasSuffix(s, "{") {
		return ""
	}
	head, params, ok := strings.Cut(s, "(")
	opens := strings.HasSuffix(s, "{") && strings.Contains(params, ")")
	if !ok || !opens && (!modified || strings.HasSuffix(s, ";")) || strings.ContainsAny(head, `=."'`) || strings.HasSuffix(head, " ") {
		return ""
	}
	if !modified && (strings.ContainsAny(params, "\"'`(") || strings.Contains(params, "=>") || !top && strings.Contains(head, ":")) {
		return "" // a call that takes a callback
	}
	head = strings.TrimRight(head[strings.LastIndexAny(head, " *&:")+1:], " ")
	if name, _ := identifier(head); name != "constructor" {
		return name
	}
	return ""
}

func identifier(s string) (name, rest string) {
	for i, r := range s {
		if 'a' <= r|0x20 && r|0x20 <= 'z' {
			continue
		}
		if r != '_' && r != '$' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

// skipGroup skips a leading parenthesis, such as a receiver or a visibility.
func skipGroup(s string) string {
	if strings.HasPrefix(strings.TrimPrefix(s, " "), "(") {
		_, s, _ = strings.Cut(s, ")")
	}
	return s
}

// Code reports whether the file is source code, and so has declarations.
func (op Op) Code() bool {
	switch path.Ext(op.Path) {
	case ".go", ".rs", ".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte",
		".java", ".kt", ".kts", ".scala", ".groovy", ".cs", ".swift", ".dart", ".c", ".h", ".cc", ".cpp", ".hpp", ".m",
		".rb", ".php", ".ex", ".exs", ".lua", ".pl", ".zig", ".jl", ".sh", ".bash", ".sol", ".proto":
		return true
	}
	return false
}
