// Package raptor groups checkpoints into a tree of topics, after RAPTOR (Sarthi
// et al., 2024). Summaries are extractive, so a topic says nothing that its
// checkpoints do not.
package raptor

import (
	"cmp"
	"slices"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/vectors"
)

const (
	minSplit        = 10 // leaves in a node that has children
	fanOut          = 5
	maxDepth        = 3
	summaryPassages = 3
)

// A Leaf is a checkpoint's passages, each with its vector.
type Leaf struct {
	Passages []string
	Vectors  [][]float32
}

// A Node is a topic.
type Node struct {
	Leaves   []int    // places among those that the tree was built from
	Summary  []string // the passages that are most typical of it
	Children []*Node

	centroid []float32
}

// Build returns the root of the tree. The same leaves give the same tree.
func Build(leaves []Leaf) *Node {
	means, all := make([][]float32, len(leaves)), make([]int, len(leaves))
	for i, leaf := range leaves {
		means[i], all[i] = embed.Mean(leaf.Vectors), i
	}
	var build func(places []int, depth int) *Node
	build = func(places []int, depth int) *Node {
		own := vectors.Pick(means, places)
		n := &Node{Leaves: places, centroid: embed.Mean(own)}
		n.summarize(vectors.Pick(leaves, places))
		if len(places) < minSplit || depth == maxDepth {
			return n
		}
		if groups := vectors.Cluster(own, fanOut); len(groups) > 1 {
			for _, group := range groups {
				n.Children = append(n.Children, build(vectors.Pick(places, group), depth+1))
			}
		}
		return n
	}
	return build(all, 0)
}

func (n *Node) summarize(leaves []Leaf) {
	var passages []string
	var points [][]float32
	var typical []float64
	seen := map[string]bool{}
	for _, leaf := range leaves {
		for i, p := range leaf.Passages {
			if !seen[p] {
				seen[p], passages, points = true, append(passages, p), append(points, leaf.Vectors[i])
				typical = append(typical, float64(embed.Cosine(n.centroid, leaf.Vectors[i])))
			}
		}
	}
	n.Summary = vectors.Pick(passages, vectors.Diversify(typical, points, 0.3, summaryPassages))
}

// Nearest descends the tree and returns the k topics without children that are
// nearest to the query, best first.
func (n *Node) Nearest(query []float32, k int) []*Node {
	beam := []*Node{n}
	for slices.ContainsFunc(beam, func(n *Node) bool { return n.Children != nil }) {
		var next []*Node
		for _, n := range beam {
			if next = append(next, n.Children...); n.Children == nil {
				next = append(next, n)
			}
		}
		slices.SortStableFunc(next, func(a, b *Node) int { return cmp.Compare(b.Cosine(query), a.Cosine(query)) })
		beam = next[:min(k, len(next))]
	}
	return beam
}

// Cosine returns the similarity of a query and the topic as a whole.
func (n *Node) Cosine(query []float32) float32 { return embed.Cosine(n.centroid, query) }
