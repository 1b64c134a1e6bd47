// Package record is what the readers of session files have in common: lines,
// limits, and the tree of messages.
package record

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
)

// The limits, which package sessionfile publishes.
const (
	MaxFileBytes   = 256 << 20
	MaxRecordBytes = 64 << 20
	MaxLines       = 4_000_000
	MaxMessages    = 500_000
	MaxParts       = 1_000_000
	maxProblems    = 1000
)

// ErrTooLarge is wrapped by the errors for input past a limit.
var ErrTooLarge = errors.New("too large")

// What can be wrong with a record, apart from its syntax.
var (
	ErrNotObject = errors.New("the record is not a JSON object")
	ErrNotUTF8   = errors.New("bytes that are not UTF-8 were replaced by U+FFFD")
)

// TooMany returns the error for a file with more than limit things.
func TooMany(limit int, things string) error {
	return fmt.Errorf("%w: over the limit of %d %s", ErrTooLarge, limit, things)
}

// CheckSize refuses a record of more than MaxRecordBytes.
func CheckSize(size int) error {
	if size > MaxRecordBytes {
		return fmt.Errorf("%w: the record takes %d bytes, over the limit of %d MiB", ErrTooLarge, size, MaxRecordBytes>>20)
	}
	return nil
}

// A Builder collects a file's records and messages.
type Builder struct {
	transcript.File

	data     []byte
	err      error // a limit was passed
	index    int   // of the record being read
	line     int   // on which it begins
	parts    int
	slab     []transcript.Part
	siblings map[sibling]transcript.ID
	now      place // where the session is
	told     place // where the messages so far say that it is
}

type place struct{ dir, branch string }

// New returns a Builder for a file in UTF-8, whose lines become the Records.
func New(format string, data []byte) *Builder {
	b := &Builder{File: transcript.File{Format: format}, data: data}
	lines := bytes.Count(data, []byte{'\n'})
	if lines > MaxLines {
		b.err = TooMany(MaxLines, "lines")
		return b
	}
	b.Records = make([][]byte, 0, lines+1)
	for line := range bytes.Lines(data) {
		if len(bytes.TrimSpace(line)) > 0 {
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte{'\n'}), []byte{'\r'})
			b.Records = append(b.Records, slices.Clip(line))
		}
	}
	return b
}

// Lines reads the file as JSON objects, one or more to a line. It calls scan
// for each, and then use if the object turned out to be whole.
func (b *Builder) Lines(scan func(*jsonscan.Scanner), use func()) {
	const leastUsualLine = 128
	b.Messages = make([]transcript.Message, 0, min(len(b.Records), len(b.data)/leastUsualLine, MaxMessages))
	var s jsonscan.Scanner
	for line := range strings.Lines(jsonscan.String(b.data)) {
		if b.err != nil {
			return
		}
		b.line++
		line = strings.TrimSpace(line)
		if err := CheckSize(len(line)); err != nil {
			b.Report(b.line, err)
			continue
		}
		valid := utf8.ValidString(line)
		if !valid {
			line = strings.ToValidUTF8(line, "\uFFFD")
		}
		for s.Reset(line); s.More() && b.err == nil; {
			if s.Peek() != '{' {
				s.Fail(ErrNotObject)
			} else if scan(&s); s.Err() == nil {
				use()
				b.Next()
			}
		}
		if err := s.Err(); err != nil {
			b.Report(b.line, err)
		} else if !valid {
			b.Report(b.line, ErrNotUTF8)
		}
	}
}

// Index returns the number of whole records before the one being read. It
// stands in for an id where a format has none.
func (b *Builder) Index() string { return strconv.Itoa(b.index) }

// Line returns the number of the line that [Builder.Lines] is reading.
func (b *Builder) Line() int { return b.line }

// Next counts a record as read.
func (b *Builder) Next() {
	if b.index++; b.index > MaxLines { // many may share a line
		b.err = TooMany(MaxLines, "records")
	}
}

// Stopped reports whether a limit was passed, which makes reading on pointless.
func (b *Builder) Stopped() bool { return b.err != nil }

// Report notes a problem on a line.
func (b *Builder) Report(line int, err error) {
	if len(b.Problems) == maxProblems {
		err = errors.New("more problems from here on are not listed")
	}
	if len(b.Problems) <= maxProblems {
		b.Problems = append(b.Problems, transcript.Problem{Line: line, Err: err})
	}
}

// Unknown reports that the line being read holds a message, but under a type
// that the reader does not know. Other unknown records are ordinary.
func (b *Builder) Unknown(kind string) {
	b.Report(b.line, fmt.Errorf("the record holds a message but has the unknown type %.40q", kind))
}

// Finish returns the file. One with problems and no message is an error.
func (b *Builder) Finish() (*transcript.File, error) {
	if b.err != nil {
		return nil, b.err
	}
	if len(b.Messages) == 0 && len(b.Problems) > 0 {
		return nil, fmt.Errorf("no message could be read: %w", b.Problems[0])
	}
	file := b.File
	if file.ID == "" {
		file.ID = file.Format + "-" + fingerprint(file.Messages)
	}
	return &file, nil
}

// Time reads a time in RFC 3339 form, or in seconds or milliseconds since 1970.
func Time(s *jsonscan.Scanner) time.Time {
	if s.Peek() == '"' {
		t, _ := time.Parse(time.RFC3339, s.Text()) // an unreadable time is an unknown one
		return t.UTC()
	}
	const year5138 = 1e11 // in seconds; in milliseconds it is 1973
	switch n := s.Float(); {
	case n <= 0 || n >= year5138*1000:
		return time.Time{}
	case n < year5138:
		return time.UnixMilli(int64(n * 1000)).UTC()
	default:
		return time.UnixMilli(int64(n)).UTC()
	}
}

// IsDocument reports whether text opens as one JSON value that holds all the
// messages: an array of objects, or an object with an array "messages".
func IsDocument(text string) bool {
	s := jsonscan.New(text)
	if s.Peek() == '[' {
		for range s.Array() {
			return s.Peek() == '{'
		}
		return false
	}
	for key := range s.Object() {
		if key == "messages" {
			return s.Peek() == '['
		}
	}
	return false
}
