package recap

import (
	"context"

	"github.com/recap/recap/compact"
)

// Status describes a session's current branch.
type Status struct {
	Tokens   int              `json:"tokens"` // the size of a request made now
	Window   int              `json:"window"`
	Decision compact.Decision `json:"decision"` // what the trigger would say now
	Auto     bool             `json:"auto"`

	Messages    int `json:"messages"`
	Turns       int `json:"turns"` // the model's replies
	Compactions int `json:"compactions"`
	TokensSaved int `json:"tokens_saved"` // what compactions have taken out of each request
}

// Status returns the session's state. Limits without a window are those of the last view.
func (s *Session) Status(ctx context.Context, limits Limits) (Status, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func(m meter) { s.meter = m }(s.meter) // the limits hold for this call alone
	d, err := s.draft(ctx, s.meter.orLast(limits))
	if err != nil {
		return Status{}, err
	}
	auto, err := s.auto()
	branch := s.thread.Branch()
	status := Status{
		Tokens: s.meter.size(d.v).Tokens, Window: s.meter.limits.window(), Decision: d.decision(auto), Auto: auto,
		Messages: len(branch.IDs), Turns: s.thread.Replies(),
	}
	for _, c := range s.thread.Lineage() {
		status.Compactions++
		status.TokensSaved += max(0, c.TokensBefore-c.TokensAfter)
	}
	return status, err
}

const kindAuto = "auto"

// SetAuto turns automatic compaction and pruning on or off, for this session and
// across restarts. While they are off, a history that outgrows the window gives
// a [TooLargeError].
func (s *Session) SetAuto(ctx context.Context, on bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.thread.Mark(ctx, kindAuto, 0, on)
}

func (s *Session) auto() (bool, error) {
	on := true
	_, err := s.thread.Latest(kindAuto, &on)
	return on && !s.meter.limits.Manual, err
}
