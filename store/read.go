package store

import (
	"iter"
	"math"
	"slices"

	"github.com/recap/recap/transcript"
)

// Message returns a message as it was appended, or [ErrNotFound].
func (a *Archive) Message(tx Tx, s Session, id transcript.ID) (m transcript.Message, err error) {
	if err := s.has(id); err != nil {
		return m, err
	}
	err = readMessages(tx, a.blob, s.Num, id, id, func(found transcript.Message) bool {
		m = found
		return true
	})
	return m, err
}

// Messages returns the messages of all branches with an ID in [from, through], in
// order. The range is cut to the messages that s has. An error ends the sequence.
// The loop may write to tx.
func (a *Archive) Messages(tx Tx, s Session, from, through transcript.ID) iter.Seq2[transcript.Message, error] {
	return func(yield func(transcript.Message, error) bool) {
		err := readMessages(tx, a.blob, s.Num, max(from, 1), min(through, s.Last), func(m transcript.Message) bool {
			return yield(m, nil)
		})
		if err != nil {
			yield(transcript.Message{}, err)
		}
	}
}

func readMessages(tx Tx, blob source, session int, next, through transcript.ID, yield func(transcript.Message) bool) error {
	for next <= through {
		// Rows are read in batches, so that yield runs outside any scan.
		rows, err := readRows(tx, bucketLog, session, int(next), min(int(through-next)/8+1, 64))
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return corrupt("message %v is missing", next)
		}
		for _, row := range rows {
			g, err := decodeSegment(row)
			if err != nil {
				return err
			}
			if g.first > next {
				return corrupt("message %v is missing", next)
			}
			var block reader
			if g.sealed {
				if block.rest, err = blob(tx, g.block); err != nil {
					return err
				}
			}
			for id := g.first; id <= g.last; id++ {
				if g.sealed {
					g.body = block.string()
				}
				if block.bad {
					return block.end("block")
				}
				if id < next {
					continue
				}
				m, err := decodeBody(tx, blob, id, g.body)
				if err != nil || !yield(m) || id == through {
					return err
				}
			}
			next = g.last + 1
		}
	}
	return nil
}

// Links returns the links of the messages that follow after, in order. It
// decompresses nothing.
func (a *Archive) Links(tx Tx, s Session, after transcript.ID) ([]Link, error) {
	after = max(after, 0)
	if after >= s.Last {
		return nil, nil
	}
	sealed, err := rowsAfter(tx, bucketLinks, s.Num, int(after))
	if err != nil {
		return nil, err
	}
	size := 0
	for _, row := range sealed {
		size += len(row.value)
	}
	// The size bounds the guess in case s.Last is damaged.
	links := make([]Link, 0, min(int(s.Last-after), size+blockBytes))
	next := after + 1
	for i, row := range sealed {
		first := next
		if i == 0 && after > 0 { // the row may begin before the links that are wanted
			first = transcript.ID(row.n - countLinks(row.value) + 1)
		}
		r := reader{rest: row.value}
		for id := first; id <= transcript.ID(row.n) && !r.bad; id++ {
			if link := r.link(id); id >= next {
				links = append(links, link)
			}
		}
		if err := r.end("links"); err != nil {
			return nil, err
		}
		next = transcript.ID(row.n) + 1
	}

	loose, err := rowsAfter(tx, bucketLog, s.Num, int(next-1))
	if err != nil {
		return nil, err
	}
	for _, row := range loose {
		g, err := decodeSegment(row)
		if err != nil {
			return nil, err
		}
		r := reader{rest: g.link}
		links = append(links, r.link(g.last))
		if err := r.end("link"); err != nil {
			return nil, err
		}
	}
	count := int(s.Last - after)
	if len(links) < count || links[count-1].ID != s.Last {
		return nil, corrupt("links of session %q are missing", s.ID)
	}
	return slices.Clip(links[:count]), nil
}

func countLinks(value string) (n int) {
	for r := (reader{rest: value}); r.rest != ""; n++ {
		r.link(math.MaxInt)
	}
	return n
}
