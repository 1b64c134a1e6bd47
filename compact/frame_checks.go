package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/text"
)

const (
	maxChecks   = 8 // lines
	maxStale    = 2 // lines of stale results that are no failures
	maxOutdated = 4 // failures that are named
	maxRerun    = 3

	// manyFiles is the number of changed files after which a failure says little.
	manyFiles = 5
)

// checksSection shows current failures first, then other results from the newest
// back, and last the failures that the work has moved on from.
func checksSection(p *layout.Page, l *checkpoint.Ledger) *layout.Section {
	var failing, others []string
	var old []checkpoint.Check
	stale := 0
	for _, c := range slices.Backward(together(l.Checks)) {
		switch {
		case c.Verdict == checkpoint.Fail && outdated(l, c):
			old = append(old, c)
		case c.Verdict == checkpoint.Fail:
			failing = append(failing, checkLine(l, c))
		case !c.Stale || stale < maxStale:
			if others = append(others, checkLine(l, c)); c.Stale {
				stale++
			}
		}
	}
	// The latest other result goes ahead of older failures, which it may explain.
	first, next := min(len(failing), maxChecks/2), min(len(others), 1)
	lines := slices.Concat(failing[:first], others[:next], failing[first:], others[next:])
	current := min(len(lines), maxChecks)
	if lines = lines[:current]; len(old) > 0 {
		lines = append(lines, outdatedLine(l, old))
	}
	rerun := l.Rerun()
	return p.Add(checksHeading, len(lines), func(n int) string { return strings.Join(lines[:n], "\n") + rerunLine(rerun, lines[:min(n, current)]) })
}

// together makes one entry of checks that ran in one call and differ only in
// their commands.
func together(checks []checkpoint.Check) (entries []checkpoint.Check) {
	for _, c := range checks {
		if i := len(entries) - 1; i >= 0 && c.Verdict != checkpoint.Fail {
			if e := &entries[i]; e.ID == c.ID && e.Verdict == c.Verdict && e.Dir == c.Dir && e.Stale == c.Stale && e.Changed == c.Changed &&
				evidence(*e) == evidence(c) && len(e.Command)+len(c.Command)+2 <= maxCommand {
				e.Command += "; " + c.Command
				continue
			}
		}
		entries = append(entries, c)
	}
	return entries
}

// outdated reports whether much has changed since a check, or changes have been
// committed.
func outdated(l *checkpoint.Ledger, c checkpoint.Check) bool {
	return c.Changed >= manyFiles || c.Changed > 0 && len(l.Commits) > 0 && l.Commits[len(l.Commits)-1].ID > c.ID
}

// outdatedLine gives the evidence only if there is one failure.
func outdatedLine(l *checkpoint.Ledger, old []checkpoint.Check) string {
	var list []string
	for _, c := range old[:min(len(old), maxOutdated)] {
		list = append(list, c.ID.String()+" "+command(l, c))
	}
	if len(old) > maxOutdated {
		list = append(list, fmt.Sprintf("%d more", len(old)-maxOutdated))
	}
	line := "Older FAIL, not rerun after later changes: " + strings.Join(list, "; ")
	if len(old) == 1 && old[0].Evidence != "" {
		line += " | " + inert.Text(text.Excerpt(text.Line(old[0].Evidence, maxEvidence), maxEvidence/2))
	}
	return line
}

// rerunLine picks among the lines, if they are too many to take in at a glance.
func rerunLine(ranked []checkpoint.Check, lines []string) string {
	var ids []string
	for _, c := range ranked {
		id := c.ID.String()
		if len(ids) < maxRerun && !slices.Contains(ids, id) && slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, " "+id+" ") }) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 || len(lines) <= maxRerun {
		return ""
	}
	return "\nMost worth rerunning: the checks at " + strings.Join(ids, " ")
}

func command(l *checkpoint.Ledger, c checkpoint.Check) string {
	if dir := l.Rel(c.Dir); dir != "." {
		return inert.Line(c.Command, maxCommand) + " (in " + inert.Line(dir, maxCommand) + ")"
	}
	return inert.Line(c.Command, maxCommand)
}

// evidence leaves out that of a pass, unless a script passed: its status says
// little about what it found.
func evidence(c checkpoint.Check) string {
	switch {
	case c.Verdict != checkpoint.Pass:
		return inert.Line(c.Evidence, maxEvidence)
	case len(c.Run.Scopes) > 0 && c.Run.Scopes[0].Script:
		return inert.Line(c.Evidence, maxEvidence/2)
	}
	return ""
}

func checkLine(l *checkpoint.Ledger, c checkpoint.Check) string {
	line := fmt.Sprintf("%s %v %s", c.Verdict, c.ID, command(l, c))
	var remarks []string
	if c.Count > 1 && c.Verdict == checkpoint.Fail {
		remarks = append(remarks, fmt.Sprintf("%d times", c.Count))
	}
	stale := "stale"
	if c.Verdict == checkpoint.Fail {
		stale = "not rerun"
	}
	switch {
	case c.Changed == 1:
		remarks = append(remarks, stale+": 1 file changed since")
	case c.Changed > 1:
		remarks = append(remarks, fmt.Sprintf("%s: %d files changed since", stale, c.Changed))
	case c.Stale:
		remarks = append(remarks, stale+": files may have changed since")
	}
	if len(remarks) > 0 {
		line += " (" + strings.Join(remarks, "; ") + ")"
	}
	if shown := evidence(c); shown != "" {
		line += " | " + shown
	}
	return line
}
