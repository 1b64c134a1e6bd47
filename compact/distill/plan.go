package distill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/text"
)

// neglected is the number of messages after which a plan no longer tells what is left.
const neglected = 120

// planSection shows what is open before what is closed. A plan with nothing open
// takes one line, and so does one that the agent has stopped keeping.
func planSection(p *layout.Page, s *checkpoint.State) *layout.Section {
	plan := s.Plan
	var l ladder
	done := 0
	for i, item := range plan.Items {
		if item.Progress == checkpoint.ItemDone {
			done++
		}
		if item.Open() {
			l.add(i, []int{0})
		} else {
			l.add(2*len(plan.Items)-i, []int{0})
		}
	}
	heading := fmt.Sprintf("## The agent's plan, as of %v", plan.ID)
	if done > 0 && done == len(plan.Items) {
		return p.AddFirst(heading, []string{fmt.Sprintf("All %d items are marked done.", done)})
	}
	turnEnded := slices.ContainsFunc(s.Requests, func(r checkpoint.Request) bool { return r.Answer.ID > plan.ID })
	if len(plan.Items) > 0 && turnEnded && s.Last-plan.ID > neglected {
		return p.AddFirst(heading, []string{fmt.Sprintf("%d of %d items were marked done then. It was not kept up.", done, len(plan.Items))})
	}
	return p.Add(heading, l.finish(), func(level int) string {
		var b strings.Builder
		for i, detail := range l.at(level) {
			if item := plan.Items[i]; detail > 0 && item.CancelledBy != 0 {
				fmt.Fprintf(&b, "- [cancelled by the user at %v] %s\n", item.CancelledBy, inert.Text(item.Text))
			} else if detail > 0 {
				fmt.Fprintf(&b, "- [%s] %s\n", item.Progress, inert.Text(item.Text))
			}
		}
		if rest := len(plan.Items) - level; rest > 0 {
			fmt.Fprintf(&b, "- (%d more)", rest)
		}
		return b.String()
	})
}

// decisionsSection shows the user's decisions before the agent's, and later ones
// before earlier.
func decisionsSection(p *layout.Page, s *checkpoint.State) *layout.Section {
	var l ladder
	lines := make([]string, len(s.Decisions))
	for i, d := range s.Decisions {
		if d.User {
			lines[i] = fmt.Sprintf("- %v \"%s\"\n", d.ID, inert.Text(text.Ends(d.Text, 300)))
			l.add(0, []int{0})
		} else {
			lines[i] = fmt.Sprintf("- %v the agent: %s\n", d.ID, inert.Text(d.Text))
			l.add(1, []int{0})
		}
	}
	return p.Add("## Decisions and findings", l.finish(), func(level int) string {
		var b strings.Builder
		for i, detail := range l.at(level) {
			if detail > 0 {
				b.WriteString(lines[i])
			}
		}
		return b.String()
	})
}

// inheritedSection quotes the summary with which the conversation began, if it did.
func inheritedSection(p *layout.Page, s *checkpoint.State) *layout.Section {
	const step = 100
	q := s.Inherited
	return p.Add("## Before these messages", (len(q.Text)+step-1)/step, func(level int) string {
		return q.ID.String() + " an earlier summary said: " + inert.Text(text.Excerpt(q.Text, level*step))
	})
}
