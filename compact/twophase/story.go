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

// kinds lists the kinds of note.
func kinds() []string { return []string{"goal", "decision", "detail", "progress"} }

// A note is a claim that a message supports.
type note struct {
	id   transcript.ID
	role transcript.Role
	kind string
	text string
}

func (n note) line() string { return fmt.Sprintf("- %v (%s) %s: %s\n", n.id, n.role, n.kind, n.text) }

// A result is a tool call with what it returned.
type result struct {
	id      transcript.ID
	call    string
	output  string
	verdict verdict
	earlier bool // read back from the last story, where call is the whole entry
}

// readStory returns the entries of a story that this package wrote.
func readStory(story string) (notes []note, results []result) {
	story, lines := cutSection(story, notesHeading)
	for id, rest := range lines {
		var n note
		if _, err := fmt.Sscanf(rest, "%s %s", &n.role, &n.kind); err == nil {
			_, n.text, _ = strings.Cut(rest, ": ")
			n.id, n.role, n.kind = id, transcript.Role(strings.Trim(string(n.role), "()")), strings.TrimSuffix(n.kind, ":")
			notes = append(notes, n)
		}
	}
	_, lines = cutSection(story, resultsHeading)
	for id, rest := range lines {
		results = append(results, result{id: id, call: rest, earlier: true})
	}
	return notes, results
}

// cutSection takes a section off the start of a story, if it is there.
func cutSection(story, heading string) (rest string, entries func(func(transcript.ID, string) bool)) {
	var section string
	if after, ok := strings.CutPrefix(story, heading); ok {
		section, story, _ = strings.Cut(after, "\n\n")
	}
	return story, func(yield func(transcript.ID, string) bool) {
		for line := range strings.SplitSeq(section, "\n") {
			number, entry, _ := strings.Cut(strings.TrimPrefix(line, "- #"), " ")
			if id, err := strconv.Atoi(number); err == nil && !yield(transcript.ID(id), entry) {
				return
			}
		}
	}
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

// resultsSection puts what a model chose to keep before what is kept in doubt.
func resultsSection(results []result, room compact.Budget) string {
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
