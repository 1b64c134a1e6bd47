package text

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Break marks a line break that mattered, in text that was made one line.
const Break = " ⏎ "

// Flat returns s as one line of at most n code points, keeping both ends. A line
// that does not end in punctuation is followed by [Break].
func Flat(s string, n int) string {
	if len(s) > 16*n {
		s = Head(s, 2*n) + Ellipsis + Tail(s, 2*n)
	}
	var b strings.Builder
	for line := range strings.Lines(s) {
		appendLine(&b, Line(line, len(line)), Break)
	}
	return ClipMiddle(b.String(), n)
}

// Prose returns the start of a Markdown text as one line of at most n code
// points, without emphasis, link targets, rules, directives, and all but the
// shortest code.
func Prose(markdown string, n int) string {
	var b strings.Builder
	for rest := markdown; rest != "" && b.Len() < n*utf8.UTFMax; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1:
			line, rest, _ = strings.Cut(rest, "```")
			if len(line) > 160 {
				line = Line(line, 60)
			}
			line = "`" + Flat(line, 160) + "`"
		case strings.Trim(line, "-|:=*_─ ") == "":
			continue
		case strings.HasPrefix(line, "::") && strings.HasSuffix(line, "}"): // a directive to the host's display
			continue
		case strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
			line = strings.TrimRight(strings.Trim(line, "# "), ":：") + ":"
		case strings.HasPrefix(line, "- "), strings.HasPrefix(line, "* "):
			line = line[2:]
		default:
			line = strings.Trim(line, "| ")
		}
		appendLine(&b, Line(unlink(strings.ReplaceAll(Head(collapse(line), 2*n), "**", "")), n+1), "; ")
		if b.Len() > n && utf8.RuneCountInString(b.String()) > n {
			break
		}
	}
	return Clip(collapse(b.String()), n)
}

// collapse tells a sentence that comes three or more times in a row once, with a
// count. A model that is stuck in a loop writes these.
func collapse(s string) string {
	var b strings.Builder
	done := 0
	for at := 0; ; {
		end := strings.Index(s[at:], ". ")
		if end < 0 {
			return b.String() + s[done:]
		}
		sentence, next := s[at:at+end+2], at+end+2
		for strings.HasPrefix(s[next:], sentence) {
			next += len(sentence)
		}
		if times := (next - at) / len(sentence); times >= 3 && len(sentence) > 8 {
			b.WriteString(s[done:at] + sentence + "(×" + strconv.Itoa(times) + ") ")
			done = next
		}
		at = next
	}
}

// appendLine adds a line, after joint if the last one had no punctuation to end it.
func appendLine(b *strings.Builder, line, joint string) {
	if line == "" {
		return
	}
	if last, _ := utf8.DecodeLastRuneInString(b.String()); strings.ContainsRune(".,:;!?。、：！？", last) {
		b.WriteByte(' ')
	} else if b.Len() > 0 {
		b.WriteString(joint)
	}
	b.WriteString(line)
}

// unlink reduces each Markdown link to its label.
func unlink(s string) string {
	var b strings.Builder
	for {
		before, after, _ := strings.Cut(s, "](")
		open, end := strings.LastIndexByte(before, '['), strings.IndexByte(after, ')')
		if open < 0 || end < 0 || !strings.HasPrefix(after, "/") && !strings.HasPrefix(after, "http") {
			return b.String() + s
		}
		b.WriteString(before[:open] + before[open+1:])
		s = after[end+1:]
	}
}

// stops end a sentence, or a line that was joined to the next.
var stops = [...]string{". ", "! ", "? ", "; ", "。", Break}

// Excerpt is like [Clip], but ends after a sentence or a word if one ends near
// the limit.
func Excerpt(s string, n int) string {
	if clipped := Clip(s, n); clipped == s || n < 16 {
		return clipped
	}
	head := Head(s, n-2)
	sentence := -1
	for _, stop := range stops {
		if i := strings.LastIndex(head, stop); i > 0 && (head[i-1] < '0' || head[i-1] > '9') {
			sentence = max(sentence, i+len(stop))
		}
	}
	if sentence >= len(head)*3/5 {
		return head[:sentence] + Ellipsis
	}
	// Half of a path would pass for another path.
	if word := strings.LastIndexByte(head, ' '); word >= len(head)*3/4 || word >= len(head)/2 && strings.Contains(head[word:], "/") {
		head = head[:word]
	}
	return head + Ellipsis
}

// maxEnd is the most code points that [Ends] keeps of the end of a text.
const maxEnd = 400

// Ends is like [ClipMiddle], but favours the start, and takes up again where a
// sentence begins, or else a word.
func Ends(s string, n int) string {
	if n < 100 || len(Head(s, n)) == len(s) {
		return Excerpt(s, n)
	}
	tail := lastSentences(Tail(s, min(n/2, maxEnd)))
	if tail == "" {
		tail = Tail(s, min(n/3, maxEnd))
		if _, words, ok := strings.Cut(tail, " "); ok && len(words) > len(tail)/3 {
			tail = words
		}
	}
	return Excerpt(s, n-utf8.RuneCountInString(tail)-1) + " " + tail
}

// lastSentences returns s from the first sentence that begins in it, or "" if
// that leaves little.
func lastSentences(s string) string {
	start := len(s)
	for _, stop := range stops {
		if i := strings.Index(s, stop); i > 0 && (s[i-1] < '0' || s[i-1] > '9' || stop != ". ") {
			start = min(start, i+len(stop))
		}
	}
	if len(s)-start < len(s)/4 {
		return ""
	}
	return s[start:]
}
