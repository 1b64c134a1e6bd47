package checkpoint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/internal/text"
)

type answer int8

const (
	unsure answer = iota
	yes
	no
)

// A fate is what became of a step.
type fate struct {
	ran, ok   answer
	evidence  string
	complaint string // its own error message
	commit    Commit

	// At least one of the suspects failed, and at least one of the accused, who
	// are all checks.
	suspect, accused bool
}

// A trial weighs one result against the steps that share it. The exit status
// speaks only for the steps that decide it, and a line of output only for the
// steps that can have printed it.
type trial struct {
	report.Result
	steps    []shell.Step
	fates    []fate
	findings report.Findings
	quoted   bool // some of the output is text from elsewhere
	resumed  bool // its start is a digest of earlier polls
}

func judge(steps []shell.Step, seen string, r report.Result) *trial {
	r.Output = seen + r.Output
	t := &trial{Result: r, steps: steps, fates: make([]fate, len(steps)), resumed: seen != ""}
	busy := false
	for i := range steps {
		s, f := &steps[i], &t.fates[i]
		busy = busy || s.Kind != shell.Look && s.Kind != shell.Edit && s.Name != ""
		t.quoted = t.quoted || s.Quotes
		switch {
		case r.State == report.Refused:
			f.ok = no
		case r.State == report.OK && s.Final:
			f.ok = yes
		default:
			f.ok = t.marked(s)
		}
	}
	if r.State == report.Refused {
		for i := range t.fates {
			if len(steps) > 1 || steps[i].Text != "" {
				t.fates[i].ran = no
			}
		}
		return t
	}
	if busy {
		// What succeeded outright needs no reading, unless it is a check.
		if slices.ContainsFunc(steps, func(s shell.Step) bool { return s.Kind == shell.Verify || !s.Final }) || r.State != report.OK {
			t.findings = report.Scan(r.Output)
		}
		t.hearCommits()
		t.hearStatus()
	}
	t.hearComplaints()
	t.propagate()
	t.hearChecks()
	t.propagate()
	if r.State == report.Failed {
		t.blame()
	}
	t.presume()
	return t
}

// marked reads what the command line itself printed about a step's status.
func (t *trial) marked(s *shell.Step) (a answer) {
	if s.Status == "" && s.Cheer == "" {
		return unsure
	}
	label, labelled := strings.CutSuffix(s.Status, "$")
	hits := 0
	for line := range strings.Lines(t.Output) {
		line = strings.TrimSpace(line)
		if rest, ok := strings.CutPrefix(line, label); labelled && ok && rest != "" && '0' <= rest[0] && rest[0] <= '9' &&
			(label != "" || strings.Trim(rest, "0123456789") == "") {
			if hits, a = hits+1, no; rest[0] == '0' {
				a = yes
			}
		} else if line == s.Cheer && line != "" {
			hits, a = hits+1, yes
		}
	}
	twins := 0
	for i := range t.steps {
		if o := &t.steps[i]; s.Cheer != "" && o.Cheer == s.Cheer || s.Status != "" && o.Status == s.Status {
			twins++
		}
	}
	if hits != 1 || twins != 1 {
		return unsure
	}
	return a
}

// hearComplaints finds the error messages of the steps that are silent otherwise.
func (t *trial) hearComplaints() {
	var open []int
	for i := range t.steps {
		if s := &t.steps[i]; t.fates[i].ok != yes && (s.Kind == shell.Edit || len(s.Ops) > 0 || s.Name == "cd" || len(s.Reads) > 0) {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return
	}
	heard := 0
	for line := range strings.Lines(t.Output) {
		speaker := report.Complainer(line)
		if speaker == "" {
			continue
		}
		if heard++; heard > shell.MaxSteps {
			return
		}
		line = strings.TrimSpace(text.Head(line, 4*pathRunes))
		for _, i := range open {
			s, f := &t.steps[i], &t.fates[i]
			names := slices.ContainsFunc(s.Ops, func(op change.Op) bool { return mentions(line, op) }) ||
				slices.ContainsFunc(s.Reads, func(file string) bool { return strings.Contains(line, path.Base(file)) })
			alone := !slices.ContainsFunc(open, func(j int) bool { return j != i && t.steps[j].Name == s.Name })
			if speaker == s.Name && (names || alone && (s.Name != "git" || s.Verb == "apply") || s.Name == "cd") || speaker == "sh" && names {
				f.ok, f.complaint = no, strings.TrimSpace(f.complaint+"\n"+line)
			}
		}
	}
}

func mentions(line string, op change.Op) bool {
	return strings.Contains(line, path.Base(op.Path)) || op.From != "" && strings.Contains(line, path.Base(op.From))
}

// propagate follows the guards: a step that ran shows that its guard succeeded,
// and one whose guard failed did not run.
func (t *trial) propagate() {
	for i, f := range slices.Backward(t.fates) {
		if guard := t.steps[i].Guard; f.ok != unsure || f.ran == yes {
			if f.ran == unsure {
				t.fates[i].ran = yes
			}
			if guard > 0 && f.ran != no && t.fates[guard-1].ok == unsure {
				t.fates[guard-1].ok = yes
			}
		}
	}
	for i := range t.fates {
		if guard := t.steps[i].Guard; guard > 0 && t.fates[i].ran == unsure {
			if g := t.fates[guard-1]; g.ok == no || g.ran == no {
				t.fates[i].ran = no
			}
		}
	}
}

// blame finds the step that made the command line fail.
func (t *trial) blame() {
	var suspects []int
	last := -1
	for i, f := range t.fates {
		switch s := &t.steps[i]; {
		case !s.Final || f.ok == yes || f.ran == no:
		case f.ok == no, f.accused, s.Maybe && f.ran != yes: // what it depends on may have failed instead
			return
		case s.Steady() && !s.Muted:
			last = i
		default:
			suspects = append(suspects, i)
		}
	}
	if len(suspects) == 0 && last >= 0 {
		suspects = []int{last}
	}
	if len(suspects) == 1 {
		t.fates[suspects[0]].ok = no
		t.propagate()
		return
	}
	checks := t.among(suspects, func(s *shell.Step, _ *fate) bool { return s.Kind == shell.Verify })
	accuse := len(checks) == len(suspects) && !slices.ContainsFunc(t.fates, func(f fate) bool { return f.accused })
	for _, i := range suspects {
		t.fates[i].suspect, t.fates[i].accused = true, accuse
	}
}

// presume settles, in order, the steps that left no trace.
func (t *trial) presume() {
	reached := true // no step before it can still be running
	lost := false   // a cd failed, so its paths may be wrong
	for i := range t.fates {
		s, f := &t.steps[i], &t.fates[i]
		if f.ran == unsure && reached && !s.Maybe && t.allowed(s) {
			f.ran = yes
		}
		slow := !s.Steady() && s.Kind != shell.Look
		if (t.State == report.Running || t.State == report.Stopped) && f.ok == unsure && (slow || len(t.steps) == 1) {
			reached = false
		}
		if f.ran == yes && f.ok == unsure && reached && s.Steady() {
			f.ok = yes
		}
		if lost = lost || s.Name == "cd" && f.ok == no; lost && len(s.Ops) > 0 && f.ran != no {
			f.ran, f.ok = unsure, unsure
		}
	}
}

// allowed reports whether a step's guard has surely, or all but surely, succeeded.
func (t *trial) allowed(s *shell.Step) bool {
	if s.Guard == 0 {
		return true
	}
	guard, f := &t.steps[s.Guard-1], t.fates[s.Guard-1]
	if f.ok != unsure || f.ran != yes || t.State == report.Failed || !t.calm() {
		return f.ok == yes
	}
	// Most programs say so when they fail. A condition does not, but under a
	// pattern it only picks among the files.
	return guard.Kind != shell.Look && !guard.Muted && guard.Sight == shell.Whole && !t.quoted ||
		len(s.Ops) > 0 && change.IsGlob(s.Ops[0].Path)
}

// lastWords returns the line that best says why something failed.
func (t *trial) lastWords() string {
	if cause, tally := t.findings.Trouble(); tally != "" {
		return keepLine(cause, evidenceRunes*2/3) + " | " + keepLine(tally, evidenceRunes/3-3)
	} else if cause != "" {
		return keepLine(cause, evidenceRunes)
	}
	tail := strings.TrimSpace(redact.String(text.Tail(t.Output, 32*evidenceRunes)))
	for strings.Contains(tail, "\n") && report.IsAside(tail[strings.LastIndexByte(tail, '\n')+1:]) {
		tail = strings.TrimSpace(tail[:strings.LastIndexByte(tail, '\n')])
	}
	return cmp.Or(keepLine(report.Plain(tail[strings.LastIndexByte(tail, '\n')+1:]), evidenceRunes), "no output")
}

// digest returns the lines of the output that a later judgement would need.
func (t *trial) digest() string {
	if t.Output == "" {
		return ""
	}
	var b strings.Builder
	for _, line := range t.findings {
		if line != "" {
			b.WriteString(keepExact(line) + "\n")
		}
	}
	after := 1 // lines that stand for the rest, and keep an early success from the end
	if !report.EndsWith(t.Output, t.findings.Pass(), closingLines) {
		after = closingLines
	}
	b.WriteString(strings.Repeat(text.Ellipsis+"\n", after))
	return b.String()
}
