package sidecar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/internal/config"
	"github.com/recap/recap/internal/dashboard"
	"github.com/recap/recap/transcript"
)

const (
	piReserve = 16_384 // pi's default for reserveTokens

	continuation = "The conversation was compacted as you asked. Carry on from where you stopped."
)

// A session answers pi's events.
type session struct {
	*recap.Session
	server *server
	engine *recap.Engine
	config *config.Config
	dir    string
	tools  []transcript.Tool

	mirror    *mirror
	pi        state        // as last reported
	modelName atomic.Value // pi.Model.Name, for work in the background

	held     []string // notes that wait for the next prompt
	heldFor  *node    // where they were given
	tooLarge bool     // the user has been told that no view fits

	dedupRate atomic.Pointer[float64] // nil until measured
	idle      idleWork
	reviewer  reviewer
	page      *dashboard.Server // nil unless started
}

func (s *session) close() error {
	s.idle.stop()
	return errors.Join(s.stopDashboard(), s.engine.Close())
}

// follow takes in what pi reports.
func (s *session) follow(ctx context.Context, reported state) error {
	for _, record := range reported.Entries {
		s.mirror.add(record)
	}
	s.pi, s.pi.Entries = reported, nil
	s.modelName.Store(s.pi.Model.Name)
	if err := s.mirror.flush(ctx); err != nil {
		return err
	}
	return s.mirror.moveTo(ctx, reported.Leaf)
}

// limits are those of pi's model, with pi's own reserve.
func (s *session) limits() recap.Limits {
	settings, window := s.pi.Compaction, max(0, s.pi.Model.Window)
	reserve := cmp.Or(settings.ModelOverrides[s.pi.Model.Name].ReserveTokens, settings.ReserveTokens, piReserve)
	return recap.Limits{
		Window:  window,
		Reserve: max(0, min(reserve, window/2)), // pi's default would leave a small model no room
		Manual:  s.config.ManualOnly || window == 0 || settings.Enabled != nil && !*settings.Enabled,
	}
}

// sync takes up a run that pi's end interrupted between the agent's request to
// compact and its next reply.
func (s *session) sync(_ context.Context, p syncParams, out *effects) error {
	if r := s.mirror.leaf.request; p.Starting && r != nil && r.accepted && r.Continue {
		if !r.compacted {
			out.StartCompaction = new(compactionOrder)
		}
		out.Message, out.TriggerTurn = &message{CustomType: "recap-continue", Content: continuation}, true
	}
	return nil
}

// prompt gives the hints that go with a user's message.
func (s *session) prompt(ctx context.Context, p promptParams, out *effects) error {
	var notes []string
	if leaf := s.mirror.leaf; s.heldFor != nil && s.heldFor.at == leaf.at && s.heldFor.summary == leaf.summary {
		notes = s.held
	}
	s.held, s.heldFor = nil, nil
	if p.Text != "" {
		hints, err := s.Hints(ctx, transcript.User(p.Text), s.limits())
		if err != nil {
			return err
		}
		if hints != "" {
			notes = append(notes, hints)
		}
	}
	out.Message = hint(notes)
	return nil
}

// turn lets the Engine prepare the next request, and hands pi the difference.
func (s *session) turn(ctx context.Context, _ state, out *effects) error {
	if s.mirror.leaf.stop != "" {
		return nil // pi repeats a broken reply only if no compaction follows it
	}
	view, err := s.View(ctx, s.limits())
	_, tooLarge := errors.AsType[*recap.TooLargeError](err)
	if err != nil && !tooLarge {
		return err
	}
	if tooLarge && !s.tooLarge {
		out.warn(err.Error())
	}
	s.tooLarge = tooLarge

	out.Entries, out.Slack = s.edits(view), &slack{view.Slack, view.Tokens + view.Slack}
	if view.Compacted {
		out.Entries = append(out.Entries, draft{Type: "compaction", compaction: s.announce(view.Compaction, view.Faults, out)})
	}
	switch notes := hint(view.Hints); {
	case notes == nil:
	case view.Unfinished:
		out.Entries = append(out.Entries, draft{Type: "custom_message", message: notes})
	default: // pi prints a final answer only if it is the last message
		s.held, s.heldFor = view.Hints, s.mirror.leaf
	}
	return nil
}

// compact writes the summary for a compaction that pi has begun.
func (s *session) compact(ctx context.Context, p compactParams, out *effects) error {
	reason := compact.Reason(p.Reason)
	if s.config.ManualOnly && reason != compact.ReasonManual {
		return nil
	}
	status, err := s.Status(ctx, s.limits())
	if err != nil {
		return err
	}
	if out.Cancel = true; reason == compact.ReasonThreshold && !status.Auto {
		return nil
	}

	outcome, err := s.summarize(ctx, p)
	switch {
	case errors.Is(err, compact.ErrBudget):
		out.warn(err.Error())
	case err != nil:
		return err
	case outcome.Applied:
		out.Compaction, out.Cancel = s.announce(outcome.Compaction, outcome.Faults, out), false
	case reason != compact.ReasonThreshold:
		out.warn("recap has nothing more to compact.")
	}
	return nil
}

func (s *session) summarize(ctx context.Context, p compactParams) (recap.Outcome, error) {
	options := recap.CompactOptions{Reason: compact.Reason(p.Reason), Limits: s.limits()}
	if summary, ok := strings.CutPrefix(p.Instructions, "--summary "); ok {
		options.Summary = summary
	} else {
		options.Focus = p.Instructions
	}
	if r := s.mirror.leaf.request; r != nil && r.accepted && !r.compacted && p.Instructions == "" {
		options.Reason, options.Focus, options.Summary = compact.ReasonAgent, r.Instructions, r.Summary
	}
	// After an overflow pi's cut may lie behind the unanswered prompt, which the
	// retry would then never see. The Engine's cut keeps it.
	if options.Reason == compact.ReasonOverflow {
		if outcome, err := s.Compact(ctx, options); err != nil || outcome.Applied {
			return outcome, err
		}
	}
	if kept := s.mirror.leaf.find(p.FirstKept); kept != nil {
		options.Through = kept.parent.at
	}
	return s.Compact(ctx, options)
}

// tool runs one of the Engine's tools. Its failure is the model's to read.
func (s *session) tool(ctx context.Context, p toolParams, out *effects) error {
	text, err := s.run(ctx, p.Name, p.Args)
	if err != nil {
		out.Result = &toolResult{Text: err.Error(), Failed: true}
	} else {
		out.Result = &toolResult{Text: text, Terminate: p.Name == self.ToolName && !parseRequest(p.Args).Continue}
	}
	return nil
}

func (s *session) run(ctx context.Context, tool string, args []byte) (string, error) {
	i := slices.IndexFunc(s.tools, func(t transcript.Tool) bool { return t.Name == tool })
	if i < 0 {
		return "", fmt.Errorf("recap has no tool %.40q under its present settings", tool)
	}
	return s.tools[i].Run(ctx, args)
}
