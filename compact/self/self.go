// Package self lets the agent decide when to compact.
//
// As the window fills, the agent sees short hints such as [ctx 128k/1m]. At a
// boundary of its work it calls the compact tool, saying what to preserve or
// writing the summary itself. The Engine's trigger stays as the safety net.
//
// A request to compact is read from the conversation and not from memory, so it
// outlives a restart and belongs to its branch.
package self

import (
	"context"
	"sync"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
)

// Compactor gives the agent the say over another Compactor. The zero value is
// ready to use.
type Compactor struct {
	// Inner writes the story unless the agent does. Nil means distill.
	Inner compact.Compactor

	// FirstHint is the size of request, in tokens, from which hints are given.
	// Zero means half the window, and at most 128,000.
	FirstHint int
}

var _ compact.Pilot = Compactor{}

// Compact implements [compact.Compactor].
func (c Compactor) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	return c.Unwrap().Compact(ctx, req)
}

// Unwrap returns the Compactor that writes the story, by which [compact.Summarize]
// knows whether the messages need redacting first.
func (c Compactor) Unwrap() compact.Compactor {
	if c.Inner == nil {
		return distill.Compactor{}
	}
	return c.Inner
}

// Advisor implements [compact.Pilot].
func (c Compactor) Advisor() compact.Advisor {
	return &advisor{gauge: gauge{first: c.FirstHint}}
}

type advisor struct {
	mu     sync.Mutex
	gauge  gauge
	called bool // the tool accepted a call since the last request
}

// Advise passes on the agent's request, or else gives a hint if one is due.
func (a *advisor) Advise(s compact.Situation) compact.Advice {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.called = false
	a.gauge.follow(s)
	if r, ok := pending(s.Recent); ok {
		return compact.Advice{Compact: true, Focus: r.Instructions, Summary: r.Summary, Continue: *r.Continue}
	}
	return compact.Advice{Hint: a.gauge.hint(s.Tokens)}
}
