package durable

import (
	"strings"
	"unicode"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/text"
)

const (
	maxMessage = 16 << 10 // code points that are read
	maxChat    = 2000     // bytes past which a text is taken for a document
)

// Sentences returns those of a message that could be memories: the sender's own, and
// of a document only those that say that they last.
func Sentences(message string) (found []string) {
	for _, own := range ownWords(message) {
		document := isDocument(own)
		for sentence := range intent.Sentences(own) {
			if !document || marked(intent.Normalize(unquoted(sentence))) {
				found = append(found, sentence)
			}
		}
	}
	return found
}

// ownWords returns the stretches of a message that its sender wrote. It leaves out a
// slash command's name, tagged blocks, long quotations, log lines, and all that follows a
// line such as "the README says:". [intent.Sentences] also passes over code and quoted lines.
func ownWords(message string) (own []string) {
	if head := text.Head(message, maxMessage); head != message {
		message = head[:strings.LastIndexByte(head, '\n')+1]
	}
	if command, args, ok := strings.Cut(message, " "); ok && strings.LastIndexByte(command, '/') == 0 && !strings.Contains(command, "\n") {
		message = strings.TrimLeft(args, " ")
	}
	from, at := 0, 0
	keep := func(until int) {
		if from < until {
			own = append(own, message[from:until])
		}
	}
	for at < len(message) {
		line, _, _ := strings.Cut(message[at:], "\n")
		end := min(at+len(line)+1, len(message))
		if start, stop, ok := enclosed(message[at:], line); ok {
			keep(at + start)
			from, at = at+stop, at+stop
			continue
		}
		if start, ok := introduces(line); ok {
			keep(at + start)
			return own
		}
		if logged(line) {
			keep(at)
			from = end
		}
		at = end
	}
	keep(len(message))
	return own
}

// enclosed finds a block that opens on the first line of s. One that never closes
// runs to the end.
func enclosed(s, line string) (start, end int, ok bool) {
	trimmed := strings.TrimSpace(line)
	opener, closer := "", ""
	switch tag := strings.IndexByte(line, '<'); {
	case strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1:
		opener, closer = "```", "\n```"
	case strings.Contains(line, `"""`):
		opener, closer = `"""`, `"""`
	case strings.Contains(line, "<!--"):
		opener, closer = "<!--", "-->"
	case strings.HasPrefix(trimmed, `"`) && strings.Count(trimmed, `"`) == 1:
		opener, closer = `"`, `"`
	case strings.Count(line, "“") > strings.Count(line, "”"):
		opener, closer = "“", "”"
	case strings.Count(line, "「") > strings.Count(line, "」"):
		opener, closer = "「", "」"
	case tag >= 0:
		name := line[tag+1:]
		name = name[:max(0, strings.IndexAny(name, " >"))]
		if opener, closer = "<"+name, "</"+name+">"; name == "" || trimmed != opener+">" && !strings.Contains(s, closer) {
			return 0, 0, false
		}
	default:
		return 0, 0, false
	}
	start = strings.Index(line, opener)
	length := strings.Index(s[start+len(opener):], closer)
	if length < 0 {
		return start, len(s), true
	}
	return start, start + len(opener) + length + len(closer), true
}

// introduces finds the sentence of a line that hands over to someone else's text.
func introduces(line string) (start int, ok bool) {
	const (
		sources = "says|say|said|saying|wrote|writes|replied|reads|states|suggests|told me|asked|asks|got this|get this|got the following|" +
			"here is|heres|here are|below|the following|this is what|feedback|comment|comments|review|reviewer|readme|docs|email|issue|ticket|" +
			"message|output|log|logs|error|transcript|prompt|translate|summarize|summarise|proofread|rewrite|reword|example|sample|quote|from|add this|write this|paste|pasted"
		denseSources = "说|說|写道|写着|寫著|如下|以下|下面|翻译|翻譯|总结|日志|报错|输出|内容|评论|書いてあ|書かれ|言って|次の|翻訳|要約|ログ|エラー|出力|指摘|コメント|" +
			"다음|아래|번역|요약|로그|에러|출력|내용|말했|적혀"
		ours = "my rules|our rules|ground rules|house rules|my preferences|our conventions|from now on|going forward|from here on|remember|" +
			"the following changes|following requirements|following rules|following conventions"
	)
	colon := strings.Index(line+" ", ": ")
	if wide := strings.Index(line, "："); wide >= 0 && (colon < 0 || wide < colon) {
		colon = wide
	}
	if colon < 0 {
		return 0, false
	}
	if stop := strings.LastIndex(line[:colon], ". "); stop >= 0 {
		start = stop + 1
	}
	w := intent.Normalize(line[start:colon])
	return start, (w.Has(sources) || w.Holds(denseSources)) && !w.Has(ours) && !w.Holds("记住|覚えて|기억해") && intent.Classify(line[start:colon]).Kind == 0
}

// logged reports whether a line begins with a time, a level or a speaker's name.
func logged(line string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	switch strings.ToLower(first) {
	case "remote:", "assistant:", "system:", "user:", "human:":
		return true
	}
	switch strings.TrimRight(first, ":") {
	case "INFO", "WARN", "WARNING", "ERROR", "DEBUG", "TRACE", "FATAL":
		return true
	}
	return strings.HasPrefix(first, "[") || strings.HasPrefix(first, "@") && strings.HasSuffix(first, ":") ||
		len(first) >= 5 && unicode.IsDigit(rune(first[0])) && strings.ContainsAny(first, ":-/") && !strings.ContainsFunc(first, unicode.IsLower)
}

// isDocument reports whether a text looks like a plan, a template or a pasted page.
func isDocument(s string) bool {
	return len(s) > maxChat || strings.HasPrefix(s, "# ") || strings.Contains(s, "\n# ") || strings.Contains(s, "\n## ")
}

// unquoted returns a sentence with each quotation replaced by a word that is no cue.
func unquoted(s string) string {
	for _, marks := range [...][2]string{{`"`, `"`}, {"“", "”"}, {"「", "」"}, {"『", "』"}, {" '", "' "}} {
		for {
			before, rest, _ := strings.Cut(s, marks[0])
			_, after, ok := strings.Cut(rest, marks[1])
			if !ok {
				break
			}
			s = before + " quoted " + after
		}
	}
	return s
}

// IsWordRune reports whether r is a letter or a digit.
func IsWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
