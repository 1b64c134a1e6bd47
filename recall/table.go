package recall

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"unsafe"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/transcript"
)

// A table has what ranking needs to know of a session's indexed messages, in
// about 50 bytes each and without their words. It only ever grows, so a copy
// stays valid while the original is extended.
type table struct {
	messages  []messageInfo // by ID-1
	passages  []passageInfo
	stretches []uint32 // the first passage of each stretch of work
	counts    [kinds]int
	lengths   [kinds]int
	edited    bool  // some message is an edit
	latest    int64 // the time of the last message that has passages
}

type messageInfo struct {
	time        int64  // Unix seconds, or 0
	first, end  uint32 // passages
	fingerprint uint32 // of the passages' text
	flags       byte
}

const (
	flagMasked = 1 << iota // a secret was masked
	flagEdit
	flagBranches // the parent is not the message before
	flagBits     = iota
)

type passageInfo struct {
	message  uint32
	stretch  uint32
	length   uint16 // in terms
	kind     kind
	question bool
}

// A stretch of work ends at a pause or a branch, at the first request once it
// has some length, and at any message once it is long.
const (
	pauseSeconds = 30 * 60
	shortStretch = 32 // passages
	longStretch  = 128
)

// appendNote appends a message's record for the table:
//
//	varint passages<<3 | flags
//	if there are passages: varint time, fingerprint (4 bytes)
//	for each passage: varint length<<3 | question<<2 | kind
func appendNote(notes []byte, m *transcript.Message, masked bool, ps []passage, lengths []int) []byte {
	head := uint64(len(ps)) << flagBits
	if masked {
		head |= flagMasked
	}
	if m.Role == transcript.RoleEdit {
		head |= flagEdit
	}
	if m.Parent != m.ID-1 {
		head |= flagBranches
	}
	if notes = binary.AppendUvarint(notes, head); len(ps) == 0 {
		return notes
	}
	notes = binary.AppendUvarint(notes, uint64(max(m.Time.Unix(), 0)))
	var fingerprint uint32
	for _, p := range ps {
		fingerprint = crc32.Update(fingerprint, crc32.IEEETable, unsafe.Slice(unsafe.StringData(p.text), len(p.text)))
	}
	notes = binary.LittleEndian.AppendUint32(notes, fingerprint)
	for i, p := range ps {
		v := uint64(min(lengths[i], math.MaxUint16))<<3 | uint64(p.kind)
		if p.question() {
			v |= 4
		}
		notes = binary.AppendUvarint(notes, v)
	}
	return notes
}

// extend reads the notes of the messages from first on, skipping those it has.
func (t *table) extend(first int, notes []byte) error {
	r := noteReader{rest: notes}
	for id := first; len(r.rest) > 0; id++ {
		head := r.varint()
		m := messageInfo{first: uint32(len(t.passages)), flags: byte(head) & (1<<flagBits - 1)}
		n := head >> flagBits
		if n > 0 {
			m.time, m.fingerprint = int64(r.varint()), r.uint32()
		}
		known := id <= len(t.messages)
		for i := uint64(0); i < n && !r.short; i++ {
			v := r.varint()
			if !known {
				t.add(&m, passageInfo{message: uint32(id), length: uint16(v >> 3), question: v&4 != 0, kind: kind(v & 3)})
			}
		}
		if r.short || id > len(t.messages)+1 {
			return postings.ErrCorrupt
		}
		if !known {
			m.end = uint32(len(t.passages))
			t.messages, t.edited = append(t.messages, m), t.edited || m.flags&flagEdit != 0
		}
	}
	return nil
}

func (t *table) add(m *messageInfo, p passageInfo) {
	if next := uint32(len(t.passages)); next == m.first {
		if next == 0 || t.endsStretch(m, p.kind) {
			t.stretches = append(t.stretches, next)
		}
		t.latest = m.time
	}
	p.stretch = uint32(len(t.stretches) - 1)
	t.passages = append(t.passages, p)
	t.counts[p.kind]++
	t.lengths[p.kind] += int(p.length)
}

func (t *table) endsStretch(next *messageInfo, k kind) bool {
	length := next.first - t.stretches[len(t.stretches)-1]
	return next.flags&flagBranches != 0 || next.time-t.latest > pauseSeconds ||
		length >= longStretch || length >= shortStretch && k == asked
}

// stretch returns the bounds of the stretch of work around a passage.
func (t *table) stretch(passage uint32) (first, end uint32) {
	s := int(t.passages[passage].stretch)
	if s+1 < len(t.stretches) {
		return t.stretches[s], t.stretches[s+1]
	}
	return t.stretches[s], uint32(len(t.passages))
}

func (t *table) messageOf(passage uint32) *messageInfo {
	return &t.messages[t.passages[passage].message-1]
}

type noteReader struct {
	rest  []byte
	short bool
}

func (r *noteReader) varint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.short = true
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *noteReader) uint32() uint32 {
	if len(r.rest) < 4 {
		r.short = true
		return 0
	}
	v := binary.LittleEndian.Uint32(r.rest)
	r.rest = r.rest[4:]
	return v
}
