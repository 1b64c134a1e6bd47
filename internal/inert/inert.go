// Package inert makes quoted text harmless in a prompt: it cannot close a host's
// delimiters, open a turn of its own, or have the host attach a file.
package inert

import (
	"strings"
	"unicode"

	"github.com/recap/recap/internal/text"
)

// Line returns s as one inert line, clipped to about n code points.
func Line(s string, n int) string { return Text(text.Line(s, n)) }

// Text returns s with its tags defused and each @path put in backticks, where
// hosts do not expand it.
func Text(s string) string {
	s = Tags(s)
	if !strings.Contains(s, "@") {
		return s
	}
	var b strings.Builder
	done := 0
	for i := range len(s) {
		if s[i] != '@' || i < done || i > 0 && !opensWord(s[:i]) {
			continue
		}
		word := s[i:]
		if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
			word = word[:end]
		}
		if word = strings.TrimRight(word, `.,;:!?)"'`); len(word) > 1 && word[1] != '@' && !strings.Contains(word, "`") {
			b.WriteString(s[done:i] + "`" + word + "`")
			done = i + len(word)
		}
	}
	return b.String() + s[done:]
}

func opensWord(before string) bool {
	return strings.TrimRightFunc(text.Tail(before, 1), func(r rune) bool { return unicode.IsSpace(r) || r == '(' || r == '"' }) == ""
}

// Tags returns s with the "<" of each tag that may mean something to a host or a
// model replaced by "‹". Other tags, such as <div> or Vec<T>, stay.
func Tags(s string) string {
	var b strings.Builder
	done := 0
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], '<')
		if i < 0 {
			break
		}
		if at += i; reserved(s[at+1:min(len(s), at+64)], at > 0 && isNameByte(s[at-1])) {
			b.WriteString(s[done:at] + "‹")
			done = at + 1
		}
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

// reserved reports whether the text after a "<" begins such a tag.
func reserved(after string, inWord bool) bool {
	if strings.HasPrefix(after, "|") || strings.HasPrefix(after, "｜") {
		return true // a model's special token
	}
	closing := strings.HasPrefix(strings.TrimLeft(after, " "), "/")
	if closing {
		after = strings.TrimLeft(after, " /")
	}
	end := 0
	for end < len(after) && isNameByte(after[end]) {
		end++
	}
	name := strings.ToLower(after[:end])
	if inWord && !closing && name != after[:end] {
		return false // List<User>
	}
	for word := range strings.SplitSeq("summar|system|user|human|assistant|developer|instruction|remind|history|conversation|"+
		"transcript|memor|recap|compact|checkpoint|tool|function|context", "|") {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '-' || c == ':'
}
