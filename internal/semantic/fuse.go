package semantic

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/terms"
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

// Beside a keyword score of at most 1, a message gains for its own likeness to the
// query, and more for the best likeness in the stretch around it: vectors tell
// well what a stretch is about, and keywords which of its messages is meant. It
// also gains or loses a little as the query resembles messages of its sort.
const (
	ownWeight     = 0.35
	stretchWeight = 0.5
	stretchReach  = 6 // messages on either side
	groupWeight   = 1.5
	groupLimit    = 0.3
	clearLead     = 0.9
)

// weightOf trusts vectors less with a list of keywords than with a sentence. Such
// a list is usually a name or a quotation, and models are trained on sentences.
// Only English can be told apart, so text in other scripts counts as a sentence.
func weightOf(question string) float64 {
	for word := range terms.Words(question) {
		if terms.Stop(strings.ToLower(word)) || word[0] >= utf8.RuneSelf {
			return 1
		}
	}
	return 0.25
}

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

	plain := vectors.NewQuery(q.vector)
	query, affinity := plain.Split(indexes)
	matches := query.Search(indexes, nearest)
	if len(matches) == 0 || matches[0].Cosine <= 0 {
		return ranked, lags, nil
	}
	bestCosine, bestScore := matches[0].Cosine, 1.0
	if len(ranked) > 0 {
		bestScore = max(ranked[0].Score, 1e-9)
	}
	matches = slices.DeleteFunc(matches, func(m vectors.Match) bool { return plain.Best(indexes[m.Index], m.ID) < leastCosine })
	fused, likeness := withMatches(ranked, matches, sessions), likenesses{query, bestCosine, map[place]float64{}}
	for i := range fused {
		c := &fused[i]
		words := c.Score / bestScore
		own, stretch := words, words // what has no vector yet is not marked down for it
		if l := shelves[c.Session]; int(c.ID) <= l.through {
			own, stretch = likeness.around(place{l, int(c.ID)})
		}
		meaning := ownWeight*own + stretchWeight*stretch
		if group, ok := shelves[c.Session].Group(int(c.ID)); ok {
			meaning += max(-groupLimit, min(groupLimit, groupWeight*float64(affinity[group]/bestCosine)))
		}
		c.Score = max(0, words+q.weight*meaning)
	}
	// A message that keywords single out, as by a name or an error's text, stays first.
	byScore := func(a, b recall.Candidate) int { return cmp.Compare(b.Score, a.Score) }
	if len(ranked) == 1 || len(ranked) > 1 && ranked[1].Score < clearLead*bestScore {
		fused[0].Score = slices.MinFunc(fused, byScore).Score
	}
	slices.SortStableFunc(fused, byScore)
	return fused, lags, nil
}

type place struct {
	shelf *loaded
	id    int
}

// likenesses are messages' cosines with a query, as shares of the best.
type likenesses struct {
	query *vectors.Query
	best  float32
	known map[place]float64
}

// around returns a message's own likeness, and the greatest in its stretch.
func (l likenesses) around(p place) (own, stretch float64) {
	for at := (place{p.shelf, p.id - stretchReach}); at.id <= p.id+stretchReach; at.id++ {
		likeness, ok := l.known[at]
		if !ok {
			likeness = float64(l.query.Best(&at.shelf.Index, at.id) / l.best)
			l.known[at] = likeness
		}
		stretch = max(stretch, likeness)
	}
	return l.known[p], stretch
}

// withMatches returns the keyword candidates followed by the matches that are not among them.
func withMatches(ranked []recall.Candidate, matches []vectors.Match, sessions []store.Session) []recall.Candidate {
	known := make(map[recall.Candidate]bool, len(ranked))
	for _, c := range ranked {
		known[recall.Candidate{Session: c.Session, ID: c.ID}] = true
	}
	all := slices.Clone(ranked)
	for _, m := range matches {
		if c := (recall.Candidate{Session: sessions[m.Index].Num, ID: transcript.ID(m.ID)}); !known[c] {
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
