package terms

import "strings"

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

	numbers map[Hash]uint32
	words   map[string]span
	lists   []uint32
	pieces  []string
}

type span struct{ from, to uint32 }

// Len returns the number of words remembered.
func (v *Vocabulary) Len() int { return len(v.words) }

// Append appends the numbers of the terms of a word and of all its pieces.
func (v *Vocabulary) Append(numbers []uint32, word string) []uint32 {
	if known, ok := v.words[word]; ok {
		if known.to-known.from == 1 {
			return append(numbers, v.lists[known.from])
		}
		return append(numbers, v.lists[known.from:known.to]...)
	}
	if v.words == nil {
		v.words, v.numbers = map[string]span{}, map[Hash]uint32{}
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
	v.pieces = v.pieces[:outer]
	if len(word) <= maxName {
		from := uint32(len(v.lists))
		v.lists = append(v.lists, numbers[first:]...)
		v.words[strings.Clone(word)] = span{from, uint32(len(v.lists))}
	}
	return numbers
}

func (v *Vocabulary) number(h Hash) uint32 {
	n, ok := v.numbers[h]
	if !ok {
		n = uint32(len(v.Hashes))
		v.numbers[h] = n
		v.Hashes = append(v.Hashes, h)
	}
	return n
}
