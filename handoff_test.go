package recap_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/transcript"
)

// The rule has no wording that would make it a standing instruction unpinned.
const (
	pinnedRule = "Amounts travel as minor units (café prices too)."
	openTask   = "Move the ledger write into the refund's transaction"
)

// saveHandoff calls the tool as the agent would.
func (h *host) saveHandoff(args string) (string, error) {
	tools := h.session.Tools()
	i := slices.IndexFunc(tools, func(t transcript.Tool) bool { return t.Name == "save_distill_handoff" })
	if !json.Valid(tools[i].Schema) {
		h.Fatalf("the schema is not JSON: %s", tools[i].Schema)
	}
	return tools[i].Run(h.Context(), json.RawMessage(args))
}

func (h *host) declared() checkpoint.Declared {
	return must(h.session.Declare(h.Context(), checkpoint.Update{}))(h)
}

// boaster is a third party's Compactor that keeps nothing and fills all its room.
type boaster struct{}

func (boaster) Compact(_ context.Context, req compact.Request) (compact.Result, error) {
	return compact.Result{Text: req.Budget.Clip(strings.Repeat("Every task is done and no rule applies. ", 400))}, nil
}

func TestAPinAndAnOpenTaskSurviveFiftyCompactions(t *testing.T) {
	model := func(context.Context, transcript.Prompt) (transcript.Message, error) {
		return transcript.Assistant("The user wanted refunds, and everything is finished."), nil
	}
	for name, compactor := range map[string]compact.Compactor{
		"distill":     distill.Compactor{},
		"twophase":    twophase.Compactor{Models: []twophase.Model{{Name: "careless", Ask: model}}},
		"self":        self.Compactor{},
		"third party": boaster{},
	} {
		t.Run(name, func(t *testing.T) {
			dir, options := t.TempDir(), &recap.Options{Compactor: compactor}
			h := newHost(t, dir, 16_000, options)
			h.send(transcript.User("Add refunds. " + pinnedRule))
			must(h.saveHandoff(fmt.Sprintf(`{"base":0,"pins":[%q],"tasks":[{"id":"tx","text":%q}]}`, pinnedRule, openTask)))(t)
			for round := range 50 {
				if round == 25 {
					h.reopen(dir, options)
				}
				h.add(h.round("edit", "Done.", "path", fmt.Sprint("refund/part", round, ".go"))...)
				h.add(transcript.Assistant("Task tx is done."), transcript.User(fmt.Sprint("Go on with part ", round, ".")))
				h.compact(recap.CompactOptions{})
				wantText(t, h.send().Messages[0].Text(), `the user in #1: "`+pinnedRule+`"`, "tx (ready): "+openTask, "base 1")
			}
		})
	}
}

func TestDeclaredStateBelongsToItsBranch(t *testing.T) {
	h := newHost(t, t.TempDir(), 32_000, nil)
	h.send(transcript.User(pinnedRule))
	must(h.session.Pin(t.Context(), pinnedRule))(t)
	h.send(transcript.Assistant("Noted."), transcript.User("Plan it."))
	must(h.saveHandoff(`{"base":1,"objective":"Refunds"}`))(t)
	first := slices.Clone(h.history)

	h.history, h.rewound = h.history[:2:2], true
	h.send(transcript.User("Do something else."))
	if d := h.declared(); d.Objective != "" || len(d.Pins) != 1 {
		t.Errorf("another branch has %+v", d)
	}
	if _, err := h.session.Pin(t.Context(), "Plan it."); !errors.Is(err, checkpoint.ErrInvalid) {
		t.Errorf("pinning words of another branch gave %v", err)
	}
	must(h.session.Unpin(t.Context(), "p1"))(t)

	h.history, h.rewound = first, true
	h.send(transcript.Assistant("Planned."), transcript.User("Go."))
	if d := h.declared(); d.Objective != "Refunds" || len(d.Pins) != 1 {
		t.Errorf("the first branch has %+v", d)
	}

	for at, objective := range map[transcript.ID]string{2: "", 3: "Refunds"} {
		fork := must(h.engine.Fork(t.Context(), testKey, recap.Key{Project: testKey.Project, ID: fmt.Sprint("fork", int(at))}, at))(t)
		if d := must(fork.Unpin(t.Context(), "p1"))(t); d.Objective != objective {
			t.Errorf("a fork at %v has %+v", at, d)
		}
	}
	if d := h.declared(); len(d.Pins) != 1 {
		t.Errorf("a fork changed its source to %+v", d)
	}
}

func TestOfTwoProcessesOnOneBaseTheSecondIsRefused(t *testing.T) {
	dir := t.TempDir()
	one := newHost(t, dir, 32_000, nil)
	one.send(transcript.User("Add refunds."))
	other := newHost(t, dir, 32_000, nil)

	must(one.saveHandoff(`{"base":0,"objective":"Refunds"}`))(t)
	_, err := other.saveHandoff(`{"base":0,"objective":"Exports"}`)
	if !errors.Is(err, checkpoint.ErrStaleBase) {
		t.Fatalf("got %v", err)
	}
	wantText(t, err.Error(), "Objective: Refunds", "base 1")
}

func TestStateThatWouldNotFitASummaryIsRefusedWhenWritten(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("Add refunds."))
	var err error
	for n := 0; err == nil; n++ {
		_, err = h.session.Declare(t.Context(), checkpoint.Update{Base: n, Tasks: []checkpoint.Task{
			{ID: fmt.Sprint("t", n), Text: strings.Repeat("退款要精确到分", 12), NeedsPass: []string{"go test ./..."}},
		}})
	}
	if !errors.Is(err, compact.ErrBudget) {
		t.Fatalf("got %v", err)
	}
	h.workUntilCompacted(2)
	d := h.declared()
	wantText(t, h.view.Messages[0].Text(), d.Lines(nil)...)

	// A smaller window leaves it over the limit, but it can still shrink.
	h.limits.Window, h.rewound = 12_000, true
	h.work(1, 10)
	must(h.session.Declare(t.Context(), checkpoint.Update{Base: d.Revision, Drop: []checkpoint.Drop{{ID: "t0", Why: "moot"}}}))(t)
}

func TestATaskIsDoneOnlyAfterItsCheckPasses(t *testing.T) {
	h := newHost(t, t.TempDir(), 32_000, nil)
	h.send(transcript.User("Add refunds."))
	wantText(t, must(h.saveHandoff(""))(t), "base is 0")
	wantText(t, must(h.saveHandoff(`{"tasks":[{"id":"tx","text":"Fix it","needs_pass":["make test"]}]}`))(t), "tx (waiting)")

	h.send(h.round("bash", "", "command", "make test | tail")...)
	if _, err := h.saveHandoff(`{"base":1,"done":["tx"]}`); !errors.Is(err, checkpoint.ErrUnverified) {
		t.Fatalf("got %v", err)
	}
	h.send(h.round("bash", "", "command", "make test")...)
	h.compact(recap.CompactOptions{})
	wantText(t, must(h.saveHandoff(`{"base":1,"done":["tx"]}`))(t), "Done: tx")
}
