// Package checkpoint folds a conversation into the state that survives compaction.
package checkpoint

import (
	"slices"

	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// State is what is known after the messages from First to Last.
type State struct {
	First, Last transcript.ID
	Requests    []Request
	Ledger      Ledger
	Declared    Declared
}

// A Request is something that the user said.
type Request struct {
	ID   transcript.ID
	Text string
}

// Fold advances the state by the given messages.
func (s *State) Fold(tools Tools, ms ...transcript.Message) {
	for _, m := range ms {
		if s.First == 0 {
			s.First = m.ID
		}
		s.Last = m.ID
		s.Ledger.Fold(tools, m)
		if m.Human() {
			s.Requests = append(s.Requests[max(0, len(s.Requests)-20):], Request{m.ID, text.Line(m.Text(), 300)})
		}
	}
}

// Clone returns a copy that can be folded further without changing s.
func (s *State) Clone() *State {
	c := *s
	c.Requests = slices.Clone(s.Requests)
	c.Ledger = s.Ledger.Clone()
	return &c
}
