package checkpoint

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/transcript"
)

// ErrDigest says that stored declared state is not what was written.
var ErrDigest = errors.New("checkpoint: the declared state does not match its digest")

// Declared is the state that an agent or its host wrote down on purpose. It is
// not folded from messages, so no prose can change it; only [Declared.Apply]
// does. As JSON it carries a digest, which decoding verifies.
type Declared struct {
	// Revision counts the updates so far. The next one must name it as its base.
	Revision int `json:"revision,omitempty"`

	Objective string    `json:"objective,omitempty"`
	Pins      []Pin     `json:"pins,omitempty"`
	Tasks     []Task    `json:"tasks,omitempty"` // those that are open
	Decisions []Finding `json:"decisions,omitempty"`
	Rejected  []Finding `json:"rejected,omitempty"` // hypotheses

	// Done holds the ids of the tasks that were finished last.
	Done []string `json:"done,omitempty"`

	// Serial counts the ids given to pins and findings, so that none is reused.
	Serial int `json:"serial,omitempty"`
}

// A Pin is the user's own words, in whole sentences.
type Pin struct {
	ID     string        `json:"id"`
	Text   string        `json:"text"`
	Source transcript.ID `json:"source"`
}

// A Finding is a decision or a rejected hypothesis, with its reason.
type Finding struct {
	ID   string `json:"id,omitempty"` // given by [Declared.Apply]
	Text string `json:"text"`
	Why  string `json:"why,omitempty"`
}

// A Task is work that is still to do.
type Task struct {
	ID   string `json:"id"`
	Text string `json:"text"`

	After     []string `json:"after,omitempty"`      // open tasks that come first
	NeedsPass []string `json:"needs_pass,omitempty"` // checks that must have a fresh pass
	NeedsRead []string `json:"needs_read,omitempty"` // files that must have been read since their last change
	Blocker   string   `json:"blocker,omitempty"`
}

// Readiness says whether a task can go ahead.
type Readiness string

// The kinds of readiness.
const (
	Ready   Readiness = "ready"
	Waiting Readiness = "waiting" // for another task, or for evidence
	Blocked Readiness = "blocked" // by its Blocker, or by a check that fails
)

// Readiness judges the task by the evidence in l, which may be nil.
func (t Task) Readiness(l *Ledger) Readiness {
	var verdicts []Verdict
	for _, command := range t.NeedsPass {
		verdicts = append(verdicts, l.standing(command))
	}
	switch {
	case t.Blocker != "" || slices.Contains(verdicts, Fail):
		return Blocked
	case len(t.After) > 0 || slices.Contains(verdicts, Unknown) || slices.ContainsFunc(t.NeedsRead, func(file string) bool { return !l.knows(file) }):
		return Waiting
	}
	return Ready
}

// scopesOf returns what the checks in a command line cover, when run in dir.
func scopesOf(command, dir string) (scopes []shell.Scope) {
	for _, s := range shell.Parse(command) {
		if s.Kind == shell.Verify {
			s.Enter(dir)
			scopes = append(scopes, s.Scope)
		}
	}
	return scopes
}

// standing returns what fresh receipts say of a command: Pass if a check at
// least as wide passed, Fail if one at most as wide failed.
func (l *Ledger) standing(command string) Verdict {
	if l == nil {
		return Unknown
	}
	fresh := func(v Verdict, match func(shell.Scope) bool) bool {
		return slices.ContainsFunc(l.Checks, func(c Check) bool {
			return c.Verdict == v && !c.Stale && len(c.Run.Scopes) == 1 && match(c.Run.Scopes[0])
		})
	}
	scopes, passed := scopesOf(command, l.Dir), 0
	for _, need := range scopes {
		if fresh(Fail, need.Includes) {
			return Fail
		}
		if fresh(Pass, func(ran shell.Scope) bool { return ran.Includes(need) }) {
			passed++
		}
	}
	if passed == 0 || passed < len(scopes) {
		return Unknown
	}
	return Pass
}

// knows reports whether a file was read after its last change.
func (l *Ledger) knows(file string) bool {
	if l == nil {
		return false
	}
	file = change.Join(l.Dir, file)
	i := slices.IndexFunc(l.Reads, func(r Read) bool { return r.Path == file })
	return i >= 0 && !slices.ContainsFunc(l.Files, func(f File) bool { return f.Path == file && f.Tick > l.Reads[i].Tick })
}

// Lines renders the state for a summary, with each task's readiness judged
// against l. It returns nothing for the zero value. No ledger makes the lines
// longer than nil does.
func (d Declared) Lines(l *Ledger) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, "- "+fmt.Sprintf(format, args...)) }
	if d.Objective != "" {
		add("Objective: %s", d.Objective)
	}
	for _, p := range d.Pins {
		add(`Pin %s, the user in %v: "%s"`, p.ID, p.Source, p.Text)
	}
	for _, t := range d.Tasks {
		add("Task %s", t.describe(l))
	}
	if len(d.Done) > 0 {
		add("Done: %s", strings.Join(d.Done[max(0, len(d.Done)-shownDone):], ", "))
	}
	for _, f := range d.Decisions {
		add("Decided %s", f.describe())
	}
	for _, f := range d.Rejected {
		add("Ruled out %s", f.describe())
	}
	if d.Revision > 0 {
		add("To change these, call save_distill_handoff with base %d.", d.Revision)
	}
	return lines
}

func (t Task) describe(l *Ledger) string {
	parts := []string{fmt.Sprintf("%s (%s): %s", t.ID, t.Readiness(l), t.Text)}
	if t.Blocker != "" {
		parts = append(parts, "blocker: "+t.Blocker)
	}
	if len(t.After) > 0 {
		parts = append(parts, "after "+strings.Join(t.After, ", "))
	}
	for _, command := range t.NeedsPass {
		state := "no fresh pass"
		switch l.standing(command) {
		case Pass:
			state = "passes"
		case Fail:
			state = "fails"
		case Unknown:
		}
		parts = append(parts, fmt.Sprintf("needs `%s` (%s)", command, state))
	}
	for _, file := range t.NeedsRead {
		if !l.knows(file) {
			parts = append(parts, "first read "+file)
		}
	}
	return strings.Join(parts, " | ")
}

func (f Finding) describe() string {
	if f.Why == "" {
		return f.ID + ": " + f.Text
	}
	return f.ID + ": " + f.Text + " | why: " + f.Why
}

// undigested is Declared without its methods.
type undigested Declared

type digested struct {
	undigested
	Digest string `json:"digest,omitempty"`
}

// digest returns the SHA-256 of the state, or "" for the zero value.
func (d Declared) digest() string {
	encoded, _ := json.Marshal(undigested(d)) // strings and numbers always encode
	if string(encoded) == "{}" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// MarshalJSON encodes the state with its digest.
func (d Declared) MarshalJSON() ([]byte, error) {
	return json.Marshal(digested{undigested(d), d.digest()})
}

// UnmarshalJSON decodes the state, and fails with [ErrDigest] if it was altered.
func (d *Declared) UnmarshalJSON(data []byte) error {
	var stored digested
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if Declared(stored.undigested).digest() != stored.Digest {
		return ErrDigest
	}
	*d = Declared(stored.undigested)
	return nil
}
