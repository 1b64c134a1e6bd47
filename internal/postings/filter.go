package postings

import (
	"encoding/binary"

	"github.com/recap/recap/internal/terms"
)

// A filter is a Bloom filter of a segment's terms, at a byte for each. Most
// terms of a query are missing from most segments, and it spares 19 in 20 of
// those reads. A term's bits lie in eight adjacent bytes.
type filter []byte

const filterWord = 8

func newFilter(entries []entry) filter {
	f := make(filter, (len(entries)/filterWord+1)*filterWord)
	for _, e := range entries {
		word := f.word(e.term)
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|bitsOf(e.term))
	}
	return f
}

// mayHave is true of every term if the filter has not been loaded.
func (f filter) mayHave(term terms.Hash) bool {
	return len(f) < filterWord || binary.LittleEndian.Uint64(f.word(term))&bitsOf(term) == bitsOf(term)
}

func (f filter) word(term terms.Hash) []byte { return f[blockOf(term, len(f)/filterWord)*filterWord:] }

func bitsOf(term terms.Hash) uint64 {
	return 1<<(term&63) | 1<<(term>>6&63) | 1<<(term>>12&63) | 1<<(term>>18&63)
}
