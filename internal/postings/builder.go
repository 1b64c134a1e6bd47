package postings

import (
	"cmp"
	"slices"

	"github.com/recap/recap/internal/terms"
)

// A Builder inverts documents into a [Batch]. The zero value is empty.
type Builder struct {
	words   terms.Vocabulary
	numbers []uint32 // scratch
	states  []termState
	seen    []uint32 // for each document its distinct terms, as number<<8 | count
	ends    []uint32 // where each document ends in seen
}

type termState struct {
	place uint32 // 1 + the index of the term's latest entry in seen
	docs  uint32
}

// maxSeen bounds a batch, and so the memory that indexing takes.
const maxSeen = 1 << 20

// MaxItemBytes is the most text that one item may add. It keeps the number of a
// term within 24 bits.
const MaxItemBytes = 8 << 20

// Full reports whether the batch should be finished before the next item.
func (b *Builder) Full() bool { return len(b.seen) >= maxSeen }

// Add adds a document and returns its length in terms.
func (b *Builder) Add(text string) (length int) {
	numbers := b.numbers[:0]
	for start, end := terms.Next(text, 0); start < end; start, end = terms.Next(text, end) {
		numbers = b.words.Append(numbers, text[start:end])
	}
	b.numbers = numbers
	b.seen = doubled(b.seen, len(b.seen)+len(numbers))
	b.states = append(doubled(b.states, len(b.words.Hashes)), make([]termState, len(b.words.Hashes)-len(b.states))...)
	first := uint32(len(b.seen))
	for _, n := range numbers {
		switch s := &b.states[n]; {
		case s.place <= first:
			b.seen = append(b.seen, n<<8|1)
			s.place, s.docs = uint32(len(b.seen)), s.docs+1
		case byte(b.seen[s.place-1]) < maxCount:
			b.seen[s.place-1]++
		}
	}
	b.ends = append(b.ends, uint32(len(b.seen)))
	return len(numbers)
}

// doubled returns s with room for n. Growing by a quarter, as append does, would
// allocate five times the final size.
func doubled[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(n, 2*cap(s))), s...)
}

// A Batch is a segment that has not been stored yet.
type Batch struct {
	items, docs int
	entries     []entry // in ascending order of term
	notes       []byte
}

// Finish returns the documents as the batch of so many items and empties the
// builder. The notes are the owner's; merging segments concatenates them.
func (b *Builder) Finish(items int, notes []byte) Batch {
	// A counting sort by term, after which place is where a term's postings end.
	var total uint32
	for i := range b.states {
		b.states[i].place = total
		total += b.states[i].docs
	}
	docs, counts := make([]uint32, total), make([]byte, total)
	var from uint32
	for doc, end := range b.ends {
		for _, seen := range b.seen[from:end] {
			s := &b.states[seen>>8]
			docs[s.place], counts[s.place] = uint32(doc), byte(seen)
			s.place++
		}
		from = end
	}

	batch := Batch{items: items, docs: len(b.ends), notes: notes, entries: make([]entry, len(b.states))}
	lists := make([]byte, 0, 2*total)
	for n, s := range b.states {
		start, previous := len(lists), uint32(0)
		for i := s.place - s.docs; i < s.place; i++ {
			lists, previous = appendPosting(lists, docs[i]-previous, counts[i]), docs[i]
		}
		batch.entries[n] = entry{b.words.Hashes[n], lists[start:]}
	}
	slices.SortFunc(batch.entries, func(a, b entry) int { return cmp.Compare(a.term, b.term) })
	*b = Builder{numbers: b.numbers, states: b.states[:0], seen: b.seen[:0], ends: b.ends[:0]}
	return batch
}

func (b *Batch) size() (n int) {
	for _, e := range b.entries {
		n += termBytes + 1 + len(e.list)
	}
	return n
}
