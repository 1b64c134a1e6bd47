package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/shell"
)

// closingLines is how near the end of its output a script must report success.
const closingLines = 6

// hearChecks judges checks by their output.
func (t *trial) hearChecks() {
	checks := t.among(nil, func(s *shell.Step, f *fate) bool {
		return s.Kind == shell.Verify && f.ran != no && s.Sight != shell.Hidden
	})
	if len(checks) == 0 || t.quoted && t.State != report.Failed {
		return
	}
	found := &t.findings
	tests := t.among(checks, func(s *shell.Step, _ *fate) bool { return s.Scope.Aim != shell.Static })
	statics := t.among(checks, func(s *shell.Step, _ *fate) bool { return s.Scope.Aim != shell.Tests })
	passed := cmp.Or(found[report.TestsPassed], found[report.PartPassed])
	t.credit(tests, passed)
	if !strings.HasPrefix(found[report.Clean], "Finished `test`") || len(tests) == 0 {
		t.credit(t.among(statics, func(s *shell.Step, f *fate) bool { return !s.Scope.Quiet && f.evidence == "" }), found[report.Clean])
	}
	// Passing tests may log errors, so those count only where no tests passed.
	switch failed := cmp.Or(found[report.CaseFailed], found[report.TestsFailed]); {
	case failed != "" && len(tests) > 0:
		t.convict(tests, failed, found[report.TestsFailed] != "" && (passed == "" || report.EndsWith(t.Output, found[report.TestsFailed], 2)))
	case failed != "" || found[report.Broken] != "" || found[report.Diagnosed] != "" && passed == "":
		if line := cmp.Or(found[report.Diagnosed], found[report.Broken]); !t.crowded() || found.Compiled() {
			t.convict(t.among(nil, heard), line, false)
		}
	case found[report.Raised] != "" && found.Pass() == "":
		if t.State != report.Running && t.State != report.Unsure && !t.crowded() {
			t.convict(t.among(nil, heard), found[report.Raised], false)
		}
	case t.State != report.Running && t.State != report.Stopped && !t.quoted:
		if found[report.Diagnosed] != "" {
			t.convict(t.among(nil, func(s *shell.Step, f *fate) bool { return heard(s, f) && s.Scope.Aim == shell.Static }), found[report.Diagnosed], false)
		}
		t.acquit(checks)
	}
}

// heard reports whether a step is a check whose errors may be in the output.
func heard(s *shell.Step, f *fate) bool {
	return s.Kind == shell.Verify && f.ran != no && (s.Sight != shell.Hidden || !s.Muted)
}

// crowded reports whether a step other than a check may have printed an error.
func (t *trial) crowded() bool {
	return len(t.among(nil, func(s *shell.Step, f *fate) bool {
		return (s.Kind == shell.Opaque || s.Kind == shell.Act) && !s.Steady() && f.ok != yes && f.ran != no
	})) > 0
}

// among returns those of the given steps, or of all, that keep accepts.
func (t *trial) among(steps []int, keep func(*shell.Step, *fate) bool) []int {
	kept := []int{}
	for i := range t.steps {
		if (steps == nil || slices.Contains(steps, i)) && keep(&t.steps[i], &t.fates[i]) {
			kept = append(kept, i)
		}
	}
	return kept
}

// authors narrows checks down to those that can have printed a line.
func (t *trial) authors(checks []int, line string) []int {
	tool := report.Author(line)
	for _, keep := range [...]func(*shell.Step, *fate) bool{
		func(s *shell.Step, _ *fate) bool { return s.Scope.Tool == tool },
		func(s *shell.Step, _ *fate) bool { return s.Scope.Task || tool == "" && s.Name != "git" },
		func(s *shell.Step, _ *fate) bool {
			return !s.Scope.Task || s.Verb != "" && strings.Contains(t.Output, s.Verb)
		},
	} {
		if len(checks) < 2 {
			break
		}
		if kept := t.among(checks, keep); len(kept) > 0 {
			checks = kept
		}
	}
	return checks
}

// credit gives a line of success to the check that printed it, if that is plain.
func (t *trial) credit(checks []int, line string) {
	if checks = t.authors(checks, line); len(checks) == 1 && line != "" {
		t.fates[checks[0]].evidence = line
	}
}

// convict puts a line of trouble down to one or more of the checks. A plain
// enough verdict overrules a status of 0, which scripts can swallow.
func (t *trial) convict(checks []int, line string, overrule bool) {
	if slices.ContainsFunc(checks, func(i int) bool { return t.fates[i].ok == no }) {
		return
	}
	if !overrule || len(checks) > 1 {
		checks = t.among(checks, func(_ *shell.Step, f *fate) bool { return f.ok != yes })
	}
	checks = t.authors(checks, line)

	// A tool that announces its success and has not done so stopped the chain.
	if len(checks) > 1 && t.findings.Pass() == "" {
		if s := &t.steps[checks[0]]; !s.Scope.Quiet && !s.Scope.Task && s.Sight == shell.Whole && t.steps[checks[1]].Guard == checks[0]+1 &&
			(s.Scope.Aim == shell.Tests || s.Name == "cargo") {
			checks = checks[:1]
		}
	}
	for _, i := range checks {
		if t.fates[i].accused = len(checks) > 1; len(checks) == 1 {
			t.fates[i].ok = no
		}
	}
}

// acquit passes the checks whose success the output shows.
func (t *trial) acquit(checks []int) {
	ended := t.State == report.OK || t.State == report.Ended
	for _, i := range checks {
		s, f := &t.steps[i], &t.fates[i]
		others := t.among(nil, func(o *shell.Step, f *fate) bool { return o != s && o.Final && !o.Steady() && f.ok != yes })
		if f.ok != unsure || t.State == report.Failed && s.Final && len(others) == 0 {
			continue
		}
		seesEnd := s.Sight == shell.Whole || s.Sight == shell.End || s.Sight == shell.Start && strings.Count(t.Output, "\n")+3 < s.Lines
		switch {
		case f.evidence == "":
			if s.Scope.Quiet && ended && seesEnd && t.Output == "" && !s.Muted && !s.Maybe && (s.Guard == 0 || t.steps[s.Guard-1].Steady()) {
				f.ok, f.evidence = yes, "no output"
			}
		case s.Scope.Task: // it may have gone on to something that failed in a way of its own
			if seesEnd && report.EndsWith(t.Output, f.evidence, closingLines) {
				f.ok = yes
			}
		case f.evidence == t.findings[report.TestsPassed], seesEnd:
			f.ok = yes
		}
	}
}

// receipt returns what the trial shows of a check. It is not conclusive if the
// check has not run to its end.
func (t *trial) receipt(i int) (c Check, conclusive bool) {
	s, f := &t.steps[i], &t.fates[i]
	c = Check{Command: s.Text, Dir: s.Dir, Verdict: Unknown, Run: run{Scopes: []shell.Scope{s.Scope}}}
	switch {
	case f.ok != yes && report.NotInstalled(t.Output):
		c.Evidence = t.lastWords()
	case f.ok == no && s.Sight == shell.Hidden:
		c.Verdict, c.Evidence = Fail, "output not shown"
	case f.ok == no:
		c.Verdict, c.Evidence, c.Run.Units = Fail, t.lastWords(), t.failedUnits(s)
	case f.accused:
		var commands []string
		c.Run.Scopes = nil
		for _, j := range t.among(nil, func(_ *shell.Step, f *fate) bool { return f.accused }) {
			commands, c.Run.Scopes = append(commands, t.steps[j].Text), append(c.Run.Scopes, t.steps[j].Scope)
		}
		c.Command, c.Verdict, c.Evidence = keepLine(strings.Join(commands, " && "), commandRunes), Fail, t.lastWords()
	case f.ok != yes && t.State == report.Running:
		c.Evidence = "still running"
	case f.ok != yes && t.State == report.Stopped:
		c.Evidence = "stopped before it finished"
	case s.Scope.Aim == shell.Tests && t.findings[report.NoTests] != "" && t.findings[report.PartPassed]+t.findings[report.TestsPassed] == "":
		c.Evidence = "no tests ran"
	case f.ok == yes:
		c.Verdict, c.Evidence = t.passed(s, f)
		return c, true
	case f.ran != yes && !t.calm():
		c.Evidence = keepLine("may not have run; the command printed: "+t.lastWords(), evidenceRunes*3/4)
	case f.ran != yes:
		c.Evidence = "may not have run"
	case s.Sight == shell.Hidden:
		c.Evidence = "neither exit status nor output shown"
	default:
		c.Evidence = t.undecided(s)
		return c, true
	}
	return c, c.Verdict == Fail
}

func (t *trial) passed(s *shell.Step, f *fate) (Verdict, string) {
	if n := strings.Count("\n"+t.Output, "\nok  \t"); n > 1 && report.Author(f.evidence) == "go test" && s.Sight == shell.Whole && !t.resumed {
		return Pass, fmt.Sprintf("%d packages ok", n)
	}
	if f.evidence != "" || !s.Scope.Script || t.Output == "" {
		return Pass, keepLine(report.Tidy(f.evidence), evidenceRunes)
	}
	// Scripts written to try something out often print a failure and exit with 0.
	if !t.calm() {
		return Unknown, keepLine("exit status 0, but it printed: "+t.lastWords(), evidenceRunes)
	}
	return Pass, keepLine("exit status 0; it ends: "+t.lastWords(), evidenceRunes)
}

func (t *trial) undecided(s *shell.Step) string {
	switch {
	case t.calm() && s.Scope.Aim != shell.Static && t.findings[report.TestsPassed] != "":
		return keepLine("exit status not shown; the output has: "+report.Tidy(t.findings[report.TestsPassed]), evidenceRunes*3/4)
	case !t.calm() || t.quoted:
		return "exit status not shown"
	case strings.Contains(t.Output, "File \"") && strings.Contains(t.Output, "\", line "):
		return "exit status not shown; the output has part of a traceback"
	case t.resumed && t.State == report.Unsure:
		return "may still be running; no error so far"
	case s.Scope.Quiet && t.Output != "" && len(t.among(nil, func(o *shell.Step, _ *fate) bool { return !o.Steady() })) == 1:
		return keepLine("exit status not shown; it printed: "+t.lastWords(), evidenceRunes*3/4)
	case s.Sight == shell.Whole:
		return "exit status not shown; no error in the output"
	}
	return "exit status not shown; no error in the part of the output shown"
}

// failedUnits returns the packages that failed, if the output names them all.
func (t *trial) failedUnits(s *shell.Step) []string {
	units := report.Units(t.Output, "FAIL")
	if len(units) > ledgerUnits || s.Sight != shell.Whole && s.Sight != shell.End || t.resumed {
		return nil
	}
	for i, unit := range units {
		units[i] = keepExact(unit)
	}
	return units
}

// calm reports whether the output tells of no trouble.
func (t *trial) calm() bool {
	cause, _ := t.findings.Trouble()
	return cause == ""
}
