package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// Errors from [Declared.Apply].
var (
	ErrStaleBase  = errors.New("the handoff has changed since that base")
	ErrInvalid    = errors.New("invalid handoff")
	ErrUnverified = errors.New("not verified")
)

// Limits on declared state. A summary's budget usually sets a lower one.
const (
	declaredItems = 32   // in each list
	declaredRunes = 2048 // in each text
	declaredID    = 32   // bytes
	shownDone     = 5
)

// An Update adds to declared state and resolves parts of it. What it leaves out
// stays as it is.
type Update struct {
	// Base is the Revision that the update was written for.
	Base int `json:"base"`

	// Objective, if set, replaces the objective.
	Objective string `json:"objective,omitempty"`

	// Pins are exact quotations of the user. Each grows to whole sentences, so
	// that a rule cannot be pinned without its "never".
	Pins []string `json:"pins,omitempty"`

	// Tasks are new tasks, or open ones with a new Blocker or more conditions.
	// An open task's text cannot change, and it cannot lose a condition.
	Tasks []Task `json:"tasks,omitempty"`

	Decisions []Finding `json:"decisions,omitempty"`
	Rejected  []Finding `json:"rejected,omitempty"`

	// Done names finished tasks. The checks that they need must have a fresh pass.
	Done []string `json:"done,omitempty"`

	// Drop names what no longer holds.
	Drop []Drop `json:"drop,omitempty"`
}

// A Drop withdraws a task, a finding or a pin. For a pin, Why must quote what
// the user said later.
type Drop struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// Empty reports whether the update changes nothing.
func (u Update) Empty() bool {
	return u.Objective == "" && len(u.Pins)+len(u.Tasks)+len(u.Decisions)+len(u.Rejected)+len(u.Done)+len(u.Drop) == 0
}

// Apply returns the state after all of an update, or else d and an error that
// is worded for a model. Checks are looked up in l, and quotations in the
// messages of history that a person wrote. Secrets are masked.
func (d Declared) Apply(u Update, l *Ledger, history []transcript.Message) (Declared, error) {
	if u.Empty() {
		return d, nil
	}
	if u.Base != d.Revision {
		return d, fmt.Errorf("%w: base is %d, not %d", ErrStaleBase, d.Revision, u.Base)
	}
	if n := max(len(u.Pins), len(u.Tasks), len(u.Decisions), len(u.Rejected), len(u.Done), len(u.Drop)); n > declaredItems {
		return d, fmt.Errorf("%w: a list has %d entries, over the limit of %d", ErrInvalid, n, declaredItems)
	}
	r := revision{Declared: d, ledger: l, history: history}
	r.Pins, r.Tasks, r.Done = slices.Clone(d.Pins), slices.Clone(d.Tasks), slices.Clone(d.Done)
	r.Decisions, r.Rejected = slices.Clone(d.Decisions), slices.Clone(d.Rejected)
	r.Revision++

	if u.Objective != "" {
		r.Objective = r.line("the objective", u.Objective)
	}
	var dropped []string
	for _, drop := range u.Drop {
		dropped = append(dropped, drop.ID)
		r.drop(drop)
	}
	for _, t := range u.Tasks {
		r.task(t)
	}
	r.order(dropped)
	for _, quote := range u.Pins {
		r.pin(quote)
	}
	r.Decisions, r.Rejected = r.findings("d", r.Decisions, u.Decisions), r.findings("r", r.Rejected, u.Rejected)
	r.finish(u.Done)

	if max(len(r.Pins), len(r.Tasks), len(r.Decisions), len(r.Rejected)) > declaredItems {
		r.refuse("a list would pass the limit of %d entries; finish or drop some", declaredItems)
	}
	if r.err != nil {
		return d, r.err
	}
	r.Pins, r.Tasks, r.Decisions, r.Rejected, r.Done = orNil(r.Pins), orNil(r.Tasks), orNil(r.Decisions), orNil(r.Rejected), orNil(r.Done)
	return r.Declared, nil
}

// Unpin returns the state without a pin. It is for a host that acts for the
// user, and so needs no quotation.
func (d Declared) Unpin(id string) (Declared, error) {
	i := slices.IndexFunc(d.Pins, func(p Pin) bool { return p.ID == id })
	if i < 0 {
		return d, fmt.Errorf("%w: there is no pin %s", ErrInvalid, cite(id))
	}
	d.Pins = orNil(slices.Concat(d.Pins[:i], d.Pins[i+1:]))
	d.Revision++
	return d, nil
}

// A revision is the next state while it is being made.
type revision struct {
	Declared
	ledger  *Ledger
	history []transcript.Message
	err     error // the first reason to refuse it
}

func (r *revision) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
	}
}

// cite makes a caller's text fit for an error message.
func cite(s string) string { return strconv.Quote(keepLine(s, 60)) }

// line returns a required text as one line without secrets.
func (r *revision) line(what, s string) string {
	if n := utf8.RuneCountInString(s); n > declaredRunes {
		r.refuse("%s has %d characters, over the limit of %d", what, n, declaredRunes)
		return ""
	}
	if s = text.Line(redact.String(s), 2*declaredRunes); s == "" {
		r.refuse("%s is blank", what)
	}
	return s
}

func (r *revision) taken(id string) bool {
	finding := func(f Finding) bool { return f.ID == id }
	return r.openTask(id) >= 0 || slices.ContainsFunc(r.Pins, func(p Pin) bool { return p.ID == id }) ||
		slices.ContainsFunc(r.Decisions, finding) || slices.ContainsFunc(r.Rejected, finding)
}

func (r *revision) newID(prefix string) string {
	for {
		r.Serial++
		if id := prefix + strconv.Itoa(r.Serial); !r.taken(id) {
			return id
		}
	}
}

func (r *revision) findings(prefix string, list, more []Finding) []Finding {
	for _, f := range more {
		if f.Text = r.line("a text", f.Text); strings.TrimSpace(f.Why) != "" {
			f.Why = r.line("a reason", f.Why)
		} else {
			f.Why = ""
		}
		if !slices.ContainsFunc(list, func(old Finding) bool { return old.Text == f.Text }) {
			f.ID = r.newID(prefix)
			list = append(list, f)
		}
	}
	return list
}

func (r *revision) drop(drop Drop) {
	if !r.taken(drop.ID) {
		r.refuse("there is nothing open with the id %s", cite(drop.ID))
		return
	}
	r.line("the reason to drop "+drop.ID, drop.Why)
	for _, p := range r.Pins {
		if _, source := r.quote(drop.Why); p.ID == drop.ID && (source <= p.Source || utf8.RuneCountInString(strings.TrimSpace(drop.Why)) < 4) {
			r.refuse("only the user can lift pin %s: why must quote exactly the words, after %v, in which they did", p.ID, p.Source)
		}
	}
	finding := func(f Finding) bool { return f.ID == drop.ID }
	r.Decisions, r.Rejected = slices.DeleteFunc(r.Decisions, finding), slices.DeleteFunc(r.Rejected, finding)
	r.Pins = slices.DeleteFunc(r.Pins, func(p Pin) bool { return p.ID == drop.ID })
	r.Tasks = slices.DeleteFunc(r.Tasks, func(t Task) bool { return t.ID == drop.ID })
}

func (r *revision) pin(quote string) {
	words, source := r.quote(quote)
	switch n := utf8.RuneCountInString(words); {
	case n == 0:
		r.refuse("the user never wrote %s; a pin must be copied exactly from a message of theirs", cite(quote))
	case n > declaredRunes:
		r.refuse("the sentences around %s have %d characters, over the limit of %d", cite(quote), n, declaredRunes)
	case !slices.ContainsFunc(r.Pins, func(p Pin) bool { return strings.Contains(p.Text, words) }):
		r.Pins = append(r.Pins, Pin{r.newID("p"), words, source})
	}
}

// quote finds words in the latest message of a person that has them, and returns
// the sentences that they are part of.
func (r *revision) quote(words string) (string, transcript.ID) {
	if words = strings.TrimSpace(words); words == "" {
		return "", 0
	}
	masked := redact.String(words)
	for _, m := range slices.Backward(r.history) {
		if !m.Human() {
			continue
		}
		said := m.Text()
		if !strings.Contains(said, words) && !strings.Contains(words, redact.Mask) {
			continue
		}
		said = strings.ToValidUTF8(redact.String(said), "\uFFFD")
		if i := strings.Index(said, masked); i >= 0 {
			return strings.Clone(sentencesAround(said, i, i+len(masked))), m.ID
		}
	}
	return "", 0
}

func sentencesAround(s string, from, to int) string {
	boundary := func(i int) bool {
		last, _ := utf8.DecodeLastRuneInString(s[:i])
		return i == 0 || i == len(s) || strings.ContainsRune("\n。！？", last) || s[i] == '\n' ||
			s[i] == ' ' && strings.ContainsRune(".!?", last) && !strings.HasSuffix(s[:i], "e.g.") && !strings.HasSuffix(s[:i], "i.e.")
	}
	for !boundary(from) {
		from--
	}
	for !boundary(to) {
		to++
	}
	return strings.TrimSpace(s[from:to])
}
