package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/transcript"
)

// A run is what the fold remembers of a check.
type run struct {
	// Scopes has several entries if checks ran together and nothing shows which
	// of them failed.
	Scopes []shell.Scope `json:"scopes"`
	Tick   int           `json:"tick,omitempty"`  // the count of changes that it saw
	Units  []string      `json:"units,omitempty"` // the packages that failed
}

// enterCheck replaces the receipts that a new one supersedes.
func (l *Ledger) enterCheck(call *openCall, at int, t *trial, i int, id transcript.ID) {
	c, conclusive := t.receipt(i)
	c.ID, c.Run.Tick = id, l.Work.Tick
	if !t.steps[i].Scope.Equal(c.Run.Scopes[0]) {
		return // entered with the first of those that failed together
	}
	if call.Overtaken {
		c.Run.Tick, c.Stale = call.Tick, true
	}
	for _, f := range l.Files {
		if f.Tick > c.Run.Tick && l.bearsOn(&c, f.Path) {
			c.Changed++
		}
	}
	c.Stale = c.Stale || slices.ContainsFunc(l.Work.Calls[at+1:], func(later openCall) bool { return later.writes() })

	if same := slices.IndexFunc(l.Checks, func(old Check) bool { return slices.EqualFunc(old.Run.Scopes, c.Run.Scopes, shell.Scope.Equal) }); same >= 0 {
		old := l.Checks[same]
		if !conclusive && old.Verdict == Fail {
			return
		}
		if c.Verdict != Pass {
			c.Count, c.LastFail = old.Count, old.LastFail
		}
		l.Checks = slices.Delete(l.Checks, same, same+1)
	}
	switch {
	case c.Verdict == Pass:
		l.supersede(t.steps[i].Scope, t, id)
	case c.Verdict == Fail:
		c.Count, c.LastFail = c.Count+1, id
	case c.Count > 0:
		c.Evidence += fmt.Sprintf("; it failed in %v", c.LastFail)
	}
	l.Checks = append(l.Checks, c)
	if len(l.Checks) > ledgerChecks {
		oldest := max(0, slices.IndexFunc(l.Checks[:ledgerChecks], func(c Check) bool { return c.Count == 0 }))
		l.Checks = slices.Delete(l.Checks, oldest, oldest+1)
	}
}

// supersede drops the receipts of all that a passing check takes in.
func (l *Ledger) supersede(pass shell.Scope, t *trial, id transcript.ID) {
	l.dropScopes(func(old shell.Scope) bool {
		switch {
		case pass.Includes(old):
			return true
		case !pass.Covers(old):
			return false
		case old.Tool == pass.Tool: // the same script at the root of a workspace
			return strings.Contains(t.Output, path.Base(old.Dir))
		case pass.Task: // whose output may show what it ran
			return !old.Task && (strings.Contains(t.Output, old.Tool) || report.Author(t.findings[report.PartPassed]) == old.Tool)
		}
		return pass.Tool == "go test" && old.Tool == "go build"
	})

	// A narrower run, or another script, may have passed all that failed.
	passed := report.Units(t.Output, "ok  ")
	for i := range l.Checks {
		c := &l.Checks[i]
		if old := c.Run.Scopes[0]; len(c.Run.Units) > 0 && len(pass.Filters) == 0 && (pass.Task || !old.Task && len(old.Modes) == 0) &&
			!slices.ContainsFunc(c.Run.Units, func(unit string) bool { return !slices.Contains(passed, unit) }) {
			c.Verdict, c.Evidence = Unknown, fmt.Sprintf("it failed, but what failed passed in %v", id)
			c.Count, c.LastFail, c.Run.Units = 0, 0, nil
		}
	}
}

// reformatted reopens a failed check of layout once its tool has run in order to write.
func (l *Ledger) reformatted(s *shell.Step, id transcript.ID) {
	for i := range l.Checks {
		c := &l.Checks[i]
		if scope := c.Run.Scopes[0]; c.Verdict == Fail && len(c.Run.Scopes) == 1 && scope.Layout && (scope.Tool == s.Name || scope.Tool == program(s)) {
			c.Verdict, c.Evidence = Unknown, fmt.Sprintf("it failed, and the formatter ran in %v", id)
		}
	}
}

// dropScopes removes scopes, and the receipts that have none left.
func (l *Ledger) dropScopes(drop func(shell.Scope) bool) {
	for i := range l.Checks {
		if r := &l.Checks[i].Run; slices.ContainsFunc(r.Scopes, drop) {
			r.Scopes = slices.DeleteFunc(slices.Clone(r.Scopes), drop)
		}
	}
	l.Checks = orNil(slices.DeleteFunc(l.Checks, func(c Check) bool { return len(c.Run.Scopes) == 0 }))
}

func (l *Ledger) staleAll() {
	for i := range l.Checks {
		l.Checks[i].Stale = true
	}
}

// bearsOn reports whether a change to a file can alter a check's verdict.
func (l *Ledger) bearsOn(c *Check, file string) bool {
	return !l.Scratch(file) || change.Within(c.Dir, file) || strings.Contains(c.Command, path.Base(file)) || c.aimsAt(file)
}

// aimsAt reports whether a file is among the check's targets, or shares its stem
// with one, as order.py does with test_order.py.
func (c *Check) aimsAt(file string) bool {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	for _, scope := range c.Run.Scopes {
		for _, target := range scope.Targets {
			if change.Within(strings.TrimSuffix(target, shell.Leaf), file) || len(stem) > 2 && strings.Contains(path.Base(target), stem) {
				return true
			}
		}
	}
	return false
}

// enterFailure notes a command that failed, and forgets those that have since
// succeeded.
func (l *Ledger) enterFailure(t *trial, id transcript.ID) {
	var failed []*shell.Step
	excused := false // a look around may be all that failed
	for i, f := range t.fates {
		switch s := &t.steps[i]; {
		case s.Text == "":
			excused = excused || f.suspect && t.calm()
		case s.Kind == shell.Verify && !f.suspect:
		case f.ok == yes || f.ran == yes && f.ok == unsure && t.State == report.OK && t.Output != "" && t.calm():
			l.Failures = orNil(slices.DeleteFunc(l.Failures, func(old Failure) bool { return old.Program == program(s) }))
		case f.ran != no && (f.ok == no || f.suspect) && (s.Kind != shell.Edit || len(s.Ops) == 0): // a failed edit is a risk
			failed = append(failed, s)
		}
	}
	first := slices.IndexFunc(failed, func(s *shell.Step) bool { return s.Kind != shell.Verify })
	if first < 0 || excused {
		return
	}
	commands := make([]string, len(failed))
	for i, s := range failed {
		commands[i] = s.Text
	}
	f := Failure{
		Command: keepLine(strings.Join(commands, " && "), commandRunes), Evidence: t.lastWords(),
		ID: id, Count: 1, Program: program(failed[first]),
	}
	if i := slices.IndexFunc(l.Failures, func(old Failure) bool { return old.Program == f.Program }); i >= 0 {
		f.Count += l.Failures[i].Count
		l.Failures = slices.Delete(l.Failures, i, i+1)
	}
	l.Failures = newest(append(l.Failures, f), ledgerFailures, nil)
}

func program(s *shell.Step) string {
	return strings.TrimSpace(strings.TrimRight(s.Name, "0123456789.") + " " + s.Verb)
}
