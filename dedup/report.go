package dedup

import (
	"errors"

	"github.com/recap/recap/transcript"
)

// ErrNotFolded means that a message reported as no repeat was never taken for one.
var ErrNotFolded = errors.New("was not folded")

// A Ref names an archived message.
type Ref struct {
	Session int           `json:"session"` // the session's number in its store
	ID      transcript.ID `json:"id"`
}

// A Decision is the recorded verdict on two messages.
type Decision struct {
	Earlier Ref `json:"earlier"`
	Later   Ref `json:"later"`
	Verdict

	// Reported says that one of the two was reported as no repeat, so that they
	// are not folded whatever the verdict.
	Reported bool `json:"reported,omitempty"`
}

// A Report describes the repeats in one session.
type Report struct {
	Messages  int          `json:"messages"`
	Folded    int          `json:"folded"` // messages that are folded into a later one
	Decisions []Decision   `json:"decisions"`
	Tiers     []TierStatus `json:"tiers"` // of the whole store
}

// Rate returns the share of the messages that are folded.
func (r Report) Rate() float64 { return float64(r.Folded) / float64(max(r.Messages, 1)) }
