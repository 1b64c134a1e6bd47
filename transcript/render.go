package transcript

import (
	"strings"

	"github.com/recap/recap/internal/jsonscan"
)

// Render returns all that a reader would want of a message as plain text, each
// part beginning a line: text and results as they are, a call as tool(arguments)
// with its JSON strings unescaped, a user's command as "$ command" above its
// output, and an image as the word image in square brackets. Reasoning and provider data are left out.
func Render(m Message) string {
	var few [4]string
	texts := few[:0]
	for i := range m.Parts {
		if text := renderPart(&m.Parts[i]); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func renderPart(p *Part) string {
	switch p.Kind {
	case KindCall:
		if strings.HasPrefix(strings.TrimSpace(p.Args), "{") {
			return p.Tool + "(" + jsonscan.Unescape(p.Args) + ")"
		}
		return p.Tool + "(" + p.Args + ")"
	case KindShell:
		return strings.TrimSuffix("$ "+p.Args+"\n"+p.Text, "\n")
	case KindImage:
		return "[image]"
	case KindReasoning:
		return ""
	}
	return p.Text
}
