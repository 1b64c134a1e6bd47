// Package linear is logistic regression on hashed features. A fitted [Model] is a
// string that needs no loading, and scores alike on every platform.
package linear

import (
	"math"
	"sort"
)

// A Feature is the hash of something that an example has.
type Feature uint64

// Word returns the feature that stands for a word.
func Word(word string) (f Feature) {
	for _, r := range word {
		f = f.And(Feature(r))
	}
	return f
}

// And returns the feature that stands for f followed by g.
func (f Feature) And(g Feature) Feature {
	h := (f*0x9e3779b97f4a7c15 + g + 1) * 0xbf58476d1ce4e5b9
	return h ^ h>>29
}

// key is as much of a feature as a model keeps. Zero is the key of the bias.
func (f Feature) key() uint32 { return max(1, uint32(f>>40)) }

// A Model is records of four bytes in ascending order: a key of three, and a signed
// weight in units of a step.
type Model string

const (
	recordSize = 4
	step       = 0.125
)

// Score returns the log odds that an example with these distinct features is positive.
func (m Model) Score(features []Feature) float64 {
	sum := 0
	for _, f := range features {
		sum += m.weight(f.key())
	}
	return step * (float64(m.weight(0)) + float64(sum)/norm(features))
}

// norm keeps a long example from outweighing a short one.
func norm(features []Feature) float64 { return math.Sqrt(float64(max(1, len(features)))) }

func (m Model) weight(key uint32) int {
	keyAt := func(i int) uint32 {
		r := m[i*recordSize:]
		return uint32(r[0])<<16 | uint32(r[1])<<8 | uint32(r[2])
	}
	n := len(m) / recordSize
	if i := sort.Search(n, func(i int) bool { return keyAt(i) >= key }); i < n && keyAt(i) == key {
		return int(int8(m[i*recordSize+3]))
	}
	return 0
}
