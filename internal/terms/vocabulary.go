package terms

import (
	"hash/maphash"
	"math/bits"
)

// A Hash stands for a term. It has 48 bits, so the odds that a term collides
// with one of a million others are four in a billion.
type Hash uint64

// HashOf returns the hash of a term, which is the same in every process.
func HashOf(term string) Hash {
	h := uint64(14695981039346656037) // FNV-1a, then a mix that evens out the top bits
	for i := range len(term) {
		h = (h ^ uint64(term[i])) * 1099511628211
	}
	return Hash((h ^ h>>32) * 0x9E3779B97F4A7C15 >> 16)
}

// A Vocabulary numbers terms from zero and remembers the terms of each word, so
// that a word is split and stemmed once. The zero value is empty.
type Vocabulary struct {
	// Hashes has the hash of each term by its number.
	Hashes []Hash

	seed    maphash.Seed
	words   table // by a word's 64-bit hash: its only term, or where its terms are in lists
	numbers table // by a term's hash
	lists   []uint32
	pieces  []string
}

// Len returns the number of words remembered.
func (v *Vocabulary) Len() int { return v.words.used }

// Append appends the numbers of the terms of a word and of all its pieces.
func (v *Vocabulary) Append(numbers []uint32, word string) []uint32 {
	if v.words.slots == nil {
		v.seed = maphash.MakeSeed()
		v.words.grow()
		v.numbers.grow()
	}
	key := maphash.String(v.seed, word) | 1
	if known := v.words.find(key); known.key != 0 {
		if known.count == 1 {
			return append(numbers, known.value)
		}
		return append(numbers, v.lists[known.value:][:known.count]...)
	}

	first, outer := len(numbers), len(v.pieces)
	term, pieces := Split(word, v.pieces)
	v.pieces = pieces
	if term != "" {
		numbers = append(numbers, v.number(HashOf(term)))
	}
	for i := outer; i < len(pieces); i++ {
		numbers = v.Append(numbers, v.pieces[i])
	}
	clear(v.pieces[outer:]) // or they would keep the text alive
	v.pieces = v.pieces[:outer]
	switch own := numbers[first:]; {
	case len(own) == 1:
		v.words.add(slot{key, own[0], 1})
	case len(word) <= maxName:
		v.words.add(slot{key, uint32(len(v.lists)), uint32(len(own))})
		v.lists = append(v.lists, own...)
	}
	return numbers
}

func (v *Vocabulary) number(h Hash) uint32 {
	key := uint64(h)<<16 | 1
	if known := v.numbers.find(key); known.key != 0 {
		return known.value
	}
	v.numbers.add(slot{key: key, value: uint32(len(v.Hashes))})
	v.Hashes = append(v.Hashes, h)
	return uint32(len(v.Hashes) - 1)
}

// A table maps keys that are already hashes, and never zero. It is asked for
// every word of every message, and takes half the time of a Go map.
type table struct {
	slots []slot
	shift int
	used  int
}

type slot struct {
	key          uint64
	value, count uint32
}

// find returns the key's slot, or the empty one where it belongs.
func (t *table) find(key uint64) *slot {
	for i := int(key >> (t.shift & 63)); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.key == key || s.key == 0 {
			return s
		}
	}
}

func (t *table) add(s slot) {
	*t.find(s.key) = s
	if t.used++; t.used > len(t.slots)*5/8 {
		t.grow()
	}
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]slot, max(256, 2*len(old)))
	t.shift = 64 - bits.TrailingZeros(uint(len(t.slots)))
	for _, s := range old {
		if s.key != 0 {
			*t.find(s.key) = s
		}
	}
}
