package vectors

import (
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/recap/recap/embed"
)

// minGroup is how many vectors a group needs for its mean to stand for more than
// a few of them.
const minGroup = 20

// Split takes the query apart. What all the indexes' vectors share says nothing
// of where to look, and is dropped. What a group's vectors share tells only of
// the group: that is the affinity, which is zero on average. The rest tells which
// of them is meant.
func (q *Query) Split(indexes []*Index) (rest *Query, affinity [Groups]float32) {
	var sums [Groups][]float32
	var counts [Groups]int
	for g := range sums {
		sums[g] = make([]float32, len(q.vector))
		for _, x := range indexes {
			if x.counts[g] > 0 && x.width == len(q.vector) && x.width > 0 {
				vek32.Add_Inplace(sums[g], x.sums[g])
				counts[g] += x.counts[g]
			}
		}
	}
	distinctive, v := slices.Clone(q.vector), slices.Clone(q.vector)
	remove(distinctive, embed.Mean(sums[:]))

	var axes [][]float32
	for g, sum := range sums {
		if counts[g] < minGroup {
			continue
		}
		affinity[g] = embed.Cosine(distinctive, sum) / float32(counts[g])
		for _, axis := range axes {
			remove(sum, axis)
		}
		embed.Normalize(sum)
		remove(v, sum)
		axes = append(axes, sum)
	}
	return NewQuery(v), affinity
}

// remove makes v a unit vector at right angles to the unit vector axis.
func remove(v, axis []float32) {
	if along := embed.Cosine(v, axis); along != 0 {
		vek32.Sub_Inplace(v, vek32.MulNumber(axis, along))
		embed.Normalize(v)
	}
}
