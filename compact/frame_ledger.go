package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/names"
	"github.com/recap/recap/internal/text"
)

const (
	recentFiles = 40 // are listed before anything is said about any of them
	maxChecks   = 8
	maxSymbols  = 3
	maxCommand  = 140
	maxEvidence = 200
)

// filesSection lists the changed files from the newest back. Its later levels add
// what was changed in each, and then older files.
func filesSection(p *layout.Page, l *checkpoint.Ledger) *layout.Section {
	files := slices.Clone(l.Files)
	slices.Reverse(files)
	vague := func(f checkpoint.File) int {
		if strings.Contains(f.Path, "*") || l.Scratch(f.Path) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(files, func(a, b checkpoint.File) int { return vague(a) - vague(b) })
	plain, detailed := make([]layout.Path, len(files)), make([]layout.Path, len(files))
	for i, f := range files {
		var remarks []string
		if f.Change != checkpoint.Edited {
			remarks = append(remarks, string(f.Change))
		}
		plain[i] = layout.NewPath(l.Rel(f.Path), f.ID)
		if f.From != "" {
			remarks = append(remarks, "was "+formerly(layout.NewPath(l.Rel(f.From), 0), plain[i]))
		}
		plain[i].Remark = strings.Join(remarks, "; ")
		// The names of tests are long, and the file's own says as much.
		symbols := slices.DeleteFunc(slices.Clone(f.Symbols), names.IsTest)
		if len(symbols) > 0 && f.Change != checkpoint.Deleted {
			remarks = append(remarks, inert.Line(strings.Join(symbols[max(0, len(symbols)-maxSymbols):], ", "), maxEvidence))
		}
		detailed[i] = plain[i]
		detailed[i].Remark = strings.Join(remarks, "; ")
	}
	recent := min(len(files), recentFiles)
	levels := 0
	if recent > 0 {
		levels = recentFiles + len(files)
	}
	return p.Add(filesHeading, levels, func(level int) string {
		described := max(0, level-recentFiles)
		shown := max(min(level, recent), described)
		list := layout.Folders(slices.Concat(detailed[:described], plain[described:shown]))
		if rest := files[shown:]; len(rest) > 0 {
			list += fmt.Sprintf("(%d more)", len(rest))
		}
		return list
	})
}

// formerly says where a file was, without repeating what did not change.
func formerly(was, is layout.Path) string {
	switch {
	case was.Dir == is.Dir:
		return was.Name
	case was.Name == is.Name && was.Dir != "":
		return "in " + was.Dir
	}
	return was.Dir + was.Name
}

// outdated is the number of changed files after which a failure says little.
const outdated = 5

// checksSection shows current failures first, then the rest from the newest back,
// and of stale results that are no failures only two.
func checksSection(p *layout.Page, l *checkpoint.Ledger) *layout.Section {
	var failing, others []string
	stale := 0
	for _, c := range slices.Backward(l.Checks) {
		switch {
		case c.Verdict == checkpoint.Fail && c.Changed < outdated:
			failing = append(failing, checkLine(l, c))
		case c.Verdict == checkpoint.Fail:
			c.Evidence = text.Excerpt(c.Evidence, maxEvidence/2)
			others = append(others, checkLine(l, c))
		case !c.Stale || stale < 2:
			if others = append(others, checkLine(l, c)); c.Stale {
				stale++
			}
		}
	}
	// The latest other result goes ahead of older failures, which it may explain.
	first, next := min(len(failing), maxChecks/2), min(len(others), 1)
	lines := slices.Concat(failing[:first], others[:next], failing[first:], others[next:])
	lines = lines[:min(len(lines), maxChecks)]
	return p.Add(checksHeading, len(lines), func(n int) string {
		shown := strings.Join(lines[:n], "\n")
		var rerun []string
		for _, c := range l.Rerun() {
			if id := c.ID.String(); len(rerun) < 3 && strings.Contains(shown, " "+id+" ") && !slices.Contains(rerun, id) {
				rerun = append(rerun, id)
			}
		}
		if len(rerun) > 0 && n > 1 {
			shown += "\nMost worth rerunning: the checks at " + strings.Join(rerun, " ")
		}
		return shown
	})
}

func checkLine(l *checkpoint.Ledger, c checkpoint.Check) string {
	line := fmt.Sprintf("%s %v %s", c.Verdict, c.ID, inert.Line(c.Command, maxCommand))
	if dir := l.Rel(c.Dir); dir != "." {
		line += " (in " + inert.Line(dir, maxCommand) + ")"
	}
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
	if c.Evidence != "" && c.Verdict != checkpoint.Pass {
		line += " | " + inert.Line(c.Evidence, maxEvidence)
	}
	return line
}

func commitLines(l *checkpoint.Ledger) (lines []string) {
	for _, c := range l.Commits {
		lines = append(lines, c.ID.String()+" "+inert.Line(c.Hash+" "+c.Subject, 100))
	}
	return lines
}

// recentMessages is how long a failed command or write stays worth a warning.
const recentMessages = 40

func riskLines(s *checkpoint.State) (lines []string) {
	l := &s.Ledger
	for _, f := range l.Failures {
		if s.Last-f.ID > recentMessages {
			continue
		}
		line := fmt.Sprintf("%v failed: %s", f.ID, inert.Line(f.Command, maxCommand))
		if f.Count > 1 {
			line += fmt.Sprintf(" (%d times)", f.Count)
		}
		if f.Evidence != "" {
			line += " | " + inert.Line(f.Evidence, maxCommand)
		}
		lines = append(lines, line)
	}
	for _, r := range l.Risks {
		if s.Last-r.ID <= recentMessages {
			lines = append(lines, fmt.Sprintf("%v %s: %s", r.ID, inert.Line(l.Rel(r.Path), maxCommand), inert.Line(r.Reason, maxCommand)))
		}
	}
	return lines
}
