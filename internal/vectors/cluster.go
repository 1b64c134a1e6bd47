package vectors

import (
	"math/rand/v2"
	"slices"

	"github.com/recap/recap/embed"
)

const clusterRounds = 6

// Cluster divides vectors into at most k groups by spherical k-means, seeded as
// k-means++ from a fixed source. Each group is a list of ascending places, and
// none is empty.
func Cluster(vectors [][]float32, k int) [][]int {
	if len(vectors) == 0 {
		return nil
	}
	centres := seed(vectors, k)
	var groups [][]int
	for range clusterRounds {
		next := make([][]int, len(centres))
		for i, v := range vectors {
			c := nearest(centres, v)
			next[c] = append(next[c], i)
		}
		next = slices.DeleteFunc(next, func(g []int) bool { return len(g) == 0 })
		if slices.EqualFunc(groups, next, slices.Equal) {
			break
		}
		groups, centres = next, centres[:0]
		for _, g := range groups {
			centres = append(centres, embed.Mean(Pick(vectors, g)))
		}
	}
	return groups
}

// Pick returns the items at the given places.
func Pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// seed draws each centre with a chance that grows with its distance from those
// before it.
func seed(vectors [][]float32, k int) [][]float32 {
	random := rand.New(rand.NewPCG(1, 1))
	centres := [][]float32{vectors[0]}
	distances := slices.Repeat([]float64{2}, len(vectors))
	for len(centres) < k {
		total := 0.0
		for i, v := range vectors {
			distances[i] = max(0, min(distances[i], 1-float64(embed.Cosine(v, centres[len(centres)-1]))))
			total += distances[i]
		}
		i := 0
		for rest := total*random.Float64() - distances[0]; rest > 0 && i < len(vectors)-1; rest -= distances[i] {
			i++
		}
		centres = append(centres, vectors[i])
	}
	return centres
}

func nearest(centres [][]float32, v []float32) int {
	best, bestCosine := 0, float32(-2)
	for i, c := range centres {
		if cosine := embed.Cosine(c, v); cosine > bestCosine {
			best, bestCosine = i, cosine
		}
	}
	return best
}
