package recap

import "github.com/recap/recap/checkpoint"

const kindDeclared = "declared"

func (e *Engine) openHandoff() (feature, error) { return feature{name: "handoff"}, nil }

// declared returns the declared state of the current branch. s.mu is held.
func (s *Session) declared() (d checkpoint.Declared, err error) {
	_, err = s.thread.Latest(kindDeclared, &d)
	return d, err
}
