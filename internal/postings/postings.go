// Package postings keeps inverted indexes in a store, one for each owner.
//
// An index covers its owner's items from 1 to a watermark. An item gives any
// number of documents, which are numbered from zero in order. The index is a
// list of immutable segments, each a hash table of terms whose slots are rows
// of the store, so a term costs one read per segment and nothing is loaded
// beforehand. All changes happen in the caller's transaction.
package postings

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/store"
)

// Bucket holds every index. Keys begin with the owner as a varint:
//
//	owner               the list of segments
//	owner first         a segment's notes; first is its first item
//	owner first 0       its filter
//	owner first block   a block of terms; block is two bytes
const Bucket = "postings"

// ErrCorrupt reports rows that this package cannot have written.
var ErrCorrupt = errors.New("the keyword index is damaged and must be rebuilt")

// A Posting says how often a term occurs in a document.
type Posting struct {
	Doc   uint32
	Count float32
}

// An Index is an owner's list of segments as one transaction sees it.
type Index struct {
	owner    int
	segments []segment
	cache    *Cache // may be nil
}

type segment struct {
	first, last int // items
	docs        int
	blocks      int
	size        int // in bytes, without the notes
	filter      filter
}

// Open reads an owner's list of segments, which is empty for a new owner.
func Open(tx store.Tx, owner int) (Index, error) {
	x := Index{owner: owner}
	row, err := tx.Get(Bucket, ownerKey(nil, owner))
	if err != nil {
		return x, err
	}
	for len(row) > 0 {
		s := segment{first: x.Through() + 1}
		for _, field := range [...]*int{&s.last, &s.docs, &s.blocks, &s.size} {
			v, n := binary.Uvarint(row)
			if n <= 0 || v >= 1<<31 {
				return Index{owner: owner}, ErrCorrupt
			}
			*field, row = int(v), row[n:]
		}
		x.segments = append(x.segments, s)
	}
	return x, nil
}

func (x *Index) save(tx store.Tx) error {
	var row []byte
	for _, s := range x.segments {
		for _, field := range [...]int{s.last, s.docs, s.blocks, s.size} {
			row = binary.AppendUvarint(row, uint64(field))
		}
	}
	return tx.Put(Bucket, ownerKey(nil, x.owner), row)
}

// Through returns the last item that the index covers.
func (x *Index) Through() int {
	if len(x.segments) == 0 {
		return 0
	}
	return x.segments[len(x.segments)-1].last
}

// Docs returns the number of documents.
func (x *Index) Docs() (n int) {
	for _, s := range x.segments {
		n += s.docs
	}
	return n
}

// Notes calls fn with the first item and the notes of each segment that has
// items after the given one.
func (x *Index) Notes(tx store.Tx, after int, fn func(first int, notes []byte) error) error {
	for _, s := range x.segments {
		if s.last <= after {
			continue
		}
		notes, err := tx.Get(Bucket, x.segmentKey(nil, s))
		if err != nil {
			return err
		}
		if err := fn(s.first, notes); err != nil {
			return err
		}
	}
	return nil
}

// Lookup appends a term's postings in ascending order, with documents counted
// from base.
func (x *Index) Lookup(tx store.Tx, term terms.Hash, base uint32, into []Posting) ([]Posting, error) {
	for i := range x.segments {
		s := &x.segments[i]
		if s.filter.mayHave(term) {
			block, err := x.row(tx, s, blockOf(term, s.blocks))
			if err != nil {
				return nil, err
			}
			list, err := findList(block, term)
			if err != nil {
				return nil, err
			}
			if into, err = decode(into, list, base, s.docs); err != nil {
				return nil, err
			}
		}
		base += uint32(s.docs)
	}
	return into, nil
}

// Owners lists those who have rows, in no particular order.
func Owners(tx store.Tx) (owners []int, _ error) {
	for from, more := []byte(nil), true; more; {
		more = false
		err := tx.Scan(Bucket, from, nil, func(key, _ []byte) bool {
			if owner, n := binary.Uvarint(key); n > 0 {
				owners, from, more = append(owners, int(owner)), after(key[:n]), true
			}
			return !more
		})
		if err != nil {
			return nil, err
		}
	}
	return owners, nil
}

// Drop removes an owner's index.
func Drop(tx store.Tx, owner int) error { return deletePrefix(tx, ownerKey(nil, owner)) }

// DropAll removes every index.
func DropAll(tx store.Tx) error { return deleteRange(tx, nil, nil) }

func deletePrefix(tx store.Tx, prefix []byte) error { return deleteRange(tx, prefix, after(prefix)) }

func deleteRange(tx store.Tx, from, to []byte) error {
	var keys []string
	err := tx.Scan(Bucket, from, to, func(key, _ []byte) bool {
		keys = append(keys, string(key))
		return true
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := tx.Delete(Bucket, []byte(key)); err != nil {
			return fmt.Errorf("delete postings: %w", err)
		}
	}
	return nil
}

// after returns the first key past those with a prefix that ends in a varint,
// whose last byte is below 0x80.
func after(prefix []byte) []byte {
	end := append([]byte(nil), prefix...)
	end[len(end)-1]++
	return end
}

func ownerKey(key []byte, owner int) []byte { return binary.AppendUvarint(key, uint64(owner)) }

func (x *Index) segmentKey(key []byte, s segment) []byte {
	return binary.AppendUvarint(ownerKey(key, x.owner), uint64(s.first))
}

func (x *Index) blockKey(key []byte, s segment, block int) []byte {
	if block == filterBlock {
		return append(x.segmentKey(key, s), 0)
	}
	return binary.BigEndian.AppendUint16(x.segmentKey(key, s), uint16(block))
}
