package recall

import (
	"errors"
	"fmt"
	"iter"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// CatchUp indexes the messages that a session has gained.
func (h *History) CatchUp(tx store.Tx, s store.Session) error {
	if h.opts.Lite {
		return nil
	}
	index, err := postings.Open(tx, s.Num)
	if err != nil {
		return err
	}
	for index.Through() < int(s.Last) {
		batch, n, err := invert(h.archive.Messages(tx, s, transcript.ID(index.Through()+1), s.Last))
		if err != nil {
			return err
		}
		if n == 0 {
			return fmt.Errorf("session %s has no message #%d to index", s.ID, index.Through()+1)
		}
		if err := index.Append(tx, batch); err != nil {
			return err
		}
	}
	return nil
}

// Preload indexes messages without touching the store, so that the work can
// overlap with archiving them. Once they are in the archive, call the result in
// place of [History.CatchUp]. The messages must have their IDs.
func (h *History) Preload(ms []transcript.Message) func(store.Tx, store.Session) error {
	if h.opts.Lite || len(ms) == 0 {
		return h.CatchUp
	}
	var batches []postings.Batch
	for rest := ms; len(rest) > 0; {
		batch, n, _ := invert(func(yield func(transcript.Message, error) bool) {
			for _, m := range rest {
				if !yield(m, nil) {
					return
				}
			}
		})
		batches, rest = append(batches, batch), rest[n:]
	}
	return func(tx store.Tx, s store.Session) error {
		index, err := postings.Open(tx, s.Num)
		if err != nil {
			return err
		}
		if index.Through() == int(ms[0].ID)-1 && ms[len(ms)-1].ID <= s.Last {
			for _, batch := range batches {
				if err := index.Append(tx, batch); err != nil {
					return err
				}
			}
		}
		return h.CatchUp(tx, s)
	}
}

// invert returns the index of the first n messages, as many as fill a batch.
func invert(ms iter.Seq2[transcript.Message, error]) (_ postings.Batch, n int, _ error) {
	var (
		builder postings.Builder
		notes   []byte
		ps      []passage
		lengths []int
		masked  bool
	)
	for m, err := range ms {
		if err != nil {
			return postings.Batch{}, 0, err
		}
		ps, masked = appendPassages(ps[:0], &m, true)
		lengths = lengths[:0]
		for _, p := range ps {
			lengths = append(lengths, builder.Add(p.text))
		}
		notes = appendNote(notes, &m, masked, ps, lengths)
		if n++; builder.Full() {
			break
		}
	}
	return builder.Finish(n, notes), n, nil
}

// Forget removes a session's index.
func (h *History) Forget(tx store.Tx, s store.Session) error {
	h.cache.forget(s.Num)
	return postings.Drop(tx, s.Num)
}

// Reset removes every index. Catching up builds them again from the archive.
func (h *History) Reset(tx store.Tx) error {
	h.cache.reset()
	return postings.DropAll(tx)
}

// Verify indexes every session afresh and names those whose stored index differs.
func (h *History) Verify(tx store.Tx) (problems []string, err error) {
	sessions, err := h.archive.Sessions(tx, "")
	if err != nil {
		return nil, err
	}
	owners, err := postings.Owners(tx)
	if err != nil {
		return nil, err
	}
	for _, num := range owners {
		if _, err := h.archive.SessionByNum(tx, num); errors.Is(err, store.ErrNotFound) {
			problems = append(problems, fmt.Sprintf("the keyword index has words of deleted session number %d", num))
		}
	}
	for _, s := range sessions {
		if err := h.verify(tx, s); errors.Is(err, postings.ErrCorrupt) {
			problems = append(problems, fmt.Sprintf("session %s: %v", s.ID, err))
		} else if err != nil {
			return problems, err
		}
	}
	return problems, nil
}

func (h *History) verify(tx store.Tx, s store.Session) error {
	index, err := postings.Open(tx, s.Num)
	if err != nil {
		return err
	}
	stored, err := index.Sum(tx)
	if err != nil {
		return err
	}
	var fresh postings.Sum
	for from, through := transcript.ID(1), min(transcript.ID(index.Through()), s.Last); from <= through; {
		batch, n, err := invert(h.archive.Messages(tx, s, from, through))
		if err != nil {
			return err
		}
		if n == 0 {
			break
		}
		if err := fresh.Add(batch); err != nil {
			return err
		}
		from += transcript.ID(n)
	}
	if fresh != stored {
		return postings.ErrCorrupt
	}
	return nil
}
