package checkpoint

import (
	"cmp"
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
	Tick   int           `json:"tick,omitempty"` // the count of changes that it saw
}

// hearChecks judges checks by their output.
func (t *trial) hearChecks() {
	var checks, tests, statics []int
	for i := range t.steps {
		s, f := &t.steps[i], &t.fates[i]
		if s.Kind != shell.Verify || f.ran == no || s.Sight == shell.Hidden {
			continue
		}
		if checks = append(checks, i); s.Scope.Aim != shell.Static {
			tests = append(tests, i)
		} else {
			statics = append(statics, i)
		}
	}
	if len(checks) == 0 {
		return
	}
	found := &t.findings
	testsPassed := cmp.Or(found[report.TestsPassed], found[report.PartPassed])
	if len(tests) == 1 {
		t.fates[tests[0]].evidence = testsPassed
	}
	if len(statics) == 1 || len(checks) == 1 {
		f := &t.fates[append(statics, checks...)[0]]
		f.evidence = cmp.Or(f.evidence, found[report.Clean])
	}
	if t.quoted && t.State != report.Failed {
		return
	}
	// Passing tests may log errors, so those count only where no tests passed.
	switch {
	case found[report.CaseFailed] != "" || found[report.TestsFailed] != "":
		t.convict(orNilElse(tests, checks), found[report.TestsFailed] != "" && testsPassed == "")
	case found[report.Broken] != "" || found[report.Diagnosed] != "" && testsPassed == "":
		t.convict(checks, false)
	case found[report.Diagnosed] != "":
		t.convict(statics, false)
	case found[report.Raised] != "" && found.Pass() == "" && t.State != report.Running && t.State != report.Unsure:
		t.convict(checks, false)
	case t.State != report.Running && t.State != report.Stopped && !t.quoted:
		t.acquit(checks)
	}
}

func orNilElse(list, other []int) []int {
	if len(list) == 0 {
		return other
	}
	return list
}

// convict puts the trouble in the output down to one or more of the checks. If
// the output is plain enough, it overrules a status of 0, which scripts swallow.
func (t *trial) convict(checks []int, overrule bool) {
	open := slices.DeleteFunc(slices.Clone(checks), func(i int) bool { return t.fates[i].ok == yes })
	if len(open) == 0 && overrule && len(checks) == 1 {
		open = checks
	}
	if slices.ContainsFunc(open, func(i int) bool { return t.fates[i].ok == no }) {
		return
	}
	for _, i := range open {
		if t.fates[i].suspect = len(open) > 1; len(open) == 1 {
			t.fates[i].ok = no
		}
	}
}

// acquit passes the checks whose success the output shows.
func (t *trial) acquit(checks []int) {
	for _, i := range checks {
		s, f := &t.steps[i], &t.fates[i]
		if f.ok != unsure || t.State == report.Failed && s.Final && t.onlyFinal(i) {
			continue
		}
		ended := t.State == report.OK || t.State == report.Ended
		seesEnd := s.Sight == shell.Whole || s.Sight == shell.End || s.Sight == shell.Start && strings.Count(t.Output, "\n")+1 < s.Lines
		switch {
		case f.evidence == "":
			if s.Scope.Quiet && ended && seesEnd && t.Output == "" && !s.Muted && !s.Maybe && (s.Guard == 0 || steady(&t.steps[s.Guard-1])) {
				f.ok, f.evidence = yes, "no output"
			}
		case s.Scope.Aim == shell.Tests && f.evidence == t.findings[report.Clean]: // it has only been built
		case f.evidence == t.findings[report.TestsPassed] && !s.Scope.Task,
			seesEnd && (!s.Scope.Task || len(checks) > 1 || report.EndsWith(t.Output, f.evidence)):
			f.ok = yes
		}
	}
}

// onlyFinal reports whether no other step can have made the command line fail.
func (t *trial) onlyFinal(i int) bool {
	for j := range t.steps {
		if j != i && t.steps[j].Final && !steady(&t.steps[j]) && t.fates[j].ok != yes {
			return false
		}
	}
	return true
}

// receipt returns what the trial shows of a check. It is not conclusive if the
// check has not run to its end.
func (t *trial) receipt(i int) (c Check, conclusive bool) {
	s, f := &t.steps[i], &t.fates[i]
	c = Check{Command: s.Text, Dir: s.Dir, Verdict: Unknown, Run: run{Scopes: []shell.Scope{s.Scope}}}
	cause, _ := t.findings.Trouble()
	switch {
	case (f.ok != yes && t.Code == 127 || f.ok == unsure) && report.NotInstalled(t.Output):
		c.Evidence = t.lastWords()
		return c, false
	case f.ok == no && s.Sight == shell.Hidden:
		c.Verdict, c.Evidence = Fail, "output not shown"
	case f.ok == no:
		c.Verdict, c.Evidence = Fail, t.lastWords()
	case f.ok != no && s.Scope.Aim == shell.Tests && f.evidence == "" && t.findings[report.NoTests] != "":
		c.Evidence = "no tests ran"
		return c, false
	case f.ok == yes:
		c.Verdict, c.Evidence = Pass, keepLine(strings.Trim(f.evidence, "= "), evidenceRunes)
	case f.suspect && (cause != "" && !t.quoted || t.onlyChecksSuspected()):
		var commands []string
		c.Run.Scopes = nil
		for j := range t.steps {
			if o := &t.steps[j]; t.fates[j].suspect && o.Kind == shell.Verify {
				commands, c.Run.Scopes = append(commands, o.Text), append(c.Run.Scopes, o.Scope)
			}
		}
		c.Command, c.Verdict, c.Evidence = keepLine(strings.Join(commands, " && "), commandRunes), Fail, t.lastWords()
	case t.State == report.Running:
		c.Evidence = "still running"
		return c, false
	case t.State == report.Stopped:
		c.Evidence = "stopped before it finished"
		return c, false
	case f.ran != yes:
		c.Evidence = "may not have run"
		return c, false
	case s.Sight == shell.Hidden:
		c.Evidence = "neither exit status nor output shown"
		return c, false
	case cause != "":
		c.Evidence = "exit status not shown"
	default:
		c.Evidence = "exit status not shown; no error in the output"
	}
	return c, true
}

func (t *trial) onlyChecksSuspected() bool {
	for i, f := range t.fates {
		if f.suspect && t.steps[i].Kind != shell.Verify {
			return false
		}
	}
	return true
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
		l.supersede(&t.steps[i].Scope, t)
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
func (l *Ledger) supersede(pass *shell.Scope, t *trial) {
	covered := func(old shell.Scope) bool {
		switch {
		case !pass.Covers(old):
			return false
		case old.Tool == pass.Tool: // a script of one name may differ from folder to folder
			return !pass.Task || slices.Equal(old.Targets, pass.Targets) || pass.Aim == shell.Tests && !strings.Contains(pass.Tool, " ") ||
				strings.Contains(t.Output, path.Base(old.Targets[0]))
		}
		return pass.Task && !old.Task && (strings.Contains(t.Output, old.Tool) || report.Author(t.findings[report.PartPassed]) == old.Tool) ||
			pass.Tool == "go test" && old.Tool == "go build"
	}
	l.dropScopes(covered)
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
	doubtful := false
	for i, f := range t.fates {
		s := &t.steps[i]
		switch {
		case s.Text == "" || s.Kind == shell.Verify || len(s.Ops) > 0 && s.Kind == shell.Edit:
			doubtful = doubtful || f.suspect
		case f.ok == yes || f.ran == yes && f.ok == unsure && t.State == report.OK && t.Output != "" && t.calm():
			l.Failures = orNil(slices.DeleteFunc(l.Failures, func(old Failure) bool { return old.Program == program(s) }))
		case f.ran != no && (f.ok == no || f.suspect):
			failed = append(failed, s)
		}
	}
	if len(failed) == 0 || doubtful && t.calm() || t.onlyChecksSuspected() && slices.ContainsFunc(t.fates, func(f fate) bool { return f.suspect }) {
		return
	}
	commands := make([]string, len(failed))
	for i, s := range failed {
		commands[i] = s.Text
	}
	f := Failure{
		Command: keepLine(strings.Join(commands, " && "), commandRunes), Evidence: t.lastWords(),
		ID: id, Count: 1, Program: program(failed[len(failed)-1]),
	}
	if i := slices.IndexFunc(l.Failures, func(old Failure) bool { return old.Program == f.Program }); i >= 0 {
		f.Count += l.Failures[i].Count
		l.Failures = slices.Delete(l.Failures, i, i+1)
	}
	l.Failures = newest(append(l.Failures, f), ledgerFailures, nil)
}

func (t *trial) calm() bool {
	cause, _ := t.findings.Trouble()
	return cause == ""
}

func program(s *shell.Step) string {
	return strings.TrimSpace(strings.TrimRight(s.Name, "0123456789.") + " " + s.Verb)
}
