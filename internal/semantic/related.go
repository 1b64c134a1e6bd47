package semantic

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/raptor"
	"github.com/recap/recap/internal/vectors"
)

const (
	excerptPassages  = 3
	excerptDiversity = 0.3
	nearestTopics    = 3
	topicEase        = 0.8 // of the floor, for a checkpoint of a near topic
	sameAsKnown      = 0.9 // trigram cosine at which a passage adds nothing
)

// An Excerpt is the passages of a checkpoint that bear on a query, best first.
type Excerpt struct {
	*Checkpoint
	Passages []string
	Score    float64 // the best one's cosine

	vector []float32
}

// A Selection says which excerpts are wanted.
type Selection struct {
	Limit int
	Floor func(*Checkpoint) float64 // the least cosine of a passage
	Known []string                  // passages that the reader has already
	Tree  *raptor.Node              // of the same checkpoints, or nil
}

// Select returns excerpts of the checkpoints that are most relevant and least
// alike. Summaries repeat their predecessors, so a passage is given only once,
// for the first checkpoint that has it. With a tree, the checkpoints of the
// topics nearest to the query have a lower floor.
func (s Selection) Select(ctx context.Context, q Query, all []Checkpoint) ([]Excerpt, error) {
	eased := map[int]bool{}
	if s.Tree != nil {
		for _, topic := range s.Tree.Nearest(q.vector, nearestTopics) {
			for _, leaf := range topic.Leaves {
				eased[leaf] = float64(topic.Cosine(q.vector)) >= topicEase*s.Floor(&all[leaf])
			}
		}
	}
	known, err := embed.Trigram{}.Embed(ctx, s.Known)
	if err != nil {
		return nil, err
	}
	var excerpts []Excerpt
	var scores []float64
	var points [][]float32
	for i := range all {
		floor := s.Floor(&all[i])
		if eased[i] {
			floor *= topicEase
		}
		e, err := excerpt(ctx, q, &all[i], floor, &known)
		if err != nil {
			return nil, err
		}
		if len(e.Passages) > 0 {
			excerpts, scores, points = append(excerpts, e), append(scores, e.Score), append(points, e.vector)
		}
	}
	return vectors.Pick(excerpts, vectors.Diversify(scores, points, excerptDiversity, s.Limit)), nil
}

// excerpt takes the best passages that are like none of the known, and adds them to those.
func excerpt(ctx context.Context, q Query, c *Checkpoint, floor float64, known *[][]float32) (Excerpt, error) {
	var places []int
	cosines := make([]float64, len(c.Vectors))
	for i, v := range c.Vectors {
		if cosines[i] = float64(embed.Cosine(q.vector, v)); cosines[i] >= floor {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(cosines[b], cosines[a]) })
	spellings, err := embed.Trigram{}.Embed(ctx, vectors.Pick(c.Passages, places))
	e := Excerpt{Checkpoint: c}
	for i, spelling := range spellings {
		if slices.ContainsFunc(*known, func(v []float32) bool { return embed.Cosine(v, spelling) >= sameAsKnown }) {
			continue
		}
		if e.Passages == nil {
			e.Score, e.vector = cosines[places[i]], c.Vectors[places[i]]
		}
		*known, e.Passages = append(*known, spelling), append(e.Passages, c.Passages[places[i]])
		if len(e.Passages) == excerptPassages {
			break
		}
	}
	return e, err
}
