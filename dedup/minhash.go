package dedup

import (
	"math"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Twenty bands of three find 93% of the pairs whose Jaccard is 0.5, and 99.9%
// from 0.67 on.
const (
	bands    = 20
	bandRows = 3
	bins     = bands * bandRows
)

// A minHash sketches a text's set of shingles: two sketches agree in about the
// share of bins that is the Jaccard similarity of their sets.
type minHash [bins]uint32

// sketch hashes each shingle once, to one bin, and then fills each empty bin
// from a full one that depends only on its place (Shrivastava, "Optimal
// Densification for Fast and Accurate Minwise Hashing", 2017).
func sketch(text string) minHash {
	const empty = math.MaxUint32
	var found minHash
	for i := range found {
		found[i] = empty
	}
	s := shingler{rest: text}
	for !s.done {
		for _, h := range s.next() {
			bin := (h >> 32) * bins >> 32
			found[bin] = min(found[bin], uint32(h)>>1)
		}
	}
	dense := found
	for i := range dense {
		// There is always a shingle, so this ends.
		for random := mix(uint64(i)); dense[i] == empty; random = random*0x5851f42d4c957f2d + 1 {
			dense[i] = found[(random>>32)*bins>>32]
		}
	}
	return dense
}

// bandKeys returns keys of which similar texts probably share one.
func (m *minHash) bandKeys(salt uint64) (keys [bands]uint32) {
	for band := range keys {
		h := salt + uint64(band)
		for _, value := range m[band*bandRows:][:bandRows] {
			h = mix(h ^ uint64(value)<<8)
		}
		keys[band] = uint32(h)
	}
	return keys
}

const shingleBlock = 254 // bytes

// A shingler hashes each pair of neighbouring words of a text, ignoring ASCII
// case and punctuation. The text's two ends count as words.
type shingler struct {
	rest           string
	done           bool
	word, previous uint64
	inWord         uint64 // 0 or 1
	words          [shingleBlock/2 + 3]uint64
}

// next returns the hashes of one more block. The loop over its bytes has no
// branch that depends on them.
func (s *shingler) next() []uint64 {
	letters, block := wordBytes(), s.rest[:min(len(s.rest), shingleBlock)]
	n, word, inWord := uint64(0), s.word, s.inWord
	for i := range len(block) {
		letter := uint64(letters[block[i]])
		isLetter := (letter + 0xff) >> 8
		s.words[n] = word
		n += inWord &^ isLetter
		word, inWord = (word*33+letter)&-isLetter, isLetter
	}
	s.rest, s.word, s.inWord = s.rest[len(block):], word, inWord
	if s.done = s.rest == ""; s.done {
		s.words[n], s.words[n+1] = word, 0
		n += inWord + 1
	}
	for i, w := range s.words[:n] {
		s.words[i], s.previous = mix(s.previous*fnvPrime+w), w
	}
	return s.words[:n]
}

// wordBytes maps ASCII letters to lower case, and to zero what divides words. That
// includes the first byte of U+2000 to U+9FFF, so an ideograph is a word.
var wordBytes = sync.OnceValue(func() *[256]byte {
	var letters [256]byte
	for c := range rune(len(letters)) {
		if c >= utf8.RuneSelf && (c < 0xe2 || c > 0xe9) {
			letters[c] = byte(c)
		} else if c < utf8.RuneSelf && c != '_' && isWordRune(c) {
			letters[c] = byte(unicode.ToLower(c))
		}
	}
	return &letters
})

// jaccard returns the share of their shingles that two texts have in common.
func jaccard(a, b []uint64) float64 {
	common := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			common, i, j = common+1, i+1, j+1
		}
	}
	return float64(common) / float64(len(a)+len(b)-common)
}

func shingleSet(text string) []uint64 {
	set := make([]uint64, 0, len(text)/5+1)
	s := shingler{rest: text}
	for !s.done {
		set = append(set, s.next()...)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

const fnvPrime = 0x100000001b3

// mix is SplitMix64's finaliser. Fingerprints are stored, so hashes are unseeded;
// a collision costs a comparison and cannot cause a fold.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// hashText continues the hash h with s.
func hashText(h uint64, s string) uint64 {
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * fnvPrime
	}
	return mix(h + 1)
}
