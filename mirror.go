package recap

import (
	"context"
	"fmt"
	"strings"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/transcript"
)

// The methods in this file serve a host that keeps a session tree and builds
// its requests itself, and mirrors them into the Session.

// Graft archives messages as a line of descent from parent, which is zero for
// the root, and returns their ids. Those that are there already are matched by
// content. The head moves to the last of them, or to parent if there are none.
func (s *Session) Graft(ctx context.Context, parent transcript.ID, messages ...transcript.Message) ([]transcript.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.thread.Graft(ctx, parent, messages)
}

// Adopt tells the session that the host's context now opens with a summary from
// elsewhere, which stands for the messages up to through. An empty summary says
// that the context holds the whole branch. It does nothing if that is so already.
func (s *Session) Adopt(ctx context.Context, summary string, through transcript.ID) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	defer s.end()
	defer s.acknowledge()
	if summary == "" {
		through = 0
	}
	active := s.thread.Active()
	if active.Summary == summary && active.Through == through {
		return s.thread.Flush(ctx)
	}
	if err := s.checkOnBranch(through); err != nil {
		return err
	}
	req, err := s.request(ctx, through)
	if err != nil {
		return err
	}
	c, state, err := record(compact.Summary{Text: summary, Story: compact.Result{Text: summary}}, req.State, thread.ReasonAdopted)
	if err != nil {
		return err
	}
	c.At, c.Through = s.thread.Branch().Head(), through
	if err := s.thread.Commit(ctx, active.Seq, c, state); err != nil {
		return err
	}
	return s.thread.Flush(ctx)
}

func (s *Session) checkOnBranch(id transcript.ID) error {
	if id != 0 && !s.thread.Branch().Contains(id) {
		return fmt.Errorf("message %v of the current branch: %w", id, ErrNotFound)
	}
	return nil
}

// Hints returns the hints for a person's message that is about to arrive, as
// one text that is empty if there are none. They count as given.
func (s *Session) Hints(ctx context.Context, next transcript.Message, limits Limits) (string, error) {
	if err := s.begin(ctx); err != nil {
		return "", err
	}
	defer s.end()
	d, err := s.draft(ctx, limits)
	if err != nil || !next.Human() {
		return "", err
	}
	d.out.Decision, next.ID = d.decision(true), s.thread.Info().Last+1
	err = d.answer(ctx, next)
	return strings.Join(d.out.Hints, "\n\n"), err
}
