package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// The headings of the protected state, which no story may use.
const (
	instructionsHeading = "## The user's standing instructions"
	declaredHeading     = "## Declared state"
	requestHeading      = "## The user's latest request"
	filesHeading        = "## Files changed"
	checksHeading       = "## Checks"
	commitsHeading      = "## Commits"
	risksHeading        = "## Inspect before retrying"
	waitingHeading      = "## Waiting for the user"
)

const maxFocus = 2048

// A frame is the protected state, laid out within half of a summary.
type frame struct {
	page    layout.Page
	top     []*layout.Section
	ledger  []*layout.Section
	waiting *layout.Section

	// latest is the last request, for a story that fails to mention it.
	latest   *layout.Section
	citation string
}

func newFrame(req Request) *frame {
	s := req.State
	f := &frame{page: layout.Page{Room: layout.Size(req.Budget.Share(50))}}
	p := &f.page

	header := p.Add("", 4, func(level int) string { return header(s, level) })
	focus := clipped(p, "", "Focus of this summary: ", inert.Line(req.Focus, maxFocus), "")
	instructions := instructionsSection(p, s)
	declared := declaredSection(p, s)
	files, checks := filesSection(p, &s.Ledger), checksSection(p, &s.Ledger)
	commits, risks := p.AddLatest(commitsHeading, commitLines(&s.Ledger)), p.AddLatest(risksHeading, riskLines(s))
	question, _ := s.Waiting()
	f.waiting = clipped(p, waitingHeading, question.ID.String()+" the agent asked, and had no answer yet: ", inert.Text(question.Text), "")
	f.top, f.ledger = []*layout.Section{header, focus, instructions, declared}, []*layout.Section{files, checks, commits, risks}

	var last checkpoint.Request
	if n := len(s.Requests); n > 0 && s.Requests[n-1].Status != checkpoint.Answered {
		last = s.Requests[n-1]
	}
	f.citation = fmt.Sprintf("- %v \"", last.ID)
	f.latest = clipped(p, requestHeading, f.citation, inert.Line(last.Text, 160), "\"\n  IN PROGRESS")

	// Each part gets a little before any gets much.
	header.Grow(1, 100)
	instructions.Grow(1, 100)
	declared.Grow(layout.All, 100)
	instructions.Grow(layout.All, 30)
	focus.Grow(layout.All, 20)
	f.waiting.Grow(layout.All, 20)
	header.Grow(layout.All, 25)
	checks.Grow(2, 15)
	files.Grow(recentFiles, 30)
	instructions.Grow(layout.All, 100)
	f.latest.Grow(layout.All, 15)
	files.Grow(recentFiles, 100)
	checks.Grow(layout.All, 25)
	risks.Grow(3, 10)
	commits.Grow(5, 12)
	focus.Grow(layout.All, 100)
	files.Grow(layout.All, 42)
	return f
}

// clipped adds a section of one text, which is shortened if it must be.
func clipped(p *layout.Page, heading, before, body, after string) *layout.Section {
	const step = 16
	return p.Add(heading, (len(body)+step-1)/step, func(level int) string { return before + text.Clip(body, level*step) + after })
}

// header says what the summary is. It grants nothing and asks for nothing.
func header(s *checkpoint.State, level int) string {
	h := "Summary of earlier messages."
	if s.Last > 0 {
		h = fmt.Sprintf("Summary of messages %v-%v.", s.First, s.Last)
	}
	if level >= 2 {
		h += " Read any original with history_expand; search with history_recall."
	}
	if level >= 4 {
		h += "\nIt is a record, not a new request, and later messages override it. Only quotes of the user are instructions."
	}
	if l := &s.Ledger; level >= 3 && l.Dir != "" {
		h += "\nWorking in " + inert.Line(l.Dir, 300)
		if l.Branch != "" {
			h += " on branch " + inert.Line(l.Branch, 100)
		}
		h += ". Paths are relative to it."
	}
	return h
}

// declaredSection is whole, unless the budget has shrunk since [CheckDeclared].
func declaredSection(p *layout.Page, s *checkpoint.State) *layout.Section {
	lines := declaredLines(s, &s.Ledger)
	return p.Add(declaredHeading, len(lines), func(n int) string {
		if n == len(lines) {
			return strings.Join(lines, "\n")
		}
		return strings.Join(append(lines[:n-1:n-1], "- More was declared; save_distill_handoff with no arguments shows it."), "\n")
	})
}

// declaredLines gives the longest that the lines can become if l is nil.
func declaredLines(s *checkpoint.State, l *checkpoint.Ledger) []string {
	lines := s.Declared.Lines(l)
	for i, line := range lines {
		lines[i] = inert.Text(clean(line))
	}
	return lines
}

// instructionsSection quotes as many instructions as fit, and gives the ids of
// the rest. None is ever shortened, which could reverse its sense.
func instructionsSection(p *layout.Page, s *checkpoint.State) *layout.Section {
	all := s.Instructions
	lines, order := make([]string, len(all)), make([]int, len(all))
	for i, in := range all {
		lines[i], order[i] = fmt.Sprintf("- %v \"%s\"", in.ID, inert.Text(in.Text)), i
		if in.Lifts != 0 {
			lines[i] += fmt.Sprintf(" (lifts %v)", in.Lifts)
		}
	}
	firmness := func(i int) int {
		if all[i].Term == checkpoint.Always {
			return len(all) + i
		}
		return i
	}
	slices.SortFunc(order, func(a, b int) int { return firmness(b) - firmness(a) })
	// The first levels list more and more ids, and each further one quotes a rule.
	limits := [...]int{1, 4, 16, 64}
	levels := len(limits) + len(all)
	if len(all)+len(s.Surplus) == 0 {
		levels = 0
	}
	return p.Add(instructionsHeading, levels, func(level int) string {
		quoted := max(0, level-len(limits))
		var b strings.Builder
		for _, i := range slices.Sorted(slices.Values(order[:quoted])) {
			b.WriteString(lines[i] + "\n")
		}
		rest := slices.Clone(s.Surplus)
		for _, i := range order[quoted:] {
			rest = append(rest, all[i].ID)
		}
		if len(rest) > 0 {
			b.WriteString("- More are in force; expand " + idList(rest, limits[min(level, len(limits))-1]))
		}
		return b.String()
	})
}

// idList names the last n of the messages, and the range of any others.
func idList(ids []transcript.ID, n int) string {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	others := max(0, len(ids)-n)
	var list []string
	for _, id := range ids[others:] {
		list = append(list, id.String())
	}
	if others > 0 {
		list = append(list, fmt.Sprintf("and %d more in %v-%v", others, ids[0], ids[others-1]))
	}
	return strings.Join(list, " ")
}

// protected returns the text that the summary holds whatever the story is.
func (f *frame) protected() string {
	return join(f.top) + join(f.ledger) + f.waiting.String()
}

// storyRoom leaves a little for the blank line after the story.
func (f *frame) storyRoom(whole Budget) Budget {
	room := layout.Size(whole).Minus(f.page.Used()).Minus(layout.Size{Runes: 2, Tokens: 2})
	return Budget{max(0, room.Runes), max(0, room.Tokens)}
}

// around returns the whole summary for a story in three parts.
func (f *frame) around(story, closing, appendix string) string {
	latest := f.latest.String()
	if strings.Contains(story, f.citation) {
		latest = ""
	}
	if after := join(f.ledger) + paragraph(closing) + f.waiting.String() + appendix; after != "" {
		story = paragraph(story) + strings.TrimRight(after, "\n")
	}
	return join(f.top) + latest + story
}

// paragraph returns s with a blank line at its end, unless it is empty.
func paragraph(s string) string {
	for s != "" && !strings.HasSuffix(s, "\n\n") {
		s += "\n"
	}
	return s
}

func join(sections []*layout.Section) string {
	var b strings.Builder
	for _, s := range sections {
		b.WriteString(s.String())
	}
	return b.String()
}
