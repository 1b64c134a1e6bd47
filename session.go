package recap

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Session is one conversation. It is safe for concurrent use: views and
// compactions are made one at a time, while tools and Append go on.
type Session struct {
	engine  *Engine
	key     Key
	advisor compact.Advisor // nil unless the Compactor is a Pilot
	tools   []transcript.Tool

	turn chan struct{} // full while a view or a compaction is being made

	mu      sync.Mutex // guards the rest, and is released while a Compactor runs
	thread  *thread.Thread
	meter   meter
	prompts prompts
	folded  fold // by Warm
	untold  View // what a call had done when it failed, for the next to report
}

func (e *Engine) openSession(ctx context.Context, info store.Session) (*Session, error) {
	t, err := thread.Open(ctx, e.store, e.archive, info, e.options.Now)
	if err != nil {
		return nil, err
	}
	s := &Session{engine: e, key: info.Key, thread: t, turn: make(chan struct{}, 1)}
	for _, f := range e.features {
		if f.tools != nil {
			s.tools = append(s.tools, f.tools(s)...)
		}
	}
	if pilot, ok := e.options.Compactor.(compact.Pilot); ok {
		s.advisor = pilot.Advisor()
		s.tools = append(s.tools, s.advisor.Tools()...)
	}
	if err := s.restoreMeter(); err != nil {
		return nil, err
	}
	return s, nil
}

// Key returns the session's name.
func (s *Session) Key() Key { return s.key }

// Tools returns the tools to offer the agent. They are the same each time, and
// from the first call on their definitions count against the window.
func (s *Session) Tools() []transcript.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meter.offered = s.tools
	return slices.Clone(s.tools)
}

// Append archives messages after the session's last. With [Session.View] it
// serves a host that knows what is new, at a cost that does not grow with the
// history.
func (s *Session) Append(ctx context.Context, messages ...transcript.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.thread.Append(ctx, messages)
}

// Sync archives what is new in history and makes it the current branch, as
// [Session.Prepare] does, but makes no view. Call it to keep a last reply.
func (s *Session) Sync(ctx context.Context, history []transcript.Message) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	defer s.end()
	return s.thread.Sync(ctx, history)
}

// begin waits for the session's turn and locks it.
func (s *Session) begin(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		s.mu.Lock()
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Session) end() {
	s.mu.Unlock()
	<-s.turn
}

// A place is where a session stands, as its tools need to know it.
type place struct {
	info    store.Session
	branch  store.Branch
	through transcript.ID // the last message that is summarised
}

// placeLocked returns where the session stands. s.mu is held.
func (s *Session) placeLocked() place {
	branch := s.thread.Branch()
	branch.IDs, branch.Edits = slices.Clip(branch.IDs), maps.Clone(branch.Edits)
	return place{s.thread.Info(), branch, s.thread.Active().Through}
}

// fault reports a failure that the session survives, and returns it redacted.
func (s *Session) fault(detail string) string {
	detail = redact.String(detail)
	s.engine.publish(Event{Kind: EventFault, Session: s.key, Detail: detail})
	return detail
}
