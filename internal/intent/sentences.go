package intent

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentences yields the sentences of a message's own prose as substrings of it,
// passing over code, quotations and pasted output.
func Sentences(message string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for p := range passages(message) {
			for sentence := range split(p.text) {
				if !yield(sentence) {
					return
				}
			}
		}
	}
}

// A passage is a line of prose, with any lines that it was wrapped onto.
type passage struct {
	text string
	item bool   // of a list
	list string // text together with the list that it introduces, if it does
}

// wrapWidth is the least length of a line that may have been wrapped.
const wrapWidth = 60

func passages(message string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		fenced := false
		for rest := message; rest != ""; {
			from := rest
			var line string
			line, rest, _ = strings.Cut(rest, "\n")
			trimmed := strings.TrimSpace(line)
			if strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1 || strings.HasPrefix(trimmed, "~~~") {
				fenced = !fenced
				continue
			}
			body, item := cutMarker(trimmed)
			if fenced || body == "" || pasted(line, body, item) {
				continue
			}
			from = from[strings.Index(line, body):]
			for last := line; len(last) >= wrapWidth && continues(last, rest); {
				last, rest, _ = strings.Cut(rest, "\n")
				body = strings.TrimSpace(from[:len(from)-len(rest)])
			}
			p := passage{text: body, item: item}
			if end := strings.TrimRight(body, "*"); !item && (trimmed[0] == '#' || strings.HasSuffix(end, ":") || strings.HasSuffix(end, "：")) {
				if n := listLength(rest); n > 0 {
					p.list = strings.TrimSpace(from[:len(from)-len(rest)+n])
				}
			}
			if !yield(p) {
				return
			}
		}
	}
}

// continues reports whether next takes up a sentence that line left unfinished.
func continues(line, next string) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	return next != "" && 'a' <= next[0] && next[0] <= 'z' && (last == ',' || 'a' <= last && last <= 'z')
}

// cutMarker removes the marker of a heading or list item from a line.
func cutMarker(line string) (body string, item bool) {
	if rest := strings.TrimLeft(line, "#"); rest != line && strings.HasPrefix(rest, " ") {
		return strings.TrimSpace(rest), false
	}
	rest, markers := strings.TrimLeft(line, "0123456789"), [...]string{". ", ") ", "、", "．"}
	if rest == line {
		markers = [...]string{"- ", "* ", "• ", "・"}
	}
	for _, marker := range markers {
		if body, ok := strings.CutPrefix(rest, marker); ok {
			return strings.TrimSpace(body), true
		}
	}
	return line, false
}

// listLength returns the length of the list or short block of code that s begins with.
func listLength(s string) (n int) {
	if code, ok := strings.CutPrefix(strings.TrimLeft(s, "\n"), "```"); ok {
		if end := strings.Index(code[:min(len(code), maxSentence)], "```"); end >= 0 {
			return len(s) - len(code) + end + len("```")
		}
	}
	at := 0
	for line := range strings.Lines(s) {
		at += len(line)
		line = strings.TrimSpace(line)
		if _, item := cutMarker(line); item {
			n = at
		} else if line != "" || n > 0 {
			break
		}
	}
	return n
}

// pasted reports whether a line looks like a machine's words or someone else's.
func pasted(line, body string, item bool) bool {
	if !item && (line[0] == '\t' || strings.HasPrefix(line, "    ")) || strings.ContainsAny(body[:1], ">|$+{}<") ||
		strings.HasSuffix(body, ";") && !item || strings.HasSuffix(body, "{") {
		return true
	}
	for _, prefix := range [...]string{"//", "/*", "error:", "warning:", "fatal:", "hint:", "npm ", "panic:", "➜", "│", "⎿"} {
		if len(body) >= len(prefix) && strings.EqualFold(body[:len(prefix)], prefix) {
			return true
		}
	}
	return false
}

// split yields the sentences of a passage. None ends inside code or quotation marks.
func split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := sentenceEnd(text)
			if !yield(strings.TrimSpace(text[:end])) {
				return
			}
			text = strings.TrimLeftFunc(text[end:], unicode.IsSpace)
		}
	}
}

func sentenceEnd(s string) int {
	quoted := 0 // where the open quotation ends
	for i, r := range s {
		if i < quoted {
			continue
		}
		switch r {
		case '`', '"':
			quoted = i + 2 + strings.IndexRune(s[i+1:min(len(s), i+maxSentence)], r)
		case '。', '！', '？':
			return i + utf8.RuneLen(r)
		case '.', '!', '?':
			if strings.HasPrefix(s[i+1:], " ") && !abbreviates(s[:i+1]) {
				return i + 1
			}
		}
	}
	return len(s)
}

func abbreviates(s string) bool {
	return matches(s, "e.g.|i.e.| vs.| cf.|/...", strings.HasSuffix)
}
