package recap

import (
	"context"

	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
)

// RecallOptions configure recall. The zero value is the default.
type RecallOptions struct {
	// Lite keeps no index and gives no hints. The agent can still grep and expand.
	Lite bool

	// Hints say when the agent is pointed, unasked, to messages that left its view.
	Hints recall.HintOptions

	// SnippetWidth is the length of an excerpt in columns; 240 by default.
	SnippetWidth int

	// Trace adds queries and hits, redacted, to the timings that the logger gets
	// at the debug level.
	Trace bool
}

type recallState struct{ *recall.History }

func (e *Engine) openRecall() (feature, error) {
	o := e.options.Recall
	h := recall.New(e.store, e.archive, recall.Options{
		Lite: o.Lite, Hints: o.Hints, SnippetWidth: o.SnippetWidth, Trace: o.Trace,
		Logger: e.options.Logger, Now: e.options.Now, Refine: e.refine,
	})
	e.recall = recallState{h}
	return feature{
		name: "recall", catchUp: h.CatchUp, preload: h.Preload, forget: h.Forget, verify: h.Verify, reset: h.Reset,
		tools: func(s *Session) []transcript.Tool { return h.Tools(s.key, s.sight) },
		hint:  e.recallHint,
	}, nil
}

// Search returns the messages that best match a query, as seen from a session.
// For [recall.ScopeProject] the key needs only its project, and for
// [recall.ScopeAll] it may be zero.
func (e *Engine) Search(ctx context.Context, from Key, q recall.Query) (recall.Results, error) {
	return e.recall.Search(ctx, from, q)
}

// Grep returns the messages that have a line matching a pattern, oldest first.
// The key is as for [Engine.Search].
func (e *Engine) Grep(ctx context.Context, from Key, p recall.Pattern) (recall.Results, error) {
	return e.recall.Grep(ctx, from, p)
}

// Expand returns a page of a message and its neighbours. Secrets are masked
// unless the message is the asking session's own.
func (e *Engine) Expand(ctx context.Context, from Key, span recall.Span) (recall.Expansion, error) {
	return e.recall.Expand(ctx, from, span)
}

// sight keeps a tool's result to about a tenth of the window.
func (s *Session) sight() recall.Sight {
	s.mu.Lock()
	defer s.mu.Unlock()
	return recall.Sight{Bytes: s.meter.limits.window() / 3, Summarised: s.thread.Active().Through}
}

func (e *Engine) recallHint(ctx context.Context, p *prompt) (note thread.Note, _ error) {
	var given []transcript.ID
	for name := range p.given {
		if ref, err := recall.ParseRef(name); err == nil && name == ref.ID.String() {
			given = append(given, ref.ID)
		}
	}
	hint, err := e.recall.Hints(ctx, p.info.Key, recall.Prompt{
		Text: p.message.Text(), Through: p.through, Given: given, View: p.view.Messages, Fits: p.budget.Fits,
	})
	note.Text = hint.Text
	for _, hit := range hint.Hits {
		note.Refs = append(note.Refs, hit.ID.String())
	}
	return note, err
}
