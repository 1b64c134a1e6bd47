package recall

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/transcript"
)

// A ranking orders a corpus's messages for a plan, in two steps. BM25 scores
// every passage by its own words. The best, a tier at a time, are then scored
// again together with their surroundings.
type ranking struct {
	*corpus
	*plan
	*workspace
	skip   func(transcript.ID) bool // may be nil
	inView uint32                   // the passages from here on are in the asker's view

	curves  [kinds]curve
	request float32 // the weight of a person's words

	tier int             // the size of the next tier
	seen map[uint32]bool // the first passages of the messages ranked so far
}

const firstTier = 64

// A workspace is the memory that a ranking needs in proportion to the corpus.
type workspace struct {
	scores   []float32 // by passage; negative once ranked or ruled out
	postings []postings.Posting
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

type scored struct {
	passage uint32
	score   float32
}

// better orders by score and then by recency.
func better(a, b scored) int {
	switch {
	case a.score > b.score:
		return -1
	case a.score < b.score:
		return 1
	}
	return int(b.passage) - int(a.passage)
}

// newRanking scores the passages. The caller must release the ranking.
func newRanking(ctx context.Context, c *corpus, p *plan) (*ranking, error) {
	w := workspaces.Get().(*workspace)
	w.scores, w.postings = append(w.scores[:0], make([]float32, c.passages)...), w.postings[:0]
	r := &ranking{corpus: c, plan: p, workspace: w, inView: math.MaxUint32, tier: firstTier, seen: map[uint32]bool{}}
	r.weigh()
	for i := range p.terms {
		if err := cmp.Or(ctx.Err(), r.score(&p.terms[i])); err != nil {
			return nil, err
		}
	}
	if p.periods != nil {
		r.favourPeriods()
	}
	return r, nil
}

func (r *ranking) release() { workspaces.Put(r.workspace) }

// score reads a term's postings and adds its share to the passages that have it.
func (r *ranking) score(t *term) (err error) {
	start := len(r.postings)
	for i := range r.sources {
		s, from := &r.sources[i], len(r.postings)
		if r.postings, err = s.index.Lookup(r.tx, t.hash, s.base, r.postings); err != nil {
			return err
		}
		list, passages := r.postings[from:], s.passages
		for j := range list {
			p := &passages[list[j].Doc-s.base]
			list[j].Count = r.curves[p.kind%kinds].at(list[j].Count, p.length)
		}
	}
	t.list = r.postings[start:]
	t.rarity = r.rarity(len(t.list))
	weight, scores := t.weight*t.rarity, r.scores
	for _, p := range t.list {
		scores[p.Doc] += weight * p.Count
	}
	return nil
}

// rarity is BM25's inverse document frequency of a term in n passages.
func (r *ranking) rarity(n int) float32 {
	return float32(math.Log(1 + (float64(r.passages-n)+0.5)/(float64(n)+0.5)))
}

// favourPeriods raises the passages from the dates that the query names. What
// the user said then is a hit even without a word in common.
func (r *ranking) favourPeriods() {
	for i := range r.sources {
		s := &r.sources[i]
		quarter, near := int64(-1), float32(0)
		for j, p := range s.passages {
			if t := s.messages[p.message-1].time; t/900 != quarter {
				quarter, near = t/900, nearness(r.periods, t)
			}
			score := &r.scores[int(s.base)+j]
			if *score *= 1 + periodBoost*near; near == 1 && p.kind == asked {
				*score += periodTrace
			}
		}
	}
}

// next returns the best passage of each message in the next tier, best first,
// or nil after the last. Tiers do not depend on the page asked for, so pages
// neither overlap nor leave gaps.
func (r *ranking) next() []scored {
	seeds := r.best(r.tier)
	if len(seeds) == 0 {
		return nil
	}
	floor := seeds[0].score
	r.tier *= 4

	tier := r.withNeighbours(seeds)
	r.addContext(tier)
	slices.SortFunc(tier, better)
	kept := tier[:0]
	for _, c := range tier {
		if r.scores[c.passage] > 0 && c.score < floor {
			continue // a mere neighbour, which waits for its own tier
		}
		r.scores[c.passage] = -1
		s, at := r.sourceOf(c.passage)
		if first := s.base + s.messageOf(at).first; !r.seen[first] {
			r.seen[first], kept = true, append(kept, c)
		}
	}
	return kept
}

// best takes the n best passages that remain and may be shown, the worst first.
func (r *ranking) best(n int) []scored {
	top, floor := make(heap, 0, min(3*n, len(r.scores))), float32(0)
	for i := len(r.scores); ; {
		if i = lastAbove(r.scores[:i], floor); i < 0 {
			break
		}
		if r.eligible(uint32(i)) {
			if top.offer(scored{uint32(i), r.scores[i]}, n); len(top) == n {
				floor = top[0].score
			}
		}
	}
	for _, c := range top {
		r.scores[c.passage] = -1
	}
	return top
}

func lastAbove(scores []float32, floor float32) int {
	i := len(scores) - 1
	for i >= 0 && scores[i] <= floor {
		i--
	}
	return i
}

// A heap has its worst passage first.
type heap []scored

// offer adds a passage, in place of the worst if there are n already.
func (h *heap) offer(c scored, n int) {
	i := 0
	if len(*h) < n {
		*h = append(*h, c)
		for i = len(*h) - 1; i > 0 && better(c, (*h)[(i-1)/2]) > 0; i = (i - 1) / 2 {
			(*h)[i] = (*h)[(i-1)/2]
		}
	} else {
		for child := 1; child < n; i, child = child, 2*child+1 {
			if child+1 < n && better((*h)[child+1], (*h)[child]) > 0 {
				child++
			}
			if better((*h)[child], c) < 0 {
				break
			}
			(*h)[i] = (*h)[child]
		}
	}
	(*h)[i] = c
}

func (r *ranking) eligible(passage uint32) bool {
	s, at := r.sourceOf(passage)
	id, m := s.shown(at), s.messageOf(at)
	return id != 0 && (r.skip == nil || !r.skip(id)) && r.admits(s.base+m.first, s.base+m.end)
}
