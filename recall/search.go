package recall

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Search returns the messages that best match a query, best first.
func (h *History) Search(ctx context.Context, from store.Key, q Query) (Results, error) {
	if h.opts.Lite {
		return Results{}, ErrLite
	}
	began := time.Now()
	p, err := newPlan(q, h.opts.Now())
	if err := cmp.Or(err, checkPage(q.Limit, q.Offset)); err != nil {
		return Results{}, err
	}
	refinement, done := h.opts.Refine(ctx, q, false)
	defer done()

	var results Results
	err = h.withCorpus(ctx, from, q.Scope, math.MaxInt, func(c *corpus) error {
		r, err := newRanking(ctx, c, p)
		if err != nil {
			return err
		}
		defer r.release()
		if last := len(c.sources) - 1; q.Summarised > 0 && last >= 0 && c.sources[last].Key == from {
			r.inView = c.sources[last].passageAfter(q.Summarised)
		}
		first := r.next()
		if refinement.Rerank != nil {
			if first, err = r.rerank(first, refinement); err != nil {
				return err
			}
		}
		end := q.Offset + cmp.Or(q.Limit, 10)
		hits, more, err := h.collect(ctx, c, r.from(first), refinement, end)
		if err != nil {
			return err
		}
		results = Results{Hits: append([]Hit{}, hits[min(q.Offset, len(hits)):]...), Notes: slices.Concat(p.notes, c.notes, refinement.Notes)}
		if more {
			results.Next = end
		}
		p.excerpt(results.Hits, h.opts.SnippetWidth)
		return nil
	})
	h.log(ctx, "search", began, q.Words(), results.Hits)
	return results, err
}

// from yields a tier and then all later ones.
func (r *ranking) from(tier []scored) iter.Seq[scored] {
	return func(yield func(scored) bool) {
		for ; tier != nil; tier = r.next() {
			for _, c := range tier {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// rerank lets a refinement reorder the first tier and add to it.
func (r *ranking) rerank(tier []scored, refinement Refinement) ([]scored, error) {
	sessions, sources := make([]store.Session, len(r.sources)), map[int]*source{}
	for i := range r.sources {
		s := &r.sources[i]
		sessions[i], sources[s.Num] = s.Session, s
	}
	candidates := make([]Candidate, len(tier))
	best := map[uint32]uint32{} // by each message's first passage
	for i, c := range tier {
		s, at := r.sourceOf(c.passage)
		candidates[i] = Candidate{s.Num, transcript.ID(s.passages[at].message), float64(c.score)}
		best[s.base+s.messageOf(at).first] = c.passage
	}
	candidates, notes, err := refinement.Rerank(r.tx, sessions, candidates)
	if err != nil {
		return nil, err
	}
	r.corpus.notes = append(r.corpus.notes, notes...)
	clear(r.seen)
	reranked := make([]scored, 0, len(candidates))
	for _, c := range candidates {
		s := sources[c.Session]
		if s == nil || c.ID < 1 || int(c.ID) > len(s.messages) {
			continue
		}
		m := &s.messages[c.ID-1]
		first := s.base + m.first
		if m.first == m.end || r.seen[first] || !r.eligible(first) {
			continue
		}
		passage, ok := best[first]
		if !ok {
			own := r.scores[first : s.base+m.end]
			passage = first + uint32(slices.Index(own, slices.Max(own)))
		}
		r.seen[first], reranked = true, append(reranked, scored{passage, float32(c.Score)})
	}
	return reranked, nil
}
