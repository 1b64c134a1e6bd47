package dedup

import (
	"math"
	"slices"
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
	shingles(text, func(h uint64) {
		bin := (h >> 32) * bins >> 32
		found[bin] = min(found[bin], uint32(h)>>1)
	})
	dense := found
	for i := range dense {
		// There is always a shingle, so this ends.
		for try := uint64(i) << 32; dense[i] == empty; try++ {
			dense[i] = found[(mix(try+1)>>32)*bins>>32]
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

// shingles yields a hash for each pair of neighbouring words, ignoring ASCII
// case and punctuation. The text's two ends count as words, as do ideographs.
func shingles(text string, yield func(uint64)) {
	var previous uint64
	for i := 0; i < len(text); {
		var word uint64
		switch c := text[i]; {
		case isWordByte(c):
			for ; i < len(text) && isWordByte(text[i]); i++ {
				word = (word ^ uint64(text[i]|0x20)) * fnvPrime
			}
		case c > 0xe2 && c <= 0xe9 && i+2 < len(text):
			word, i = uint64(c)<<16|uint64(text[i+1])<<8|uint64(text[i+2]), i+3
		case c == 0xe2: // typographic punctuation, arrows and boxes
			i += 3
			continue
		default:
			i++
			continue
		}
		yield(mix(previous*fnvPrime + word))
		previous = word + 1
	}
	yield(mix(previous * fnvPrime))
}

// isWordByte tests a bit in a set of the ASCII letters and digits, and of the
// bytes of other characters apart from the first of U+2000 to U+9FFF.
func isWordByte(c byte) bool {
	return wordBytes[c>>6]>>(c&63)&1 != 0
}

var wordBytes = [4]uint64{0x03ff << 48, 0x07fffffe_07fffffe, math.MaxUint64, ^uint64(0xff << (0xe2 - 0xc0))}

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
	shingles(text, func(h uint64) { set = append(set, h) })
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
