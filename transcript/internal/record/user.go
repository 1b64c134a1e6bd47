package record

import (
	"strings"

	"github.com/recap/recap/transcript"
)

// A Divider tells a host's text from a person's in one block of text. Either
// may be empty.
type Divider func(text string) (injected, human string)

// AddUser adds a message in the user's role as up to three, so that each has
// one author: the tool results, the host's text, and the person's words.
func (b *Builder) AddUser(m transcript.Message, divide Divider) {
	var results, injected, human []transcript.Part
	for _, p := range m.Parts {
		switch {
		case p.Kind == transcript.KindResult || p.CallID != "":
			results = append(results, p)
		case m.Origin != transcript.OriginAuthor:
			injected = append(injected, p)
		case p.Kind == transcript.KindText:
			hosts, persons := divide(p.Text)
			injected, human = appendText(injected, hosts), appendText(human, persons)
		default:
			human = append(human, p)
		}
	}
	hosts := m.Origin
	if hosts == transcript.OriginAuthor {
		hosts = transcript.OriginInjected
	}
	add := func(role transcript.Role, origin transcript.Origin, parts []transcript.Part) {
		if m.Role, m.Origin, m.Parts = role, origin, parts; len(parts) > 0 {
			b.Add(m)
		}
	}
	add(transcript.RoleTool, transcript.OriginAuthor, results)
	add(transcript.RoleUser, hosts, injected)
	add(transcript.RoleUser, transcript.OriginAuthor, human)
}

func appendText(parts []transcript.Part, text string) []transcript.Part {
	if strings.TrimSpace(text) == "" {
		return parts
	}
	return append(parts, transcript.Part{Kind: transcript.KindText, Text: text})
}

// Tagged reports whether text is wholly in tags of the kind that hosts invent,
// such as <task-notification> or <environment_context>. Their names have two
// words, which those of HTML do not, and each release of a host brings new ones.
func Tagged(text string) bool {
	text = strings.TrimSpace(text)
	rest, ok := strings.CutPrefix(text, "<")
	if !ok || !strings.HasSuffix(text, ">") {
		return false
	}
	name := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz_-"))]
	return strings.ContainsAny(name, "_-") && strings.Contains(rest, "</"+name+">")
}

// Element returns what stands between the first <name> and the last </name>.
func Element(text, name string) string {
	_, text, _ = strings.Cut(text, "<"+name+">")
	return text[:max(strings.LastIndex(text, "</"+name+">"), 0)]
}

// HasPrefix reports whether text, white space aside, opens with any of prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// Exit returns the outcome that the exit status at the start of text stands for.
func Exit(text string) transcript.Outcome {
	switch digits := strings.TrimPrefix(text, "-"); {
	case digits == "" || digits[0]-'0' > 9:
		return transcript.OutcomeUnknown
	case digits[0] == '0':
		return transcript.OutcomeOK
	}
	return transcript.OutcomeFailed
}
