package postings

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/recap/recap/store"
)

// maxMergeBytes is the size past which segments are not merged, which bounds
// the pause and the memory of one append.
const maxMergeBytes = 8 << 20

// Append adds the items after [Index.Through]. It merges the batch with the
// latest segments while they are under twice its size, so that their number and
// the times that a posting is rewritten grow only with the logarithm.
func (x *Index) Append(tx store.Tx, b Batch) error {
	last := x.Through() + b.items
	for len(x.segments) > 0 {
		s := x.segments[len(x.segments)-1]
		if size := b.size(); s.size > 2*max(size, blockBytes) || s.size+size > maxMergeBytes {
			break
		}
		older, err := x.read(tx, s)
		if err != nil {
			return err
		}
		if b, err = merge(older, b); err != nil {
			return err
		}
		if err := deletePrefix(tx, x.segmentKey(nil, s)); err != nil {
			return err
		}
		x.segments = slices.Clip(x.segments[:len(x.segments)-1])
	}
	s := segment{first: x.Through() + 1, last: last, docs: b.docs, size: b.size()}
	s.blocks = blocksFor(s.size)
	x.segments = append(x.segments, s)
	if err := x.save(tx); err != nil {
		return err
	}
	return x.write(tx, s, b)
}

func (x *Index) write(tx store.Tx, s segment, b Batch) error {
	if err := tx.Put(Bucket, x.segmentKey(nil, s), b.notes); err != nil {
		return err
	}
	if err := tx.Put(Bucket, x.blockKey(nil, s, filterBlock), newFilter(b.entries)); err != nil {
		return err
	}
	var key, block []byte
	for i, e := range b.entries {
		block = appendEntry(block, e)
		n := blockOf(e.term, s.blocks)
		if i+1 < len(b.entries) && blockOf(b.entries[i+1].term, s.blocks) == n {
			continue
		}
		key = x.blockKey(key[:0], s, n)
		if err := tx.Put(Bucket, key, block); err != nil {
			return err
		}
		block = block[:0]
	}
	return nil
}

func (x *Index) read(tx store.Tx, s segment) (Batch, error) {
	b := Batch{items: s.last - s.first + 1, docs: s.docs}
	prefix := x.segmentKey(nil, s)
	var blocks []byte
	misplaced := false
	err := tx.Scan(Bucket, prefix, after(prefix), func(key, value []byte) bool {
		switch len(key) - len(prefix) {
		case 0:
			b.notes = bytes.Clone(value)
		case 2:
			e, _, err := nextEntry(value)
			misplaced = err != nil || blockOf(e.term, s.blocks) != int(binary.BigEndian.Uint16(key[len(prefix):]))
			blocks = append(blocks, value...)
		}
		return !misplaced
	})
	if misplaced {
		return b, ErrCorrupt
	}
	for err == nil && len(blocks) > 0 {
		var e entry
		e, blocks, err = nextEntry(blocks)
		b.entries = append(b.entries, e)
	}
	return b, err
}

// merge returns the batch of a's items followed by b's.
func merge(a, b Batch) (Batch, error) {
	m := Batch{items: a.items + b.items, docs: a.docs + b.docs, notes: slices.Concat(a.notes, b.notes)}
	m.entries = make([]entry, 0, len(a.entries)+len(b.entries))
	lists := make([]byte, 0, a.size()+b.size())
	var ps []Posting
	for _, e := range b.entries {
		for len(a.entries) > 0 && a.entries[0].term < e.term {
			m.entries, a.entries = append(m.entries, a.entries[0]), a.entries[1:]
		}
		var err error
		if ps = ps[:0]; len(a.entries) > 0 && a.entries[0].term == e.term {
			if ps, err = decode(ps, a.entries[0].list, 0, a.docs); err != nil {
				return m, err
			}
			a.entries = a.entries[1:]
		}
		if ps, err = decode(ps, e.list, uint32(a.docs), b.docs); err != nil {
			return m, err
		}
		start, previous := len(lists), uint32(0)
		for _, p := range ps {
			lists, previous = appendPosting(lists, p.Doc-previous, byte(p.Count)), p.Doc
		}
		m.entries = append(m.entries, entry{e.term, lists[start:]})
	}
	m.entries = append(m.entries, a.entries...)
	return m, nil
}

// A Sum is a checksum of an index's content that does not depend on how it is
// divided into segments. The zero value is that of the empty index.
type Sum struct {
	items, docs int
	notes       uint32
	postings    uint64
}

// Add extends the sum by a batch.
func (sum *Sum) Add(b Batch) (err error) {
	var ps []Posting
	for _, e := range b.entries {
		if ps, err = decode(ps[:0], e.list, uint32(sum.docs), b.docs); err != nil {
			return err
		}
		for _, p := range ps {
			sum.postings += (uint64(e.term)<<1 | 1) * (uint64(p.Doc)<<8 | uint64(p.Count))
		}
	}
	sum.items, sum.docs = sum.items+b.items, sum.docs+b.docs
	sum.notes = crc32.Update(sum.notes, crc32.IEEETable, b.notes)
	return nil
}

// Sum reads the whole index and returns its checksum.
func (x *Index) Sum(tx store.Tx) (sum Sum, err error) {
	for _, s := range x.segments {
		b, err := x.read(tx, s)
		if err != nil {
			return sum, err
		}
		stored, err := tx.Get(Bucket, x.blockKey(nil, s, filterBlock))
		if err != nil {
			return sum, err
		}
		if !bytes.Equal(stored, newFilter(b.entries)) || b.size() != s.size || s.blocks != blocksFor(s.size) {
			return sum, ErrCorrupt
		}
		if err := sum.Add(b); err != nil {
			return sum, err
		}
	}
	return sum, nil
}
