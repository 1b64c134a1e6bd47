package twophase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// The longest note, and the usual one with its label, in code points.
const noteRunes, usualNoteRunes = 400, 140

// A passage is what one message says.
type passage struct {
	id   transcript.ID // 0 for the last story
	role transcript.Role
	text string
}

// Labels of notes that have no one author, and so no authority.
const (
	roleSummary transcript.Role = "summary" // from text that another compactor wrote
	roleMixed   transcript.Role = "mixed"   // the user's words, blended with others'
)

// passages returns what people and the assistant said, and earlier summaries.
func (c Compactor) passages(req compact.Request) []passage {
	var all []passage
	if req.Previous != "" && !strings.HasPrefix(req.Previous, notesHeading) {
		all = append(all, passage{role: roleSummary, text: req.Previous})
	}
	for _, m := range req.Messages {
		role := m.Role
		if m.Origin == transcript.OriginSummary {
			role = roleSummary
		} else if !m.Human() && role != transcript.RoleAssistant {
			continue
		}
		if s := strings.TrimSpace(m.Text()); s != "" {
			all = append(all, passage{m.ID, role, text.ClipMiddle(s, c.TextRunes)})
		}
	}
	return all
}

// takeNotes is phase one. It reads the conversation a chunk at a time, and has a
// model amend the notes instead of rewriting them, so that they cannot drift. It
// reports false if there was something to ask and no model could answer.
func (c Compactor) takeNotes(ctx context.Context, models chain, req compact.Request, notes []note, room compact.Budget) ([]note, bool) {
	if len(models.links) == 0 {
		models.bill.fault("no model is configured")
		return notes, false
	}
	instructions := fmt.Sprintf(intentInstructions, max(1, min(room.Runes, 3*room.Tokens)/usualNoteRunes))
	unread := c.passages(req)
	ok := len(unread) == 0
	for len(unread) > 0 && models.alive(ctx) {
		var chunk []passage
		ok = models.ask(ctx, func(window int) question {
			prompt, n := pack(window, instructions, req.Focus, numbered(notes), "transcript", func(i int) item {
				return item{"message", fmt.Sprintf(` id="%v" role="%s"`, unread[i].id, unread[i].role), unread[i].text}
			}, len(unread))
			chunk = unread[:n]
			return question{prompt, func(answer string) error {
				amended, err := amend(notes, answer, chunk)
				if err == nil {
					notes = fittingNotes(amended, room)
				}
				return err
			}}
		}) || ok
		unread = unread[len(chunk):]
	}
	return notes, ok
}

// numbered shows notes to a model, which names them by number to retire them.
func numbered(notes []note) string {
	lines := make([]string, len(notes))
	for i, n := range notes {
		lines[i] = fmt.Sprintf("N%d (%s) %s: %s", i+1, n.role, n.kind, n.text)
	}
	return strings.Join(lines, "\n")
}

// amend applies an answer about a chunk to the notes, which it leaves unchanged.
func amend(notes []note, answer string, chunk []passage) ([]note, error) {
	if strings.EqualFold(strings.Trim(answer, " \n.*`"), "none") {
		return notes, nil
	}
	sources := newSources(chunk)
	userSpoke := slices.ContainsFunc(chunk, func(p passage) bool { return p.role == transcript.RoleUser })
	var added []note
	obsolete := map[int]bool{}
	for line := range strings.Lines(answer) {
		if tag, ok := strings.CutPrefix(line, "<message "); ok && strings.Contains(tag, "role=") {
			return nil, errors.New("the answer repeats the question")
		}
		claim := parseClaim(line)
		if claim.kind == "obsolete" {
			for _, i := range noteNumbers(claim.text, len(notes)) {
				// What the user said stands until the user speaks again.
				obsolete[i] = userSpoke || notes[i].role != transcript.RoleUser
			}
		} else if p, ok := sources.support(claim); ok {
			added = append(added, note{p.id, p.role, claim.kind, claim.text})
		}
	}
	if len(added) == 0 && len(obsolete) == 0 {
		return nil, errors.New("the conversation supports no line of the answer")
	}

	var amended []note
	for i, n := range notes {
		if !obsolete[i] {
			amended = append(amended, n)
		}
	}
	for _, n := range added {
		if !slices.ContainsFunc(amended, func(old note) bool { return old.role == n.role && sameWords(old.text, n.text) }) {
			amended = append(amended, n)
		}
	}
	slices.SortStableFunc(amended, func(a, b note) int { return cmp.Compare(a.id, b.id) })
	return amended, nil
}

// A claim is a line of a model's answer, not yet checked.
type claim struct {
	kind  string
	cited []transcript.ID
	text  string
}

// parseClaim reads "kind #id: text", with the bullets and emphasis that models
// add and without the parts that they forget.
func parseClaim(line string) claim {
	c := claim{kind: "detail"}
	rest := strings.TrimLeft(text.Line(line, 2*noteRunes), "-*•> ")
	if number, after, ok := strings.Cut(rest, ". "); ok && isNumber(number) {
		rest = strings.TrimLeft(after, "* ")
	}
	for _, kind := range [...]string{"goal", "decision", "detail", "progress", "obsolete"} {
		if len(rest) > len(kind) && strings.EqualFold(rest[:len(kind)], kind) && strings.ContainsAny(rest[len(kind):len(kind)+1], " :*#") {
			c.kind, rest = kind, rest[len(kind):]
			break
		}
	}
	for {
		rest = strings.TrimLeft(rest, "*:：, ")
		after, cites := strings.CutPrefix(rest, "#")
		end := len(after) - len(strings.TrimLeft(after, digits))
		id, err := strconv.Atoi(after[:end])
		if !cites || err != nil {
			break
		}
		c.cited, rest = append(c.cited, transcript.ID(id)), after[end:]
	}
	c.text = clipWords(rest, noteRunes)
	return c
}

// noteNumbers returns the places in a list of the given length that s names.
func noteNumbers(s string, length int) []int {
	var places []int
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(" ,.:;", r) }) {
		n, err := strconv.Atoi(strings.TrimPrefix(word, "N"))
		if err != nil {
			break // a reason follows, whose numbers mean something else
		}
		if 1 <= n && n <= length {
			places = append(places, n-1)
		}
	}
	return places
}

const digits = "0123456789"

func isNumber(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

// clipWords shortens a line between words, since half a value is a wrong value.
func clipWords(line string, runes int) string {
	head := text.Head(line, runes)
	if len(head) == len(line) {
		return line
	}
	if i := strings.LastIndexByte(head, ' '); i > len(head)/2 {
		head = head[:i+1]
	}
	return head + text.Ellipsis
}
