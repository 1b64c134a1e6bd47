// Package embed turns text into vectors, so that texts can be compared by the
// cosine between them.
//
// [Trigram] is the default. It needs no model and compares spelling. [HTTP]
// asks a server on this machine and compares meaning. Package embedtest checks
// an [Embedder] of your own.
package embed

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/viterin/vek/vek32"
)

// An Embedder maps texts to vectors. It must be safe for concurrent use.
type Embedder interface {
	// Space names the vector space. The name is constant and not empty, and
	// differs between embedders whose vectors cannot be compared.
	Space() string

	// Embed returns one vector for each text, in order. All have the same width
	// and unit length, except that a blank text may have a vector of zeros or
	// none. A vector does not depend on the rest of the batch, and belongs to the
	// caller. Embed returns promptly, with the context's error, once ctx is done.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// MaxDimension is the greatest width of a vector.
const MaxDimension = 8192

// ErrBadVectors means that an embedder broke the rules of [Embedder.Embed].
var ErrBadVectors = errors.New("embed: bad vectors")

// Checked calls e.Embed and makes sure of the vectors' count, width and values,
// and scales them to unit length. Code that stores vectors embeds through it.
func Checked(ctx context.Context, e Embedder, texts []string) ([][]float32, error) {
	vectors, err := e.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if _, err := normalizeAll(vectors, len(texts), 0); err != nil {
		return nil, err
	}
	return vectors, nil
}

// normalizeAll checks and scales count vectors of the given width, or of any
// one width if that is zero. It returns the width.
func normalizeAll(vectors [][]float32, count, width int) (int, error) {
	if len(vectors) != count {
		return 0, fmt.Errorf("%w: got %d for %d texts", ErrBadVectors, len(vectors), count)
	}
	for _, v := range vectors {
		if len(v) == 0 {
			continue
		}
		if width == 0 {
			width = min(len(v), MaxDimension)
		}
		if len(v) != width {
			return 0, fmt.Errorf("%w: got %d dimensions, want %d", ErrBadVectors, len(v), width)
		}
		if length := float64(Normalize(v)); math.IsNaN(length) || math.IsInf(length, 0) {
			return 0, fmt.Errorf("%w: a value is not finite", ErrBadVectors)
		}
	}
	return width, nil
}

// Normalize scales v to unit length, unless it is all zeros, and returns the
// length that it had.
func Normalize(v []float32) float32 {
	length := float32(math.Sqrt(float64(Cosine(v, v))))
	if length > 0 {
		vek32.MulNumber_Inplace(v, 1/length)
	}
	return length
}

// Cosine returns the similarity of two unit vectors of one space, from -1 to 1.
// It is zero if either is empty or their widths differ.
func Cosine(a, b []float32) float32 {
	if len(a) == 0 || len(a) != len(b) {
		return 0
	}
	return vek32.Dot(a, b)
}

// Mean returns the unit vector in the middle of the given ones, which stands
// for a text whose chunks they are. It is nil if they are all empty.
func Mean(vectors [][]float32) []float32 {
	var sum []float32
	for _, v := range vectors {
		if sum == nil && len(v) > 0 {
			sum = make([]float32, len(v))
		}
		if len(v) > 0 && len(v) == len(sum) {
			vek32.Add_Inplace(sum, v)
		}
	}
	Normalize(sum)
	return sum
}
