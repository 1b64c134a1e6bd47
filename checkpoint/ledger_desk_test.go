package checkpoint_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
)

// A desk is an agent at work in /shop, whose messages are folded as they come.
type desk struct {
	checkpoint.Ledger
	state    checkpoint.State
	tools    checkpoint.Tools
	messages []transcript.Message
}

func newDesk() *desk {
	d, start := new(desk), transcript.User("Add refunds.")
	start.Dir = "/shop"
	return d.add(start)
}

func (d *desk) add(messages ...transcript.Message) *desk {
	for _, m := range messages {
		m.ID = transcript.ID(len(d.messages) + 1)
		d.messages = append(d.messages, m)
		d.state.Fold(d.tools, m)
	}
	d.Ledger = d.state.Ledger
	return d
}

func (d *desk) call(tool, args, result string, outcome transcript.Outcome) *desk {
	id := fmt.Sprint("call", len(d.messages))
	return d.add(transcript.Assistant("", transcript.Call(id, tool, args)), transcript.Result(id, result, outcome))
}

// run runs a command as pi reports it.
func (d *desk) run(command, output string, status int) *desk {
	if status != 0 {
		return d.call("bash", jsonObject("command", command), fmt.Sprintf("%s\n\nCommand exited with code %d", output, status), transcript.OutcomeFailed)
	}
	return d.call("bash", jsonObject("command", command), output, transcript.OutcomeOK)
}

func (d *desk) edit(file string) *desk {
	return d.call("edit", jsonObject("path", file, "oldText", "a", "newText", "b"), "Done.", transcript.OutcomeOK)
}

func (d *desk) read(file string) *desk {
	return d.call("read", jsonObject("path", file), "text", transcript.OutcomeOK)
}

func jsonObject(pairs ...string) string {
	object := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		object[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(object)
	return string(encoded)
}

func listed[T any](list []T, show func(T) string) string {
	var lines []string
	for _, item := range list {
		lines = append(lines, show(item))
	}
	return strings.Join(lines, "; ")
}

func (d *desk) files() string {
	return listed(d.Files, func(f checkpoint.File) string {
		s := string(f.Change) + " " + d.Rel(f.Path)
		if f.From != "" {
			s += " was " + d.Rel(f.From)
		}
		if len(f.Symbols) > 0 {
			s += fmt.Sprint(" ", f.Symbols)
		}
		return s
	})
}

func (d *desk) checks() string {
	return listed(d.Checks, func(c checkpoint.Check) string {
		s := string(c.Verdict) + " " + c.Command
		if c.Stale {
			s += fmt.Sprintf(" (stale %d)", c.Changed)
		}
		return s
	})
}

func (d *desk) risks() string {
	return listed(d.Risks, func(r checkpoint.Risk) string { return d.Rel(r.Path) + ": " + r.Reason })
}

func (d *desk) failures() string {
	return listed(d.Failures, func(f checkpoint.Failure) string { return fmt.Sprintf("%s x%d: %s", f.Command, f.Count, f.Evidence) })
}

func (d *desk) commits() string {
	return listed(d.Commits, func(c checkpoint.Commit) string { return strings.TrimSpace(c.Hash + " " + c.Subject) })
}

func wantListed(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
