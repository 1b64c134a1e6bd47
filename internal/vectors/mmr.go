package vectors

import "github.com/recap/recap/embed"

// Diversify returns the places of up to k items in order of maximal marginal
// relevance: each is the best by (1-diversity)·relevance less diversity times
// its greatest cosine with one before it. Relevance should run from 0 to 1.
func Diversify(relevance []float64, vectors [][]float32, diversity float64, k int) []int {
	order := make([]int, 0, min(k, len(relevance)))
	taken := make([]bool, len(relevance))
	overlap := make([]float64, len(relevance))
	for len(order) < cap(order) {
		best, bestScore := -1, 0.0
		for i := range relevance {
			if taken[i] {
				continue
			}
			if n := len(order); n > 0 {
				overlap[i] = max(overlap[i], float64(embed.Cosine(vectors[i], vectors[order[n-1]])))
			}
			if score := (1-diversity)*relevance[i] - diversity*overlap[i]; best < 0 || score > bestScore {
				best, bestScore = i, score
			}
		}
		order, taken[best] = append(order, best), true
	}
	return order
}
