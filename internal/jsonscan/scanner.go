// Package jsonscan reads JSON in one pass, taking only the members that the
// caller asks for. Session files are mostly payload that nobody needs, and a
// decoder built on reflection would spend a command's whole time budget on them.
//
// Structure is checked as strictly as by encoding/json. But a record is worth
// more than its flaws: the inside of a string is not checked, Python's NaN and
// Infinity pass, and a value of an unexpected type reads as zero.
package jsonscan

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 1000

// The errors of a Scanner, apart from an unexpected character.
var (
	ErrTruncated = errors.New("the JSON is cut off")
	ErrDepth     = errors.New("the JSON nests deeper than the limit of 1000 levels")
)

// A Scanner is a position in JSON text. Each reading method consumes one value.
// After an error they all return zero, so one check of Err at the end will do.
// The strings that it returns share memory with the text or with one another.
type Scanner struct {
	src   string
	pos   int
	depth int
	err   error
	errAt int
	arena []byte // holds unescaped strings; written bytes never change
}

// New returns a Scanner at the start of src.
func New(src string) *Scanner { return &Scanner{src: src} }

// Reset moves to the start of src and clears the error.
func (s *Scanner) Reset(src string) { *s = Scanner{src: src, arena: s.arena} }

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Fail stops the Scanner with err, unless it has failed before.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err, s.errAt = err, s.pos
	}
	s.pos = len(s.src)
}

// Offset returns how many bytes lie before the position, or before the error.
func (s *Scanner) Offset() int {
	if s.err != nil {
		return s.errAt
	}
	return s.pos
}

// Since returns the text between an earlier offset and the position.
func (s *Scanner) Since(offset int) string { return s.src[offset:s.pos] }

// More reports whether anything but white space is left.
func (s *Scanner) More() bool {
	s.Peek()
	return s.pos < len(s.src)
}

// End checks that nothing but white space is left, and returns Err.
func (s *Scanner) End() error {
	if s.More() {
		s.unexpected()
	}
	return s.err
}

// Peek moves to the next value and returns its first byte, or zero at the end.
func (s *Scanner) Peek() byte {
	for ; s.pos < len(s.src); s.pos++ {
		if c := s.src[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// Object yields the keys of an object. The loop's body may read the member's
// value, which is skipped otherwise. Leaving the loop early abandons the Scanner.
func (s *Scanner) Object() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := s.open('{'); more; {
			key := s.key()
			start := s.pos
			if !yield(key) {
				return
			}
			more = s.next(start, '}')
		}
	}
}

// Array is like Object for the elements of an array, and yields their indexes.
func (s *Scanner) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, s.open('['); more; i++ {
			start := s.pos
			if !yield(i) {
				return
			}
			more = s.next(start, ']')
		}
	}
}

// open enters an array or object and reports whether it has an element.
func (s *Scanner) open(bracket byte) bool {
	if s.Peek() != bracket {
		s.Skip()
		return false
	}
	if s.depth == MaxDepth {
		s.Fail(ErrDepth)
		return false
	}
	s.pos++
	if s.Peek() == bracket+2 { // in ASCII, the closing one of either kind
		s.pos++
		return false
	}
	s.depth++
	return true
}

func (s *Scanner) key() string {
	if s.Peek() != '"' {
		s.unexpected()
		return ""
	}
	key := s.quoted()
	if s.Peek() != ':' {
		s.unexpected()
		return ""
	}
	s.pos++
	s.Peek()
	return key
}

// next leaves the element that began at start and reports whether one follows.
func (s *Scanner) next(start int, closing byte) bool {
	if s.pos == start {
		s.Skip()
	}
	switch s.Peek() {
	case ',':
		s.pos++
		s.Peek()
		return true
	case closing:
		s.pos++
		s.depth--
	default:
		s.unexpected()
	}
	return false
}

func (s *Scanner) unexpected() {
	if s.pos == len(s.src) {
		s.Fail(ErrTruncated)
		return
	}
	r, _ := utf8.DecodeRuneInString(s.src[s.pos:])
	s.Fail(fmt.Errorf("invalid JSON: unexpected %q", r))
}

// Skip passes over a value.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '"':
		s.skipQuoted()
	case '{':
		for more := s.open('{'); more; more = s.next(s.pos, '}') {
			s.key()
		}
	case '[':
		for more := s.open('['); more; {
			more = s.next(s.pos, ']')
		}
	case 't':
		s.literal("true")
	case 'f':
		s.literal("false")
	case 'n':
		s.literal("null")
	case 'N':
		s.literal("NaN")
	default:
		s.number()
	}
}

func (s *Scanner) literal(word string) {
	switch rest := s.src[s.pos:]; {
	case strings.HasPrefix(rest, word):
		s.pos += len(word)
	case strings.HasPrefix(word, rest):
		s.Fail(ErrTruncated)
	default:
		s.unexpected()
	}
}

func (s *Scanner) number() {
	s.accept('-', '-')
	if s.pos < len(s.src) && s.src[s.pos] == 'I' {
		s.literal("Infinity")
		return
	}
	if !s.accept('0', '0') {
		s.digits()
	}
	if s.accept('.', '.') {
		s.digits()
	}
	if s.accept('e', 'E') {
		s.accept('+', '-')
		s.digits()
	}
}

func (s *Scanner) accept(a, b byte) bool {
	if s.pos < len(s.src) && (s.src[s.pos] == a || s.src[s.pos] == b) {
		s.pos++
		return true
	}
	return false
}

func (s *Scanner) digits() {
	end := s.pos
	for end < len(s.src) && s.src[end]-'0' <= 9 {
		end++
	}
	if end == s.pos {
		s.unexpected()
		return
	}
	s.pos = end
}

// Raw returns a value as it is written.
func (s *Scanner) Raw() string {
	s.Peek()
	start := s.pos
	if s.Skip(); s.err != nil {
		return ""
	}
	return s.src[start:s.pos]
}

// Text reads a string, in which it replaces escapes as [Unescape] does.
func (s *Scanner) Text() string {
	if s.Peek() != '"' {
		s.Skip()
		return ""
	}
	return s.quoted()
}

// Bool reports whether a value is true.
func (s *Scanner) Bool() bool { return s.Raw() == "true" }

// Float reads a number.
func (s *Scanner) Float() float64 {
	raw := s.Raw()
	if raw == "" || raw[0] > '9' || raw[0] == '"' {
		return 0
	}
	f, _ := strconv.ParseFloat(raw, 64) // out of range is an infinity
	return f
}

// Int reads a number, rounded towards zero and clamped to 32 bits.
func (s *Scanner) Int() int { return int(max(min(s.Float(), math.MaxInt32), math.MinInt32)) }
