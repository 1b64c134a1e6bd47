package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
)

const (
	wordSize = 8
	maxArena = 1 << 20
)

// word returns the first eight bytes of s, padded with zeros.
func word(s string) uint64 {
	if len(s) >= wordSize {
		return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), wordSize))
	}
	var padded [wordSize]byte
	copy(padded[:], s)
	return binary.LittleEndian.Uint64(padded[:])
}

// plain counts the bytes of a word that come before a quote or a backslash.
func plain(w uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	quotes, slashes := w^(ones*'"'), w^(ones*'\\')
	return bits.TrailingZeros64(((quotes-ones)&^quotes|(slashes-ones)&^slashes)&highs) / 8
}

// quoted reads the string at the position. One without escapes is not copied.
func (s *Scanner) quoted() string {
	rest := s.src[s.pos+1:]
	for i := 0; i < len(rest); i += wordSize {
		if n := plain(word(rest[i:])); n < wordSize {
			if i += n; rest[i] == '\\' {
				return s.unescaped(rest, i)
			}
			s.pos += i + 2
			return rest[:i]
		}
	}
	s.Fail(ErrTruncated)
	return ""
}

// unescaped reads the string that opens rest, whose first escape is at i, into
// the arena. It copies whole words and then backs up to where the escape was.
func (s *Scanner) unescaped(rest string, i int) string {
	if need := len(rest) + wordSize; cap(s.arena)-len(s.arena) < need {
		s.arena = make([]byte, 0, max(need, min(4*cap(s.arena), maxArena)))
	}
	out := s.arena[len(s.arena):cap(s.arena)]
	n := copy(out, rest[:i])
	for i < len(rest) {
		w := word(rest[i:])
		binary.LittleEndian.PutUint64(out[n:], w)
		run := plain(w)
		if run == wordSize {
			i, n = i+wordSize, n+wordSize
			continue
		}
		i, n = i+run, n+run
		if rest[i] == '"' {
			s.pos += i + 2
			s.arena = s.arena[:len(s.arena)+n]
			return unsafe.String(&out[0], n)
		}
		if i+1 < len(rest) && escaped[rest[i+1]] != 0 {
			out[n] = escaped[rest[i+1]]
			i, n = i+2, n+1
			continue
		}
		r, size := escape(rest[i:])
		i, n = i+size, n+utf8.EncodeRune(out[n:], r)
	}
	s.Fail(ErrTruncated)
	return ""
}

// skipQuoted passes over the string at the position, which ends at the first
// quote behind an even number of backslashes.
func (s *Scanner) skipQuoted() {
	for end := s.pos + 1; ; end++ {
		n := strings.IndexByte(s.src[end:], '"')
		if n < 0 {
			s.Fail(ErrTruncated)
			return
		}
		end += n
		slashes := 0
		for s.src[end-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			s.pos = end + 1
			return
		}
	}
}

// String returns data as a string without copying it, so data must never change.
func String(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
