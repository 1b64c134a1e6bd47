package names

import (
	"strings"

	"github.com/recap/recap/internal/jsonscan"
)

// The most bytes that are read of a declaration, and the most members in one.
const (
	maxSignature = 200
	maxRecord    = 2400
	maxMembers   = 24
)

// keyword returns the index of the keyword that declares the name between two
// texts, or -1. The first ends in a space.
func keyword(before, after string) int {
	end := len(before) - 1
	if strings.HasSuffix(before, ") ") && strings.HasPrefix(after, "(") { // a Go method
		near := max(0, end-maxLength)
		if open := near + strings.LastIndexByte(before[near:], '('); open >= near && strings.HasSuffix(before[:open], "func ") {
			return open - len("func ")
		}
		return -1
	}
	from := end
	for from > 0 && end-from < 10 && class(before[from-1]) == lower {
		from--
	}
	if from > 0 && from < end && before[from-1] == '\\' {
		from++ // the letter of an escape
	}
	switch before[from:end] {
	case "func", "def", "fn", "fun", "function", "async", "private", "public", "protected", "static":
		if strings.HasPrefix(after, "(") || strings.HasPrefix(after, "<") || strings.HasPrefix(after, "[") {
			return from
		}
	case "class", "type", "struct", "enum", "trait", "interface":
		if rest, _, _ := strings.Cut(after[:min(len(after), maxLength)], "\n"); strings.ContainsAny(rest, "{(:=") {
			return from
		}
	}
	return -1
}

// Signature returns what n declares in s: the head of a function without its
// keyword, or the members of a record as Name{a, b}. It returns "" for anything
// else, and for a head that does not end on its line.
func Signature(s string, n Name) string {
	if n.Marks&Declared == 0 {
		return ""
	}
	from := keyword(s[:n.At], s[n.At+len(n.Text):])
	if strings.HasPrefix(s[from:], "class") || removed(s[max(0, from-maxLength):from]) {
		return ""
	}
	if n.Marks&Called == 0 {
		if strings.Contains(s[max(0, from-maxLength/2):from], "@@") { // the head of a hunk, whose lines come from further on
			return ""
		}
		return record(n.Text, window(s, n.At, maxRecord))
	}
	if !strings.HasSuffix(s[:n.At], ") ") {
		from = n.At
	}
	head, _, ended := strings.Cut(strings.TrimPrefix(window(s, from, maxSignature), "func "), "\n")
	head = strings.TrimRight(head, " \t\r")
	if !ended || !strings.HasSuffix(head, "{") && !strings.HasSuffix(head, ":") || strings.Count(head, "(") != strings.Count(head, ")") {
		return ""
	}
	if head = strings.TrimRight(head, "{: "); strings.HasSuffix(head, "<") {
		return "" // the brace opened a type, not the body
	}
	if strings.Contains(head, "):'") || strings.Contains(head, `):"`) {
		return "" // the head is in a string, in a line that goes on
	}
	return head
}

// window returns up to n bytes of s from an index on, as plain text.
func window(s string, from, n int) string {
	w := s[from:min(len(s), from+n)]
	if isEncoded(s) {
		return jsonscan.Unescape(w)
	}
	return w
}

// record lists the members of the struct, interface or enum that s begins with,
// if s holds all of it. An excerpt would pass for the whole.
func record(name, s string) string {
	head, body, _ := strings.Cut(s, "\n")
	if head = strings.TrimRight(head, " \t\r"); !strings.HasSuffix(head, "{") || strings.Contains(head, "(") {
		return ""
	}
	var members []string
	depth, previous := 1, 0
	for line := range strings.Lines(body) {
		number := lineNumber(line)
		if previous > 0 && number != previous+1 {
			break // a search skips lines
		}
		previous = number
		if number > 0 {
			line = strings.TrimLeft(line, " 0123456789→:|-")
		}
		line = strings.TrimLeft(line, " \t+")
		if line == "" || strings.IndexByte("/*#-", line[0]) >= 0 {
			continue
		}
		if line[0] == '@' {
			break // a diff skips lines
		}
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(line, "pub(crate) "), "pub "), "readonly ")
		end := 0
		for end < len(line) && class(line[end])&word != 0 {
			end++
		}
		if depth == 1 && end > 0 && !strings.HasPrefix(line[end:], ".") {
			members = append(members, line[:end])
		}
		for i := end; i < len(line) && !strings.HasPrefix(line[i:], "//"); i++ {
			switch line[i] {
			case '{', '(':
				depth++
			case '}', ')':
				depth--
			}
		}
		if depth <= 0 && len(members) > 0 && len(members) <= maxMembers {
			return name + "{" + strings.Join(members, ", ") + "}"
		} else if depth <= 0 {
			break
		}
	}
	return ""
}

// lineNumber returns the number that a listing put before a line, or 0.
func lineNumber(line string) (n int) {
	line = strings.TrimLeft(line, " ")
	for i := 0; i < min(len(line), 7) && class(line[i]) == digit; i++ {
		n = 10*n + int(line[i]-'0')
	}
	return n
}

// removed reports whether a text ends inside a line that a diff takes out.
func removed(before string) bool {
	start := max(strings.LastIndex(before, "\n")+1, strings.LastIndex(before, `\n`)+2, 1)
	return start > 1 && start < len(before) && before[start] == '-'
}

func isEncoded(s string) bool { return strings.HasPrefix(s, `{"`) }
