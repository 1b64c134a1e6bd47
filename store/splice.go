package store

import (
	"bytes"

	"github.com/recap/recap/transcript"
)

// Most of a record is the text of its message, in JSON. So a record is stored as
// the pieces between such texts, and a citation in place of each. Only identical
// bytes are cited: whatever a record spells in another way stays in its piece.

const (
	minCited      = 16 // bytes; below this a citation saves nothing
	maxCitedDepth = 8  // bounds how often nested values are hashed
)

// A citation names a text of an archived message.
type citation struct {
	id    transcript.ID
	field int // an index into [citable]
}

// citable appends the texts of m that a record can cite. Their order is part of
// the format.
func citable(dst []string, m *transcript.Message) []string {
	dst = append(dst, m.Alias, stringOf(m.Extra))
	for i := range m.Parts {
		p := &m.Parts[i]
		dst = append(dst, p.CallID, p.Text, p.Args, p.Data, p.Opaque)
	}
	return dst
}

// A splicer writes records with citations.
type splicer struct {
	texts  map[string]citation
	last   transcript.ID // the message cited last, from which the next is counted
	fields []string      // scratch space, like the following
	plain  []byte
	found  []citedSpan
}

type citedSpan struct {
	start, end int
	citation
	escaped bool // the record has the text with JSON's escapes
}

// learn makes a message's texts citable.
func (s *splicer) learn(m *transcript.Message) {
	s.fields = citable(s.fields[:0], m)
	for field, text := range s.fields {
		if len(text) >= minCited {
			s.texts[text] = citation{m.ID, field}
		}
	}
}

// write appends what [splicedReader.record] reads.
func (s *splicer) write(w *writer, record []byte) {
	s.find(record)
	w.int(len(s.found))
	from := 0
	for _, span := range s.found {
		w.string(stringOf(record[from:span.start]))
		w.int(int(span.id - s.last))
		w.int(span.field)
		w.bool(span.escaped)
		from, s.last = span.end, span.id
	}
	w.string(stringOf(record[from:]))
}

// find lists the record's strings, objects and arrays that are citable texts. The
// record need not be valid JSON.
func (s *splicer) find(record []byte) {
	s.found = s.found[:0]
	var opened [maxCitedDepth]int
	depth := 0
	for i := 0; i < len(record); i++ {
		switch record[i] {
		case '"':
			end := closingQuote(record, i)
			if end < 0 {
				return
			}
			s.try(record, i+1, end, bytes.IndexByte(record[i:end], '\\') >= 0)
			i = end
		case '{', '[':
			if depth < maxCitedDepth {
				opened[depth] = i
			}
			depth++
		case '}', ']':
			if depth == 0 {
				continue
			}
			if depth--; depth < maxCitedDepth {
				s.try(record, opened[depth], i+1, false)
			}
		}
	}
}

// try cites a span if it can, in place of the citations inside it.
func (s *splicer) try(record []byte, start, end int, escaped bool) {
	if end-start < minCited {
		return
	}
	text := record[start:end]
	if escaped {
		var ok bool
		if s.plain, ok = appendUnescaped(s.plain[:0], text); !ok {
			return
		}
		text = s.plain
	}
	c, ok := s.texts[string(text)]
	if !ok {
		return
	}
	for len(s.found) > 0 && s.found[len(s.found)-1].start >= start {
		s.found = s.found[:len(s.found)-1]
	}
	s.found = append(s.found, citedSpan{start, end, c, escaped})
}

// A splicedReader rebuilds the records of one batch.
type splicedReader struct {
	reader
	message func(transcript.ID) (transcript.Message, error)
	fields  map[transcript.ID][]string
	last    transcript.ID
}

// record appends the next record to dst.
func (r *splicedReader) record(dst []byte) ([]byte, error) {
	for range r.count() {
		dst = append(dst, r.string()...)
		r.last += r.id()
		field, escaped := r.int(), r.bool()
		fields, ok := r.fields[r.last]
		if !ok {
			m, err := r.message(r.last)
			if err != nil {
				return nil, err
			}
			fields = citable(nil, &m)
			r.fields[r.last] = fields
		}
		switch {
		case field < 0 || field >= len(fields):
			return nil, corrupt("a record cites what message %v does not have", r.last)
		case escaped:
			dst = appendEscaped(dst, fields[field])
		default:
			dst = append(dst, fields[field]...)
		}
	}
	return append(dst, r.string()...), nil
}
