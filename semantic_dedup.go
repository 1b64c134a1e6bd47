package recap

import (
	"context"
	"fmt"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/transcript"
)

// Duplicates compares the messages that a session has gained with its earlier
// ones, and reports all decisions so far. Searches fold repeats without it.
func (e *Engine) Duplicates(ctx context.Context, key Key) (dedup.Report, error) {
	info, err := e.Lookup(ctx, key)
	if err != nil {
		return dedup.Report{}, err
	}
	return e.semantic.journal.Report(ctx, info.Num)
}

// NotDuplicate reports that a message was wrongly folded, and keeps it apart
// from then on. A tier with too many such reports drops to marking only, until
// [Engine.RestoreTiers]. The error for a message that was not folded wraps
// [dedup.ErrNotFolded].
func (e *Engine) NotDuplicate(ctx context.Context, key Key, id transcript.ID) error {
	info, err := e.Lookup(ctx, key)
	if err != nil {
		return err
	}
	demoted, err := e.semantic.journal.Reject(ctx, dedup.Ref{Session: info.Num, ID: id})
	if err != nil {
		return err
	}
	e.publish(Event{Kind: EventDedup, Session: key, Detail: fmt.Sprintf("%v is no repeat", id)})
	for _, tier := range demoted {
		e.publish(Event{Kind: EventDedup, Session: key, Detail: fmt.Sprintf("%s now only marks: too many false positives", tier)})
	}
	return nil
}

// RestoreTiers lets the tiers that false positives have demoted fold again.
func (e *Engine) RestoreTiers(ctx context.Context) error { return e.semantic.journal.Restore(ctx) }

// Sweep runs the offline pass over a session, with the Embedder's vectors, and
// returns how many more messages it folds. See [dedup.Cascade.Sweep].
func (e *Engine) Sweep(ctx context.Context, key Key) (int, error) {
	info, err := e.Lookup(ctx, key)
	if err != nil {
		return 0, err
	}
	vectorOf, err := e.semantic.vectors.Vectors(ctx, info.Num)
	if err != nil {
		return 0, err
	}
	folds, err := e.semantic.journal.Sweep(ctx, info.Num, vectorOf)
	if folds > 0 {
		e.publish(Event{Kind: EventDedup, Session: key, Detail: fmt.Sprintf("a sweep folded %d messages", folds)})
	}
	return folds, err
}
