// Package terms turns text into the terms by which it is searched and compared.
//
// Text is first cut into words, which is cheap. A word then gives one term of
// its own and the terms of its pieces: a path has segments, an identifier has
// parts, and a run of Chinese has pairs of characters.
package terms

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// A class is the part that a character plays in a word.
type class uint8

const (
	gap      class = iota
	letter         // of a script that puts spaces between words; also digits
	joiner         // belongs to a word only between two letters
	unspaced       // of a script that does not
)

// asciiClasses has the class of each byte as a digit. Bytes past ASCII are gaps.
const asciiClasses = "" +
	"00000000000000000000000000000000" +
	"00000000000002221111111111000000" +
	"01111111111111111111111111100001" +
	"01111111111111111111111111100000" +
	"00000000000000000000000000000000" +
	"00000000000000000000000000000000" +
	"00000000000000000000000000000000" +
	"00000000000000000000000000000000"

func asciiClass(c byte) class { return class(asciiClasses[c] - '0') }

// classAt returns the class and size of the character at s[i].
func classAt(s string, i int) (class, int) {
	if s[i] < utf8.RuneSelf {
		return asciiClass(s[i]), 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	switch {
	case 0x2500 <= r && r < 0x2C00: // boxes and arrows fill terminal output
		return gap, size
	case '！' <= r && r <= '～':
		return asciiClass(byte(r - '！' + '!')), size
	case Unspaced(r):
		return unspaced, size
	case unicode.IsLetter(r), unicode.IsNumber(r), unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return letter, size
	}
	return gap, size
}

// Unspaced reports whether r is of a script whose words cannot be told by
// spaces: Chinese, Japanese, Korean, Thai, Lao, Khmer or Burmese.
func Unspaced(r rune) bool {
	switch {
	case r < 0x0E00:
		return false
	case 0x4E00 <= r && r <= 0x9FFF, r == 'ー', r == 'ｰ', r == 'ﾞ', r == 'ﾟ', r == '\u3099', r == '\u309A':
		return true
	}
	return unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Han,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// Next returns the bounds of the first word of s at or after offset i. Both are
// len(s) if there is none.
func Next(s string, i int) (start, end int) {
	for i < len(s) {
		if c := s[i]; c < utf8.RuneSelf {
			if asciiClass(c) == letter {
				return i, spacedEnd(s, i+1)
			}
			i++
			continue
		}
		c, size := classAt(s, i)
		switch c {
		case letter:
			return i, spacedEnd(s, i+size)
		case unspaced:
			return i, unspacedEnd(s, i+size)
		}
		i += size
	}
	return len(s), len(s)
}

func spacedEnd(s string, i int) int {
	for {
		for i < len(s) && asciiClass(s[i]) == letter {
			i++
		}
		if i == len(s) || s[i] == ' ' {
			return i
		}
		c, size := classAt(s, i)
		if c == joiner && i+size < len(s) {
			c, _ = classAt(s, i+size)
		}
		if c != letter {
			return i
		}
		i += size
	}
}

func unspacedEnd(s string, i int) int {
	for i < len(s) {
		c, size := classAt(s, i)
		if c != unspaced {
			break
		}
		i += size
	}
	return i
}

// Words yields the words of s as they are written, without allocating. A path,
// a version, an identifier and a run of an [Unspaced] script are one word each.
func Words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := Next(s, 0); start < end; start, end = Next(s, end) {
			if !yield(s[start:end]) {
				return
			}
		}
	}
}
