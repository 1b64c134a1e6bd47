package recap

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Checkpoint returns the state of the current branch up to its last message.
func (s *Session) Checkpoint(ctx context.Context) (*checkpoint.State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req, err := s.request(ctx, s.thread.Branch().Head())
	return req.State, err
}

// Warm does now the folding, indexing and waiting for the disk that the next
// compaction would have to do. It changes no result. A host may call it whenever
// the agent is idle.
func (s *Session) Warm(ctx context.Context) error {
	if err := s.warm(ctx); err != nil {
		return err
	}
	return s.engine.store.Sync(ctx)
}

func (s *Session) warm(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, err := s.thread.View(ctx)
	if err != nil {
		return err
	}
	// Stop where any likely cut is still ahead.
	keep, unlimited := compact.Keep{Tokens: 48_000, UserMessages: -1}, compact.Weight{Tokens: math.MaxInt32, Bytes: math.MaxInt}
	through := v.Covers(v.Start + keep.Cut(v.Messages[v.Start:], unlimited, compact.BandLow))
	req, err := s.request(ctx, through)
	if err != nil {
		return err
	}
	s.folded = fold{req.State, store.Compaction{At: s.thread.Branch().Head(), Through: through}}
	return s.engine.index(ctx, s.thread.Info())
}

// A fold is the state after the messages up to Through, as they stood at At.
type fold struct {
	state *checkpoint.State // nil if it is in the store
	store.Compaction
}

// request returns what a compaction up to the given message works on. s.mu is held.
func (s *Session) request(ctx context.Context, through transcript.ID) (req compact.Request, err error) {
	usable := func(f fold) bool {
		return f.Through > 0 && f.Through <= through && s.thread.Applies(f.Compaction) && !s.thread.Amends(f.Compaction)
	}
	from := fold{Compaction: s.thread.Active()}
	if !usable(from) {
		from = fold{state: new(checkpoint.State)}
	}
	req.Previous = from.Story
	if req.Messages, err = s.thread.Originals(ctx, from.Through, through); err != nil {
		return req, err
	}
	if usable(s.folded) && s.folded.Through >= from.Through {
		from = s.folded
	}
	if req.State, err = s.load(ctx, from); err != nil {
		return req, err
	}
	req.State.Fold(s.engine.options.Tools, thread.After(req.Messages, from.Through)...)
	req.State.Declared, err = s.declared()
	return req, err
}

// load returns a copy of a fold's state.
func (s *Session) load(ctx context.Context, f fold) (*checkpoint.State, error) {
	if f.state != nil {
		return f.state.Clone(), nil
	}
	state := new(checkpoint.State)
	encoded, err := read(ctx, s.engine, func(tx store.Tx) ([]byte, error) {
		return s.engine.archive.State(tx, s.thread.Info(), f.Seq)
	})
	if err == nil {
		err = json.Unmarshal(encoded, state)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the state of compaction %d: %w", f.Seq, err)
	}
	return state, nil
}
