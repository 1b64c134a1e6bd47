package semantic

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/vectors"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

const (
	nearest     = 50   // messages that the vectors add to those found by keywords
	leastCosine = 0.25 // for such a message
	diversified = 40   // results that MMR reorders
)

var Tune = [6]float64{0.5, 0.3, 0.3, 0}

// A Lag is a session whose vectors are behind its messages.
type Lag struct {
	store.Session
	Messages int // that have no vectors yet
	// Compacted says that some of them have left the view.
	Compacted bool
}

// Fuse ranks by both keywords and vectors.
func (x *Index) Fuse(ctx context.Context, tx store.Tx, q Query, sessions []store.Session, ranked []recall.Candidate) ([]recall.Candidate, []Lag, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	var lags []Lag
	shelves, indexes := map[int]*loaded{}, make([]*vectors.Index, len(sessions))
	for i, s := range sessions {
		l, err := x.load(ctx, tx, s, q.space, messages)
		if err != nil {
			return nil, nil, err
		}
		if shelves[s.Num], indexes[i] = l, &l.Index; l.through < int(s.Last) {
			var done progress
			if err := progressBucket.GetJSON(tx, shelf{s.Num, q.space, checkpoints}.key(), &done); err != nil {
				return nil, nil, err
			}
			lags = append(lags, Lag{s, int(s.Last) - l.through, done.Through < s.Compactions || l.through == 0})
		}
	}
	x.trim(shelves)

	query := vectors.NewQuery(q.vector)
	matches := query.Search(indexes, nearest)
	if len(matches) == 0 || matches[0].Cosine < leastCosine {
		return ranked, lags, nil
	}
	fused := withMatches(ranked, matches, sessions)
	bestCosine, bestScore := float64(matches[0].Cosine), 1.0
	if len(ranked) > 0 {
		bestScore = max(ranked[0].Score, 1e-9)
	}
	for i := range fused {
		c := &fused[i]
		l, id := shelves[c.Session], int(c.ID)
		words := c.Score / bestScore
		meaning := words // what has no vector yet is not marked down for it
		if id <= l.through {
			meaning = (float64(query.Best(&l.Index, id)) + Tune[1]*float64(query.Best(&l.Index, id-1)) + Tune[2]*float64(query.Best(&l.Index, id+1))) / (1 + Tune[1] + Tune[2]) / bestCosine
		}
		c.Score = (1-Tune[0])*words + Tune[0]*meaning
	}
	slices.SortStableFunc(fused, func(a, b recall.Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return fused, lags, nil
}

// withMatches returns the keyword candidates followed by the matches that are not among them.
func withMatches(ranked []recall.Candidate, matches []vectors.Match, sessions []store.Session) []recall.Candidate {
	known := make(map[recall.Candidate]bool, len(ranked))
	for _, c := range ranked {
		known[recall.Candidate{Session: c.Session, ID: c.ID}] = true
	}
	all := slices.Clone(ranked)
	for _, m := range matches {
		if c := (recall.Candidate{Session: sessions[m.Index].Num, ID: transcript.ID(m.ID)}); m.Cosine >= leastCosine && !known[c] {
			all = append(all, c)
		}
	}
	return all
}

// Diversify reorders the best candidates by maximal marginal relevance. Likeness
// of wording is what crowds a page of results, so it compares trigram vectors.
func (x *Index) Diversify(ctx context.Context, tx store.Tx, sessions []store.Session, ranked []recall.Candidate, diversity float64) ([]recall.Candidate, error) {
	top := ranked[:min(len(ranked), diversified)]
	relevance, points := make([]float64, len(top)), make([][]float32, len(top))
	for i, c := range top {
		s := sessions[slices.IndexFunc(sessions, func(s store.Session) bool { return s.Num == c.Session })]
		m, err := x.archive.Message(tx, s, c.ID)
		if err != nil {
			return nil, err
		}
		embedded, err := embed.Trigram{}.Embed(ctx, chunksOf(m))
		if err != nil {
			return nil, err
		}
		relevance[i], points[i] = c.Score/max(top[0].Score, 1e-9), embed.Mean(embedded)
	}
	return append(vectors.Pick(top, vectors.Diversify(relevance, points, diversity, len(top))), ranked[len(top):]...), nil
}
