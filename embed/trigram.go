package embed

import (
	"context"
	"unicode"
	"unicode/utf8"

	"github.com/viterin/vek/vek32"
)

const (
	trigramBits  = 9
	trigramWidth = 1 << trigramBits
)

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
	values := make([]float32, len(texts)*trigramWidth)
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vectors[i] = values[i*trigramWidth:][:trigramWidth:trigramWidth]
		embedTrigrams(vectors[i], text)
	}
	return vectors, nil
}

// embedTrigrams caps each bucket, so that common trigrams do not drown the rest.
// The squares are then small multiples of a quarter, whose sum is exact in any
// order and so has the same bits on every processor.
func embedTrigrams(v []float32, text string) {
	const most = 1.5
	var c trigramCounter
	c.read(text)
	vek32.FromInt32_Into(v, c.buckets[:])
	vek32.MinimumNumber_Inplace(v, most)
	vek32.MaximumNumber_Inplace(v, -most)
	Normalize(v)
}

// A trigramCounter slides a window of three code points over text, in which zero
// stands for whatever is between words. It counts the windows that have a letter
// in the middle, and ideographs also alone, since each is nearly a word.
type trigramCounter struct {
	buckets [trigramWidth]int32
	window  uint64
	inWord  int32 // 1 if the window ends with a letter
}

const runeBits = 21

func (c *trigramCounter) read(text string) {
	for size := 1; size > 0; text = text[size:] {
		text = c.readASCII(text)
		var r rune
		r, size = utf8.DecodeRuneInString(text)
		if r >= '\u2000' && r < '\u2c00' || !unicode.IsLetter(r) && !unicode.In(r, unicode.M, unicode.N) {
			r = 0 // typographic signs and boxes are frequent enough to be asked about first
		} else if unicode.Is(unicode.Han, r) {
			c.count(uint64(r), 1)
		}
		c.window = c.window<<runeBits | uint64(unicode.ToLower(r))
		c.count(c.window, c.inWord)
		c.inWord = min(r, 1)
	}
}

// readASCII returns the text from its first other byte on. Its loop has no branch
// that depends on the letters.
func (c *trigramCounter) readASCII(text string) string {
	window, inWord, i := c.window, c.inWord, 0
	for ; i < len(text) && text[i] < utf8.RuneSelf; i++ {
		letter := asciiLetters[text[i]]
		window = window<<runeBits | uint64(letter)
		c.count(window, inWord)
		inWord = (int32(letter) + 0xff) >> 8
	}
	c.window, c.inWord = window, inWord
	return text[i:]
}

// count adds n to a window's bucket or takes it away, so that collisions cancel
// out. The multiplier is even, which drops the bit that is left of a fourth code point.
func (c *trigramCounter) count(window uint64, n int32) {
	h := window * 0x9e3779b97f4a7c16
	c.buckets[h>>(64-trigramBits)] += n * (int32(h>>(62-trigramBits))&2 - 1)
}

// asciiLetters maps letters to lower case, digits to themselves and the rest to zero.
const asciiLetters = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"0123456789\x00\x00\x00\x00\x00\x00" +
	"\x00abcdefghijklmnopqrstuvwxyz\x00\x00\x00\x00\x00" +
	"\x00abcdefghijklmnopqrstuvwxyz\x00\x00\x00\x00\x00"
