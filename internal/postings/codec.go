package postings

import (
	"encoding/binary"
	"slices"

	"github.com/recap/recap/internal/terms"
)

// A block is a run of entries in ascending order of term:
//
//	entry    term (6 bytes), varint length of the list, list
//	list     a posting for each document
//	posting  varint (distance from the previous document << 1 | repeated),
//	         then the count as a byte if the term is repeated

const (
	termBytes = 6
	maxCount  = 255

	// blockBytes is the mean size of a block. Most then fit into a row of a
	// B-tree page without overflow, and take a few dozen steps to scan.
	blockBytes = 320
	maxBlocks  = 1 << 16
)

func blocksFor(size int) int { return min(size/blockBytes+1, maxBlocks) }

// blockOf grows with the term, so that the blocks in order hold the terms in order.
func blockOf(term terms.Hash, blocks int) int { return int(uint64(term) >> 16 * uint64(blocks) >> 32) }

type entry struct {
	term terms.Hash
	list []byte
}

func appendEntry(block []byte, e entry) []byte {
	block = binary.LittleEndian.AppendUint32(block, uint32(e.term))
	block = binary.LittleEndian.AppendUint16(block, uint16(e.term>>32))
	return append(binary.AppendUvarint(block, uint64(len(e.list))), e.list...)
}

func nextEntry(block []byte) (e entry, rest []byte, err error) {
	if len(block) <= termBytes {
		return e, nil, ErrCorrupt
	}
	e.term = terms.Hash(binary.LittleEndian.Uint32(block)) | terms.Hash(binary.LittleEndian.Uint16(block[4:]))<<32
	size, n := binary.Uvarint(block[termBytes:])
	if n <= 0 || size > uint64(len(block)-termBytes-n) {
		return e, nil, ErrCorrupt
	}
	block = block[termBytes+n:]
	e.list = block[:size]
	return e, block[size:], nil
}

// findList returns a term's list, or nil if the block lacks it.
func findList(block []byte, term terms.Hash) (_ []byte, err error) {
	for e := (entry{}); err == nil && len(block) > 0 && e.term <= term; {
		if e, block, err = nextEntry(block); e.term == term {
			return e.list, err
		}
	}
	return nil, err
}

func appendPosting(list []byte, distance uint32, count byte) []byte {
	if count == 1 {
		return binary.AppendUvarint(list, uint64(distance)<<1)
	}
	return append(binary.AppendUvarint(list, uint64(distance)<<1|1), count)
}

// decode appends the postings of a list from a segment of so many documents.
func decode(into []Posting, list []byte, base uint32, docs int) ([]Posting, error) {
	into = slices.Grow(into, len(list))
	var doc uint64
	for i := 0; i < len(list); {
		v := uint64(list[i])
		if i++; v >= 0x80 {
			rest, n := binary.Uvarint(list[i:])
			if n <= 0 || n > 4 {
				return nil, ErrCorrupt
			}
			v, i = v&0x7F|rest<<7, i+n
		}
		count := byte(1)
		if v&1 == 1 {
			if i == len(list) {
				return nil, ErrCorrupt
			}
			count, i = list[i], i+1
		}
		doc += v >> 1
		into = append(into, Posting{base + uint32(doc), float32(count)})
	}
	if len(list) > 0 && doc >= uint64(docs) {
		return nil, ErrCorrupt
	}
	return into, nil
}
