package compact

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// unverified opens a line of a story that claims more than a story can.
const unverified = "(unverified) "

// disarm marks each line of a story that could pass for the protected state, for
// a turn of the conversation, or for words of the user's that s does not hold.
func disarm(story string, s *checkpoint.State) string {
	var b strings.Builder
	for line := range strings.Lines(inert.Text(strings.Map(plainBreaks, story))) {
		bare := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("#*_>-=[", r) })
		if posesAsFrame(line, bare) || posesAsTurn(bare) || strings.HasSuffix(line[:len(line)-len(bare)], "#") && misquotes(bare, s) {
			line = unverified + strings.TrimLeft(strings.TrimLeft(line, " \t#*_>-="), "#")
		}
		b.WriteString(line)
	}
	return b.String()
}

// plainBreaks leaves only one way to begin a line, and no invisible controls.
func plainBreaks(r rune) rune {
	switch {
	case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
		return r
	case r == '\v', r == '\f', r == 0x85, r == '\u2028', r == '\u2029':
		return '\n'
	case unicode.IsControl(r), r == '\u200b', r == '\u2060', r == '\ufeff', unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return r
}

func posesAsFrame(line, bare string) bool {
	words := letters(text.Head(bare, 48))
	if strings.HasPrefix(words, "summaryofmessages") || strings.HasPrefix(words, "focusofthissummary") {
		return true
	}
	heading := strings.HasPrefix(strings.TrimSpace(line), "#") && bare != "" && !unicode.IsDigit(rune(bare[0]))
	if heading && strings.Contains(words, "standinginstructions") {
		return true
	}
	for _, reserved := range [...]string{
		instructionsHeading, declaredHeading, requestHeading, filesHeading, checksHeading, commitsHeading, risksHeading, waitingHeading,
	} {
		if len(words) > 0 && words[0] == reserved[3]|0x20 && words == letters(reserved) {
			return true
		}
	}
	return false
}

func posesAsTurn(bare string) bool {
	speaker, _, ok := strings.Cut(text.Head(bare, 16), ":")
	switch letters(speaker) {
	case "user", "human", "system", "developer", "assistant":
		return ok
	}
	return false
}

// misquotes reports whether a line has the form `#14 "words"`, which stands for
// the user's own, without their being so.
func misquotes(bare string, s *checkpoint.State) bool {
	rest := strings.TrimLeft(bare, "0123456789")
	id, err := strconv.Atoi(bare[:len(bare)-len(rest)])
	if rest = strings.TrimLeft(rest, " :*"); err != nil || strings.IndexAny(rest, `"“「`) != 0 {
		return false
	}
	quote := strings.ReplaceAll(rest, redact.Mask, text.Ellipsis)
	for _, said := range userWords(s, transcript.ID(id)) {
		said, found := letters(said), true
		for piece := range strings.SplitSeq(quote, text.Ellipsis) {
			found = found && strings.Contains(said, letters(piece))
		}
		if found {
			return false
		}
	}
	return true
}

// userWords returns what the state holds of a message from the user.
func userWords(s *checkpoint.State, id transcript.ID) (texts []string) {
	for i := range s.Requests {
		if s.Requests[i].ID == id {
			texts = append(texts, s.Requests[i].Text)
		}
	}
	for _, in := range s.Instructions {
		if in.ID == id {
			texts = append(texts, in.Text)
		}
	}
	for _, d := range s.Decisions {
		if d.ID == id && d.User {
			texts = append(texts, d.Text)
		}
	}
	return texts
}

// letters reduces s to what no difference in form can hide.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
