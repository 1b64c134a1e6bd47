package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/names"
)

const (
	recentFiles = 40 // are listed before anything is said about any of them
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
		plain[i] = layout.NewPath(l.Rel(f.Path), f.ID)
		var changes []string
		if f.Change != checkpoint.Edited {
			changes = append(changes, string(f.Change))
		}
		if f.From != "" {
			changes = append(changes, formerly(layout.NewPath(l.Rel(f.From), 0), plain[i]))
		}
		plain[i].Change = strings.Join(changes, "; ")
		detailed[i] = plain[i]
		if symbols := slices.DeleteFunc(slices.Clone(f.Symbols), wordy); f.Change != checkpoint.Deleted {
			detailed[i].Remark = inert.Line(strings.Join(symbols[max(0, len(symbols)-maxSymbols):], ", "), maxEvidence)
		}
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

// wordy reports whether a symbol is a test's, or a sentence as those often are.
func wordy(symbol string) bool { return names.IsTest(symbol) || strings.Count(symbol, "_") > 4 }

// formerly says where a file was, without repeating what did not change.
func formerly(was, is layout.Path) string {
	switch {
	case was.Dir == is.Dir:
		return "was " + was.Name
	case was.Name == is.Name && was.Dir != "":
		return "moved from " + was.Dir
	}
	return "was " + was.Dir + was.Name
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
