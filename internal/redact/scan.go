package redact

import (
	"strings"
	"sync"
)

// A span is the place of a secret. An empty span means that there is none.
type span struct{ from, to int }

// A cue is a piece of text that a secret may follow or contain.
type cue struct {
	text string
	key  int // where the three bytes start by which the scanner spots it

	// find looks at the cue's occurrence s[at:end], which matched in any case.
	find func(s string, at, end int) span
}

const slotBits = 14

// An index finds cues by a hash of three bytes. Almost every position in a
// text falls on an empty slot, and costs one multiplication and one load.
type index struct {
	slots  [1 << slotBits]uint8
	groups [][]cue // by slot value; the first is unused
}

var cues = sync.OnceValue(func() *index {
	x := &index{groups: make([][]cue, 1, 96)}
	for _, list := range [...][]cue{tokenCues(), nameCues(), placeCues()} {
		for _, c := range list {
			slot := &x.slots[hash(trigram(c.text[c.key:]))]
			if *slot == 0 {
				*slot = uint8(len(x.groups))
				x.groups = append(x.groups, nil)
			}
			x.groups[*slot] = append(x.groups[*slot], c)
		}
	}
	return x
})

const caseBits = 0x2020202020202020

func trigram(s string) uint64 {
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | caseBits
}

// hash depends on the low three bytes of w alone: the multiplier's own low byte
// is zero, which shifts the fourth out.
func hash(w uint64) uint32 { return uint32(w) * 0x9E377900 >> (32 - slotBits) }

// next returns the first position from i on whose slot is filled, and the slot.
func (x *index) next(s string, i int) (int, uint8) {
	for ; i+8 <= len(s); i += 6 {
		b := s[i : i+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		w |= caseBits
		if x.slots[hash(w)]|x.slots[hash(w>>8)]|x.slots[hash(w>>16)]|
			x.slots[hash(w>>24)]|x.slots[hash(w>>32)]|x.slots[hash(w>>40)] != 0 {
			break
		}
	}
	for ; i+3 <= len(s); i++ {
		if slot := x.slots[hash(trigram(s[i:]))]; slot != 0 {
			return i, slot
		}
	}
	return i, 0
}

// first returns the first secret in s.
func (x *index) first(s string) span {
	for i, slot := x.next(s, 0); slot != 0; i, slot = x.next(s, i+1) {
		for k := range x.groups[slot] {
			c := &x.groups[slot][k]
			if at := i - c.key; at >= 0 && hasPrefixFold(s[at:], c.text) {
				if found := c.find(s, at, at+len(c.text)); found.from < found.to {
					return found
				}
			}
		}
	}
	return span{}
}

// mask makes one pass over s. Time stays linear because a cue that finds nothing
// reads a bounded stretch, and no cue sees the text before the last secret.
func mask(s string) (masked string, changed bool) {
	x := cues()
	found := x.first(s)
	if found.to == 0 {
		return s, false
	}
	var b strings.Builder
	b.Grow(len(s))
	for ; found.to != 0; found = x.first(s) {
		b.WriteString(s[:found.from])
		b.WriteString(Mask)
		s = s[found.to:]
	}
	b.WriteString(s)
	return b.String(), true
}
