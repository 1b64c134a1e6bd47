package embed

import (
	"context"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/viterin/vek/vek32"
)

// TrigramDimension is the width of [Trigram]'s vectors.
const TrigramDimension = 1 << trigramBits

const trigramBits = 9

// Trigram is the default [Embedder]. It hashes the three-letter runs of each
// word, ignoring case, so it finds texts that are spelled alike in any script.
// It is deterministic and so fast that its vectors are never stored.
//
// Long texts of one language share most trigrams: embed their [Chunks].
type Trigram struct{}

// Space implements [Embedder].
func (Trigram) Space() string { return "trigram/1" }

// Embed implements [Embedder]. It fails only if ctx is done.
func (Trigram) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	values := make([]float32, len(texts)*TrigramDimension)
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vectors[i] = values[i*TrigramDimension:][:TrigramDimension:TrigramDimension]
		embedTrigrams(vectors[i], text)
	}
	return vectors, nil
}

// embedTrigrams counts trigrams into signed buckets, so that collisions cancel
// out, and weighs each by the root of its count, so that common ones do not
// drown the rest.
func embedTrigrams(v []float32, text string) {
	var counts [2 * TrigramDimension]float32
	countTrigrams(&counts, text)
	plus, minus := counts[:TrigramDimension], counts[TrigramDimension:]
	for i := range v {
		v[i] = root(plus[i]) - root(minus[i])
	}
	// The sum is taken in a fixed order, for the same bits on every processor.
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if squares > 0 {
		vek32.MulNumber_Inplace(v, float32(1/math.Sqrt(squares)))
	}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// countTrigrams slides a window of three code points over text, in which zero
// stands for whatever is between words. It counts the windows that have a
// letter in the middle, and ideographs also alone, since each is nearly a word.
func countTrigrams(counts *[2 * TrigramDimension]float32, text string) {
	const (
		runeBits = 21
		middle   = (1<<runeBits - 1) << runeBits
	)
	var window uint64
	slide := func(r rune) {
		window = (window<<runeBits | uint64(r)) & (1<<(3*runeBits) - 1)
		if window&middle != 0 {
			counts[bucket(window)]++
		}
	}
	for _, r := range text {
		if r < utf8.RuneSelf {
			slide(rune(asciiLetters[r]))
			continue
		}
		if unicode.Is(unicode.Han, r) {
			counts[bucket(uint64(r))]++
		} else if !unicode.In(r, unicode.L, unicode.M, unicode.N) {
			r = 0
		}
		slide(unicode.ToLower(r))
	}
	slide(0)
}

func bucket(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93 >> (64 - trigramBits - 1)
}

// asciiLetters maps letters to lower case, digits to themselves and the rest to zero.
const asciiLetters = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"0123456789\x00\x00\x00\x00\x00\x00" +
	"\x00abcdefghijklmnopqrstuvwxyz\x00\x00\x00\x00\x00" +
	"\x00abcdefghijklmnopqrstuvwxyz\x00\x00\x00\x00\x00"
