package recap

import (
	"context"
	"fmt"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/repeats"
	"github.com/recap/recap/internal/semantic"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
)

// refine adds folding, vectors and diversity to a keyword search. A hint is on
// the path of a turn, and gets only the folding.
func (e *Engine) refine(ctx context.Context, q recall.Query, hint bool) (recall.Refinement, func()) {
	s := &e.semantic
	folder := s.journal.Folder()
	r := recall.Refinement{Repeats: func(tx store.Tx, kept []recall.Hit, next recall.Hit) (int, error) {
		return repeated(ctx, tx, folder, kept, &next)
	}}
	done := func() {
		if err := folder.Close(ctx); err != nil {
			e.semanticFault(Key{}, "recording repeats", err)
		}
	}
	if hint {
		return r, done
	}
	var query *semantic.Query
	if s.vectors.Stored() || s.Trigram {
		if embedded, err := s.vectors.Query(ctx, q.Words(), s.Timeout); err == nil {
			query = &embedded
		} else {
			r.Notes = []string{"Searched by keywords only, as the embedder failed: " + redact.String(err.Error())}
		}
	}
	if query != nil || s.Diversity > 0 {
		r.Rerank = func(tx store.Tx, sessions []store.Session, ranked []recall.Candidate) ([]recall.Candidate, []string, error) {
			return s.rerank(ctx, tx, query, sessions, ranked)
		}
	}
	return r, done
}

func (s *semanticState) rerank(ctx context.Context, tx store.Tx, query *semantic.Query, sessions []store.Session, ranked []recall.Candidate) (_ []recall.Candidate, notes []string, err error) {
	if query != nil {
		var lags []semantic.Lag
		if ranked, lags, err = s.vectors.Fuse(ctx, tx, *query, sessions, ranked); err != nil {
			return nil, nil, err
		}
		missing := 0
		for _, lag := range lags {
			if s.worker.Add(lag.Session); lag.Compacted {
				missing += lag.Messages
			}
		}
		if missing > 0 {
			notes = []string{fmt.Sprintf("%d messages are not embedded yet, and were searched by keywords only.", missing)}
		}
	}
	if s.Diversity > 0 {
		ranked, err = s.vectors.Diversify(ctx, tx, sessions, ranked, s.Diversity)
	}
	return ranked, notes, err
}

// repeated returns the index of the kept hit that says the same as next, or -1.
func repeated(ctx context.Context, tx store.Tx, folder *repeats.Folder, kept []recall.Hit, next *recall.Hit) (int, error) {
	passage := func(h *recall.Hit) repeats.Passage {
		return repeats.Passage{Ref: dedup.Ref{Session: h.Num, ID: h.Holder}, Text: h.Text}
	}
	for i := range kept {
		earlier, later := &kept[i], next
		if earlier.Role != later.Role {
			continue
		}
		if earlier.Num > later.Num || earlier.Num == later.Num && earlier.ID > later.ID {
			earlier, later = later, earlier
		}
		if same, err := folder.Repeats(ctx, tx, passage(earlier), passage(later)); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}
