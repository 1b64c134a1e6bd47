package dedup

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/vectors"
	"github.com/recap/recap/transcript"
)

// Bounds on the work for one message and for one pair.
const (
	maxSweepPairs = 8
	maxAlignments = 64
)

// Sweep is the offline pass, after SemDeDup (Abbas et al., 2023). It clusters
// messages by their vectors, given in the order of their ids, and looks at the
// close pairs in each cluster. It folds the earlier message if the later holds
// all of it, and reports the others as [Distinct]. It is deterministic.
func (c *Cascade) Sweep(ctx context.Context, ids []transcript.ID, points [][]float32, load Loader) (pairs []Pair, _ error) {
	if len(ids) != len(points) {
		return nil, fmt.Errorf("dedup: %d vectors for %d messages", len(points), len(ids))
	}
	for _, cluster := range vectors.Cluster(points, int(math.Sqrt(float64(len(points)))/4)) {
		ids, points := vectors.Pick(ids, cluster), vectors.Pick(points, cluster)
		for i := range ids {
			pair, err := c.sweepFirst(ids[i:], points[i:], load)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			if pair.Outcome != "" {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, nil
}

// sweepFirst pairs the first message with one that holds it, or else with the first that is close.
func (c *Cascade) sweepFirst(ids []transcript.ID, points [][]float32, load Loader) (found Pair, _ error) {
	var earlier *Text
	for i, tries := 1, 0; i < len(ids) && tries < maxSweepPairs && !found.Repeat(); i++ {
		cosine := min(1, float64(embed.Cosine(points[0], points[i])))
		if cosine < c.options.SweepCosine {
			continue
		}
		if tries++; earlier == nil {
			m, err := load(ids[0])
			if err != nil {
				return Pair{}, err
			}
			earlier = NewText(m)
		}
		m, err := load(ids[i])
		if err != nil {
			return Pair{}, err
		}
		later, v := NewText(m), Verdict{Outcome: Folded, Tier: SemDeDup, Score: cosine}
		if earlier.kind != later.kind || earlier.kind == "" {
			continue
		}
		if !holds(later.tokens(L0), earlier.tokens(L0)) {
			if v.Difference = differ(earlier.tokens(L2), later.tokens(L2)); v.Difference != "" {
				v.Outcome = Distinct
			}
		}
		if v.Repeat() || found.Outcome == "" {
			found = Pair{ids[0], ids[i], v}
		}
	}
	return found, nil
}

// holds reports whether part is a run of whole lines or sentences of whole.
func holds(whole, part []token) bool {
	begins := func(i int) bool { return i == 0 || whole[i].indent >= 0 || endsPhrase(whole, i-1, ".!?") }
	ends := func(i int) bool { return i == len(whole) || begins(i) || endsPhrase(whole, i, ".!") }
	for i, tries := 0, 0; len(part) > 0 && i+len(part) <= len(whole) && tries < maxAlignments; i++ {
		if whole[i].text != part[0].text || !begins(i) || !ends(i+len(part)) {
			continue
		}
		if tries++; differ(part, whole[i:i+len(part)]) == "" {
			return true
		}
	}
	return false
}
