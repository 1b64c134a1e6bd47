package checkpoint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// The most entries that each list keeps, and the most code points in a text.
const (
	ledgerFiles    = 400 // more than a summary can list
	ledgerReads    = 100
	ledgerChecks   = 24
	ledgerFailures = 8
	ledgerRisks    = 12
	ledgerCommits  = 40
	ledgerCalls    = 64 // that await a result
	ledgerRunning  = 8
	ledgerUnits    = 4 // of one check

	pathRunes     = 400
	commandRunes  = 240
	evidenceRunes = 200
)

// work is what the fold remembers between messages.
type work struct {
	Cwd   string     `json:"cwd,omitempty"`
	Tick  int        `json:"tick,omitempty"` // changes to files so far
	Calls []openCall `json:"calls,omitempty"`
}

// An openCall awaits its result or, if it is running, the end of its command.
type openCall struct {
	CallID string        `json:"call_id,omitempty"`
	ID     transcript.ID `json:"id"`
	Effect Effect        `json:"effect,omitempty"`
	Steps  []shell.Step  `json:"steps,omitempty"`
	Poll   string        `json:"poll,omitempty"`

	// Overtaken says that a later call may have written while this one ran, and
	// Tick is the count of changes before the first such.
	Overtaken bool `json:"overtaken,omitempty"`
	Tick      int  `json:"tick,omitempty"`

	// Handle names a command that may still run, and Cell the script that is
	// waiting on it. Tells says that the script prints the handle if there is one.
	Handle string `json:"handle,omitempty"`
	Cell   string `json:"cell,omitempty"`
	Tells  bool   `json:"tells,omitempty"`

	Seen string `json:"seen,omitempty"` // the telling lines of its output so far
	Done []bool `json:"done,omitempty"` // the steps that are already entered
}

func (c *openCall) running() bool { return c.Handle != "" || c.Cell != "" }

func (c *openCall) writes() bool {
	for i := range c.Steps {
		if c.Steps[i].Writes() {
			return true
		}
	}
	return false
}

// fold adds a message to the ledger, and masks the secrets in all that it keeps. It
// takes the plans of the message's calls from those given, and returns the rest.
func (l *Ledger) fold(m *transcript.Message, plans []plan) []plan {
	if m.Dir != "" {
		l.enter(m.Dir)
	}
	if m.Branch != "" && m.Branch != l.Branch {
		l.Branch = keepExact(m.Branch)
	}
	if m.Role == transcript.RoleEdit {
		return plans // what happened stands, whatever the model is shown of it
	}
	for i := range m.Parts {
		switch p := &m.Parts[i]; {
		case acts(m, p) && p.Kind == transcript.KindCall:
			l.open(m.ID, p.CallID, plans[0])
			plans = plans[1:]
		case p.Kind == transcript.KindResult && m.Role != transcript.RoleAssistant:
			l.answer(m.ID, p)
		case acts(m, p):
			l.open(m.ID, "user", plans[0])
			plans = plans[1:]
			l.settle(len(l.Work.Calls)-1, m.ID, report.Unwrap(p.Text, p.Outcome))
		case p.Kind == transcript.KindText && m.Origin == transcript.OriginInjected:
			if r, ok := report.Notified(p.Text); ok {
				l.resume(openCall{Poll: keepExact(r.Handle)}, m.ID, r)
			}
		}
	}
	return plans
}

func (l *Ledger) enter(dir string) {
	if dir != l.Work.Cwd {
		l.Work.Cwd = keepExact(change.Join("", dir))
		l.Dir = cmp.Or(l.Dir, l.Work.Cwd)
	}
}

// open enters a call. Until its result comes, what it may write is in doubt.
func (l *Ledger) open(id transcript.ID, callID string, p plan) {
	if len(p.steps) == 0 && p.poll == "" && callID != "" {
		return
	}
	c := openCall{CallID: keepID(callID), ID: id, Effect: p.effect, Poll: keepExact(p.poll), Tells: p.tells}
	room := ledgerFiles
	idle := true // it only looks around
	for i := range p.steps {
		s := &p.steps[i]
		if l.Dir == "" && change.IsAbs(s.Dir) && shell.Known(s.Dir) && !l.Scratch(s.Dir) {
			l.Dir = keepExact(s.Dir) // some hosts name no folder, but their commands do
		}
		idle = idle && s.Kind == shell.Look && len(s.Reads) == 0 && !s.Git.Shows
	}
	if !idle {
		c.Steps = p.steps
	}
	for i := range c.Steps {
		s := &c.Steps[i]
		if len(s.Ops) > room {
			s.Kind, s.Ops = shell.Opaque, orNil(s.Ops[:room])
		}
		room -= len(s.Ops)
		s.Reads, s.Text, s.From, s.To = s.Reads[:min(len(s.Reads), ledgerReads/10)], keepLine(s.Text, commandRunes), 0, 0
		if s.Enter(cmp.Or(l.Work.Cwd, l.Dir)); s.Kind != shell.Verify && s.Git == (shell.Git{}) {
			s.Dir = ""
		}
		s.Rewrite(keepExact)
		l.doubt(s, id)
	}
	l.Work.Calls = append(l.Work.Calls, c)
	l.Work.Calls = newest(l.Work.Calls, ledgerCalls, func(c *openCall) bool { return !c.running() })
}

// answer pairs a result with its call: the latest with its id or, if the host
// has no ids, the earliest.
func (l *Ledger) answer(id transcript.ID, result *transcript.Part) {
	at, callID := -1, keepID(result.CallID)
	for i := range l.Work.Calls {
		c := &l.Work.Calls[i]
		if c.CallID == callID && !c.running() && (at < 0 || callID != "" || c.ID > l.Work.Calls[at].ID+1) {
			at = i
		}
	}
	if at < 0 {
		return
	}
	switch c := l.Work.Calls[at]; {
	case c.Poll != "":
		l.close(at)
		// The outcome is the poll's own, which can succeed in reporting a failure.
		if r := report.Unwrap(result.Text, transcript.OutcomeUnknown); r.State != report.Refused {
			l.resume(c, id, r)
		}
	case c.Effect == EffectShell:
		l.settle(at, id, report.Unwrap(result.Text, result.Outcome))
	default:
		l.settle(at, id, report.UnwrapTool(result.Text, result.Outcome))
	}
}

// resume enters what a poll shows of a running command.
func (l *Ledger) resume(poll openCall, id transcript.ID, r report.Result) {
	at := slices.IndexFunc(l.Work.Calls, func(c openCall) bool { return c.Handle == poll.Poll || cell+c.Cell == poll.Poll })
	if at < 0 || poll.Poll == "" || poll.Poll == cell {
		return
	}
	if c := &l.Work.Calls[at]; c.Handle == poll.Poll {
		c.Tells = poll.Tells
	}
	l.settle(at, id, r)
}

func (l *Ledger) close(at int) { l.Work.Calls = orNil(slices.Delete(l.Work.Calls, at, at+1)) }

// settle enters what a result shows of a call's steps, in their order.
func (l *Ledger) settle(at int, id transcript.ID, r report.Result) {
	c := l.Work.Calls[at]
	if r.Dir != "" {
		l.enter(r.Dir)
	}
	if c.Steps == nil {
		l.close(at)
		return
	}
	if r.State == report.Unsure && c.Tells {
		r.State = report.Ended
	}
	if c.writes() {
		l.clearUnanswered(&c)
		for i := range l.Work.Calls[:at] {
			if earlier := &l.Work.Calls[i]; !earlier.Overtaken {
				earlier.Overtaken, earlier.Tick = true, l.Work.Tick
			}
		}
	}
	t := judge(c.Steps, c.Seen, r)
	c.Done = append(make([]bool, 0, len(c.Steps)), c.Done...)[:len(c.Steps)]
	for i := range c.Steps {
		if !c.Done[i] {
			c.Done[i] = l.enterStep(&c, at, t, i, id)
		}
	}
	l.enterFailure(t, id)

	c.Handle, c.Cell = cmp.Or(keepExact(r.Handle), c.Handle), keepExact(r.Cell)
	if !c.running() || r.State != report.Running && r.State != report.Unsure || !slices.Contains(c.Done, false) {
		l.close(at)
		return
	}
	c.Seen = t.digest()
	l.Work.Calls[at] = c
	l.Work.Calls = newest(l.Work.Calls, ledgerRunning, (*openCall).running)
}

// enterStep reports whether more output could add nothing to what it entered.
func (l *Ledger) enterStep(c *openCall, at int, t *trial, i int, id transcript.ID) (done bool) {
	s, f := &c.Steps[i], &t.fates[i]
	if f.ran == no {
		return true
	}
	if f.ok == yes || f.ok == unsure && f.ran == yes && t.State != report.Failed && t.Output != "" {
		for _, file := range s.Reads {
			l.read(file, id)
		}
	}
	if s.Kind == shell.Verify {
		l.enterCheck(c, at, t, i, id)
	}
	if s.Kind == shell.Opaque && (f.ok != unsure || !c.running()) {
		l.staleAll()
	}
	if s.Kind == shell.Opaque && f.ran == yes && f.ok != no {
		l.reformatted(s, id)
	}
	l.enterOps(s, f, t, c.ID)
	if s.Git != (shell.Git{}) {
		l.enterGit(s, f, t, id)
	}
	return f.ok == no || f.ok == yes && (s.Kind != shell.Verify || t.State == report.OK) || s.Kind == shell.Look
}

// newest keeps the last n of the entries that count, and all others.
func newest[T any](list []T, n int, counts func(*T) bool) []T {
	if len(list) <= n {
		return list
	}
	for i := len(list) - 1; i >= 0; i-- {
		if counts == nil || counts(&list[i]) {
			if n--; n < 0 {
				list = slices.Delete(list, i, i+1)
			}
		}
	}
	return list
}

// orNil gives an empty list the form that it has after a round trip through JSON.
func orNil[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

// keepLine makes text fit to be kept as one line of at most n code points.
func keepLine(s string, n int) string {
	if s == "" {
		return ""
	}
	return text.Line(redact.String(text.Head(s, 16*n)), n)
}

// keepExact is like keepLine, but leaves alone a text that needs no change.
func keepExact(s string) string {
	for i, r := range s {
		if i > pathRunes || r < ' ' || r >= 0x7f && (r == utf8.RuneError || unicode.IsControl(r)) {
			return keepLine(s, pathRunes)
		}
	}
	return redact.String(s)
}

func keepID(id string) string { return strings.ToValidUTF8(text.Head(id, 128), "?") }
