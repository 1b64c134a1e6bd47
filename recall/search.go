package recall

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Search returns the messages that best match a query, best first.
func (h *History) Search(ctx context.Context, from store.Key, q Query) (Results, error) {
	began := time.Now()
	p, err := newPlan(q, h.opts.Now())
	if err := cmp.Or(err, checkPage(q.Limit, q.Offset)); err != nil {
		return Results{}, err
	}
	refinement, done := h.opts.Refine(ctx, q, false)
	defer done()

	var results Results
	err = h.withCorpus(ctx, from, q.Scope, func(c *corpus) error {
		r, err := newRanking(ctx, c, p)
		if err != nil {
			return err
		}
		defer r.release()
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
	candidates, err := refinement.Rerank(r.tx, sessions, candidates)
	if err != nil {
		return nil, err
	}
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

// maxRepeats is how many repeats of a hit are named.
const maxRepeats = 20

// collect reads candidates until it has n hits, and reports whether more remain.
func (h *History) collect(ctx context.Context, c *corpus, ranked iter.Seq[scored], refinement Refinement, n int) (hits []Hit, more bool, err error) {
	type text struct{ fingerprint, passage, length uint32 }
	read := map[text]Hit{} // so that a twin is folded without being read
	for candidate := range ranked {
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
		s, at := c.sourceOf(candidate.passage)
		m := s.messageOf(at)
		key := text{m.fingerprint, at - m.first, uint32(s.passages[at].length)}
		hit, twin := read[key]
		if twin && refinement.Repeats != nil {
			hit.ID, hit.Num, hit.Session, hit.Project = s.shown(at), s.Num, s.ID, s.Project
		} else if len(hits) == n {
			return hits, true, nil
		} else if hit, err = h.read(c.tx, s, at); err != nil {
			return nil, false, err
		} else {
			read[key], twin = hit, false
		}
		if refinement.Repeats != nil {
			i, err := refinement.Repeats(c.tx, hits, hit)
			if err != nil {
				return nil, false, err
			}
			if i >= 0 {
				if len(hits[i].Repeats) < maxRepeats {
					hits[i].Repeats = append(hits[i].Repeats, Ref{hit.Session, hit.ID})
				}
				continue
			}
		}
		if len(hits) == n {
			return hits, true, nil
		}
		if twin {
			if hit, err = h.read(c.tx, s, at); err != nil {
				return nil, false, err
			}
		}
		hit.Score = float64(candidate.score)
		hits = append(hits, hit)
	}
	return hits, false, nil
}

// read returns the hit for a passage, without score or snippet.
func (h *History) read(tx store.Tx, s *source, at uint32) (Hit, error) {
	m, err := h.archive.Message(tx, s.Session, transcript.ID(s.passages[at].message))
	if err != nil {
		return Hit{}, err
	}
	info := s.messageOf(at)
	var few [16]passage
	ps, _ := appendPassages(few[:0], &m, info.flags&flagMasked != 0)
	if len(ps) != int(info.end-info.first) {
		return Hit{}, postings.ErrCorrupt
	}
	if id := s.shown(at); id != m.ID {
		if m, err = h.archive.Message(tx, s.Session, id); err != nil {
			return Hit{}, err
		}
	}
	hit := describe(s.Session, &m)
	// The flag may be from before a kind of secret was known.
	hit.Text = redact.String(ps[at-info.first].text)
	return hit, nil
}
