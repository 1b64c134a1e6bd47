package recap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/toolarg"
	"github.com/recap/recap/transcript"
)

// kindDeclared is the mark of the whole declared state after an update.
const kindDeclared = "declared"

const (
	handoffDescription = "Save working state that survives every compaction word for word. " +
		"Send only what is new; the rest stays. With no arguments it shows the state."

	handoffSchema = `{"type":"object","properties":{` +
		`"base":{"type":"integer","description":"as last shown; 0 at first"},` +
		`"objective":{"type":"string"},` +
		`"pins":{"type":"array","items":{"type":"string"},"description":"exact quotes of the user's rules"},` +
		`"tasks":{"type":"array","items":{"type":"object","required":["id","text"],"properties":{` +
		`"id":{"type":"string"},"text":{"type":"string"},"blocker":{"type":"string","description":"resend without it to unblock"},` +
		`"after":{"type":"array","items":{"type":"string"},"description":"task ids"},` +
		`"needs_pass":{"type":"array","items":{"type":"string"},"description":"test or lint commands"},` +
		`"needs_read":{"type":"array","items":{"type":"string"}}}}},` +
		`"decisions":{"type":"array","items":` + findingSchema + `},` +
		`"rejected":{"type":"array","items":` + findingSchema + `,"description":"disproved hypotheses"},` +
		`"done":{"type":"array","items":{"type":"string"},"description":"task ids"},` +
		`"drop":{"type":"array","items":{"type":"object","required":["id","why"],"properties":{` +
		`"id":{"type":"string"},"why":{"type":"string"}}}}}}`

	findingSchema = `{"type":"object","required":["text"],"properties":{"text":{"type":"string"},"why":{"type":"string"}}}`
)

func (e *Engine) openHandoff() (feature, error) {
	return feature{name: "handoff", tools: func(s *Session) []transcript.Tool {
		return []transcript.Tool{toolarg.Tool("save_distill_handoff", handoffDescription, handoffSchema, s.handoff)}
	}}, nil
}

// handoff answers the agent's call with the state as a summary will show it.
func (s *Session) handoff(ctx context.Context, u checkpoint.Update) (string, error) {
	state, err := s.declare(ctx, u)
	if state == nil {
		return "", err
	}
	shown := strings.Join(state.Declared.Lines(&state.Ledger), "\n")
	if shown == "" {
		shown = "Nothing is saved yet; base is 0."
	}
	switch {
	case errors.Is(err, checkpoint.ErrStaleBase), errors.Is(err, compact.ErrBudget):
		return "", fmt.Errorf("nothing was saved: %w. The state is:\n%s", err, shown)
	case err != nil:
		return "", fmt.Errorf("nothing was saved: %w", err)
	}
	return shown, nil
}

// Declare applies an update to the declared state of the current branch, as the
// agent's save_distill_handoff tool does, and returns the state. Every later
// summary of the branch holds it word for word, whatever the Compactor. The
// empty update only returns the state.
//
// An update applies whole or not at all. The error wraps one of those of
// [checkpoint.Declared.Apply], or [compact.ErrBudget] if the state would take
// too much of a summary under the session's latest limits.
func (s *Session) Declare(ctx context.Context, u checkpoint.Update) (checkpoint.Declared, error) {
	return declaredOf(s.declare(ctx, u))
}

// Pin keeps words of the user in every later summary of the branch. They must
// stand exactly so in a message that the session has.
func (s *Session) Pin(ctx context.Context, quote string) (checkpoint.Declared, error) {
	return declaredOf(s.revise(ctx, true, func(now *checkpoint.State, history []transcript.Message) (checkpoint.Declared, error) {
		return now.Declared.Apply(checkpoint.Update{Base: now.Declared.Revision, Pins: []string{quote}}, &now.Ledger, history)
	}))
}

// Unpin removes the pin with the given id, on the user's behalf.
func (s *Session) Unpin(ctx context.Context, id string) (checkpoint.Declared, error) {
	return declaredOf(s.revise(ctx, false, func(now *checkpoint.State, _ []transcript.Message) (checkpoint.Declared, error) {
		return now.Declared.Unpin(id)
	}))
}

func declaredOf(state *checkpoint.State, err error) (checkpoint.Declared, error) {
	if state == nil {
		return checkpoint.Declared{}, err
	}
	return state.Declared, err
}

func (s *Session) declare(ctx context.Context, u checkpoint.Update) (*checkpoint.State, error) {
	if u.Empty() {
		return s.Checkpoint(ctx)
	}
	return s.revise(ctx, len(u.Pins)+len(u.Drop) > 0, func(now *checkpoint.State, history []transcript.Message) (checkpoint.Declared, error) {
		return now.Declared.Apply(u, &now.Ledger, history)
	})
}

// revise stores what change makes of the declared state, and gives it the
// branch's messages if it quotes them. It returns the state in force afterwards,
// also when the change is refused.
func (s *Session) revise(
	ctx context.Context, quotes bool, change func(*checkpoint.State, []transcript.Message) (checkpoint.Declared, error),
) (*checkpoint.State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head := s.thread.Branch().Head()
	req, err := s.request(ctx, head)
	if err != nil {
		return nil, err
	}
	var history []transcript.Message
	if quotes {
		if history, err = s.thread.Originals(ctx, 0, head); err != nil {
			return nil, err
		}
	}
	now, next := req.State, *req.State
	err = s.thread.MarkFunc(ctx, kindDeclared, cmp.Or(lastSaid(req.Messages), head), func() (_ any, err error) {
		// Another process may have written since the state was read.
		if now.Declared, err = s.declared(); err != nil {
			return nil, err
		}
		if next.Declared, err = change(now, history); err != nil {
			return nil, err
		}
		// Shrinking is always allowed, or a smaller window could leave no way out.
		if declaredSize(next.Declared) > declaredSize(now.Declared) {
			err = compact.CheckDeclared(&next, s.engine.options.budget(s.meter.limits.window()))
		}
		return next.Declared, err
	})
	if err != nil {
		return now, err
	}
	return &next, nil
}

// lastSaid returns the last message of a person or the model, or zero. What a
// host adds after it may be gone from the next request.
func lastSaid(messages []transcript.Message) transcript.ID {
	for _, m := range slices.Backward(messages) {
		if m.Human() || m.Role == transcript.RoleAssistant {
			return m.ID
		}
	}
	return 0
}

func declaredSize(d checkpoint.Declared) int { return len(strings.Join(d.Lines(nil), "\n")) }

// declared returns the declared state of the current branch. s.mu is held.
func (s *Session) declared() (d checkpoint.Declared, err error) {
	_, err = s.thread.Latest(kindDeclared, &d)
	return d, err
}
