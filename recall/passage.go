package recall

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/transcript"
)

// A kind says what sort of text a passage is. Each has its own weight and its
// own typical length, so that logs do not drown what people said.
type kind uint8

const (
	asked   kind = iota // a person's words
	replied             // the model's words
	called              // a tool call
	output              // a tool's result, or text that the host added
	kinds
)

// A passage is the unit that is ranked: a part of a message, or a piece of a
// long part. Words that share a passage are close to each other.
type passage struct {
	kind kind
	text string
}

func (k kind) speech() bool { return k == asked || k == replied }

// question reports whether the passage is speech that asks something.
func (p passage) question() bool {
	has := func(mark string) bool { return strings.Contains(p.text, mark) }
	return p.kind.speech() && (strings.HasSuffix(p.text, "?") || has("? ") || has("?\n") || has("？"))
}

const passageBytes = 1536

// searchable yields the parts of a message as plain text, not yet redacted. It
// leaves out reasoning, and whatever was itself recalled or summarised.
func searchable(m *transcript.Message) iter.Seq2[kind, string] {
	return func(yield func(kind, string) bool) {
		if m.Origin == transcript.OriginHint || m.Origin == transcript.OriginSummary {
			return
		}
		for i := range m.Parts {
			p := &m.Parts[i]
			if p.Kind == transcript.KindImage || recalled(p) {
				continue
			}
			text := transcript.Render(transcript.Message{Parts: m.Parts[i : i+1]})
			if text != "" && !yield(kindOf(m, p), text) {
				return
			}
		}
	}
}

// recalled reports whether a part is a call of one of our tools, its result, or
// hints. Many hosts do not say which tool a result is from, but ours all begin alike.
func recalled(p *transcript.Part) bool {
	switch p.Tool {
	case ToolRecall, ToolGrep, ToolExpand, ToolSummaries:
		return true
	case "":
		return p.Kind == transcript.KindResult && strings.HasPrefix(p.Text, resultLead) ||
			strings.HasPrefix(p.Text, hintsOpen) && strings.HasSuffix(p.Text, hintsClose)
	}
	return false
}

func kindOf(m *transcript.Message, p *transcript.Part) kind {
	switch {
	case p.Kind == transcript.KindCall:
		return called
	case p.Kind != transcript.KindText:
		return output
	case m.Human():
		return asked
	case m.Role == transcript.RoleAssistant, m.Role == transcript.RoleEdit:
		return replied
	}
	return output
}

// appendPassages cuts a message into passages, and reports whether it masked a
// secret. A message known to have none need not be searched for them.
func appendPassages(ps []passage, m *transcript.Message, mayHaveSecrets bool) (_ []passage, masked bool) {
	room := postings.MaxItemBytes
	for kind, text := range searchable(m) {
		if mayHaveSecrets {
			safe := redact.String(text)
			text, masked = safe, masked || safe != text
		}
		for text != "" {
			n := passageEnd(text)
			if room -= n; room < 0 {
				return ps, masked
			}
			ps, text = append(ps, passage{kind, text[:n]}), text[n:]
		}
	}
	return ps, masked
}

// passageEnd returns the length of the first passage, which ends at the
// strongest break in its second half.
func passageEnd(text string) int {
	if len(text) <= passageBytes*3/2 {
		return len(text)
	}
	const half = passageBytes / 2
	for _, mark := range [...]string{"\n", "。", " ", ",", "，"} {
		if i := strings.LastIndex(text[half:passageBytes], mark); i >= 0 {
			return half + i + len(mark)
		}
	}
	n := passageBytes
	for n > half && !utf8.RuneStart(text[n]) {
		n--
	}
	return n
}
