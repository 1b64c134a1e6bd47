package twophase

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

// The story opens with these two sections. Each entry is one line that we begin,
// so no text can add an entry, and the next compaction can read them back.
const (
	notesHeading   = "## Notes, in a model's words\n"
	resultsHeading = "## Tool results worth keeping\n"
)

// A note is a claim that a message supports.
type note struct {
	id   transcript.ID
	role transcript.Role
	kind string // goal, decision, detail or progress
	text string
}

func (n note) line() string {
	if n.id == 0 { // taken from an earlier story
		return fmt.Sprintf("- (%s) %s: %s\n", n.role, n.kind, n.text)
	}
	return fmt.Sprintf("- %v (%s) %s: %s\n", n.id, n.role, n.kind, n.text)
}

// A result is a tool call with what it returned.
type result struct {
	id      transcript.ID
	call    string
	output  string
	failed  bool
	verdict verdict
	earlier bool // read back from the last story, where call is the whole entry
}

// readStory returns the entries of a story that this package wrote.
func readStory(story string) (notes []note, results []result) {
	lines, story := cutSection(story, notesHeading)
	for _, line := range lines {
		id, entry := cutID(line)
		role, entry, _ := strings.Cut(strings.TrimPrefix(entry, "("), ") ")
		if kind, text, ok := strings.Cut(entry, ": "); ok {
			notes = append(notes, note{id, transcript.Role(role), kind, text})
		}
	}
	lines, _ = cutSection(story, resultsHeading)
	for _, line := range lines {
		id, entry := cutID(line)
		results = append(results, result{id: id, call: entry, earlier: true})
	}
	return notes, results
}

// cutSection takes a section off the start of a story, if it is there.
func cutSection(story, heading string) (lines []string, rest string) {
	after, ok := strings.CutPrefix(story, heading)
	if !ok {
		return nil, story
	}
	section, rest, _ := strings.Cut(after, "\n\n")
	return strings.Split(section, "\n"), rest
}

// cutID takes the bullet off an entry, and its id if it has one.
func cutID(line string) (transcript.ID, string) {
	line = strings.TrimPrefix(line, "- ")
	first, rest, _ := strings.Cut(line, " ")
	if id, err := strconv.Atoi(strings.TrimPrefix(first, "#")); err == nil {
		return transcript.ID(id), rest
	}
	return 0, line
}

// fitting returns the most deserving entries that fit under a heading, in their
// order. Of equals, the later deserves more.
func fitting[T any](entries []T, heading string, room compact.Budget, line func(T) string, rank func(T) int) []T {
	order := make([]int, len(entries))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(rank(entries[a])-rank(entries[b]), b-a) })
	room = room.Less(heading + "\n")
	order = slices.DeleteFunc(order, func(i int) bool { return !spend(&room, line(entries[i])) })
	slices.Sort(order)
	kept := make([]T, len(order))
	for i, at := range order {
		kept[i] = entries[at]
	}
	return kept
}

func section[T any](entries []T, heading string, line func(T) string) string {
	if len(entries) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(heading)
	for _, e := range entries {
		b.WriteString(line(e))
	}
	return b.String() + "\n"
}

// fittingNotes gives up progress first, since the checkpoint records it too. The
// other kinds compete by age alone, or old goals would crowd out new facts.
func fittingNotes(notes []note, room compact.Budget) []note {
	return fitting(notes, notesHeading, room, note.line, func(n note) int {
		if n.kind == "progress" {
			return 1
		}
		return 0
	})
}

func notesSection(notes []note, room compact.Budget) string {
	return section(fittingNotes(notes, room), notesHeading, note.line)
}

// doubtShare is the most of their section that new results may take without a
// verdict. They are only the newest, and distill makes better use of the room.
const doubtShare = 40

// resultsSection gives room first to what a model chose to keep, now or before.
func resultsSection(results []result, room compact.Budget) string {
	doubtRoom := room.Share(doubtShare)
	for i, r := range slices.Backward(results) {
		if r.verdict == doubt && !r.earlier && !spend(&doubtRoom, r.line()) {
			results[i].verdict, doubtRoom = discard, compact.Budget{}
		}
	}
	results = slices.DeleteFunc(results, func(r result) bool { return r.verdict == discard })
	results = fitting(results, resultsHeading, room, result.line, func(r result) int {
		switch {
		case r.verdict == keep:
			return 0
		case r.earlier:
			return 1
		}
		return 2
	})
	return section(results, resultsHeading, result.line)
}
