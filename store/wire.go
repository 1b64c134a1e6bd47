package store

import (
	"encoding/binary"
	"fmt"
	"time"
	"unsafe"

	"github.com/recap/recap/transcript"
)

// A writer builds a row: varints, and strings that follow their length.
type writer struct{ buf []byte }

func (w *writer) int64(n int64) { w.buf = binary.AppendVarint(w.buf, n) }
func (w *writer) int(n int)     { w.int64(int64(n)) }
func (w *writer) raw(b []byte)  { w.buf = append(w.buf, b...) }

func (w *writer) string(s string) {
	w.int(len(s))
	w.buf = append(w.buf, s...)
}

func (w *writer) bool(b bool) {
	if b {
		w.int(1)
	} else {
		w.int(0)
	}
}

// time keeps the instant and the zone's offset, but not the zone's name.
func (w *writer) time(t time.Time) {
	w.bool(!t.IsZero())
	if t.IsZero() {
		return
	}
	_, offset := t.Zone()
	w.int64(t.Unix())
	w.int(t.Nanosecond())
	w.int(offset)
}

func (w *writer) usage(u transcript.Usage) {
	w.int(u.Input)
	w.int(u.Output)
	w.int(u.CacheRead)
	w.int(u.CacheWrite)
}

// A reader takes apart what a writer built. Its strings share the row's memory.
// After a fault it returns zeros, so that callers check once, with [reader.end].
type reader struct {
	rest string
	bad  bool
}

func (r *reader) fail() { r.rest, r.bad = "", true }

func (r *reader) int64() int64 {
	n, size := binary.Varint(bytesOf(r.rest))
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) int() int          { return int(r.int64()) }
func (r *reader) id() transcript.ID { return transcript.ID(r.int64()) }
func (r *reader) bool() bool        { return r.int64() != 0 }
func (r *reader) string() string    { return r.take(r.int()) }

// count reads the length of a list, whose items take at least a byte each.
func (r *reader) count() int {
	n := r.int()
	if n < 0 || n > len(r.rest) {
		r.fail()
		return 0
	}
	return n
}

func (r *reader) take(n int) string {
	if n < 0 || n > len(r.rest) {
		r.fail()
		return ""
	}
	s := r.rest[:n]
	r.rest = r.rest[n:]
	return s
}

func (r *reader) fill(b []byte) { copy(b, r.take(len(b))) }

func (r *reader) time() time.Time {
	if !r.bool() {
		return time.Time{}
	}
	t := time.Unix(r.int64(), r.int64())
	if offset := r.int(); offset != 0 {
		return t.In(time.FixedZone("", offset))
	}
	return t.UTC()
}

func (r *reader) usage() transcript.Usage {
	return transcript.Usage{Input: r.int(), Output: r.int(), CacheRead: r.int(), CacheWrite: r.int()}
}

// end reports whether the row was well formed and is used up.
func (r *reader) end(what string) error {
	if r.bad || r.rest != "" {
		return corrupt("malformed %s", what)
	}
	return nil
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// stringOf and bytesOf convert without copying. The bytes must not change while
// either form is in use.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
func bytesOf(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }
