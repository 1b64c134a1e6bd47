package store

import (
	"fmt"
	"time"

	"github.com/recap/recap/transcript"
)

// A Mark is an entry of the Engine's journal. The store does not look into it.
type Mark struct {
	Seq  int // counted from 1; set by [Archive.AddMark]
	Kind string
	At   transcript.ID // the head when the mark was made
	Time time.Time
	Data []byte
}

// A Compaction records that a summary took the place of some messages.
type Compaction struct {
	Seq int           // counted from 1; set by [Archive.Commit]
	At  transcript.ID // the head when the compaction was made

	From, Through transcript.ID // the messages that left the view

	Summary string // the text that stands for them
	Story   string // the compactor's own share of it
	Path    string // which compactor wrote it
	Reason  string // what called for it

	TokensBefore, TokensAfter int
	Usage                     transcript.Usage // what writing it cost
	Time                      time.Time
}

// AddMark appends m to the session's journal.
func (a *Archive) AddMark(tx Tx, s *Session, m Mark) error {
	return a.update(tx, s, func(s *Session) error {
		s.Marks++
		return putRow(tx, bucketMarks, s.Num, s.Marks, m.encode())
	})
}

// ReplaceMark overwrites the mark that has m's Seq, to take text out of it. A
// reader that has the old one is not told.
func (a *Archive) ReplaceMark(tx Tx, s Session, m Mark) error {
	if m.Seq < 1 || m.Seq > s.Marks {
		return fmt.Errorf("mark %d of session %q: %w", m.Seq, s.ID, ErrNotFound)
	}
	return putRow(tx, bucketMarks, s.Num, m.Seq, m.encode())
}

func (m *Mark) encode() []byte {
	var w writer
	w.string(m.Kind)
	w.int(int(m.At))
	w.time(m.Time)
	w.string(stringOf(m.Data))
	return w.buf
}

// Marks returns the marks whose Seq is above after, in order.
func (a *Archive) Marks(tx Tx, s Session, after int) ([]Mark, error) {
	rows, err := numberedRows(tx, bucketMarks, s.Num, after, s.Marks)
	if len(rows) == 0 {
		return nil, err
	}
	marks := make([]Mark, len(rows))
	for i, row := range rows {
		r := reader{rest: row.value}
		marks[i] = Mark{Seq: row.n, Kind: r.string(), At: r.id(), Time: r.time()}
		if data := r.string(); data != "" {
			marks[i].Data = []byte(data)
		}
		if err := r.end("mark"); err != nil {
			return nil, err
		}
	}
	return marks, nil
}

// Commit records a compaction together with the checkpoint's state. base is the
// number of compactions that the session had when work on c began. If another has
// been committed since, Commit fails with [ErrStale] and writes nothing.
func (a *Archive) Commit(tx Tx, s *Session, base int, c Compaction, state []byte) error {
	return a.update(tx, s, func(s *Session) error {
		if s.Compactions != base {
			return fmt.Errorf("%w: it has %d compactions and not %d", ErrStale, s.Compactions, base)
		}
		var w writer
		for _, n := range [...]int{int(c.At), int(c.From), int(c.Through), c.TokensBefore, c.TokensAfter} {
			w.int(n)
		}
		for _, text := range [...]string{c.Summary, c.Story, c.Path, c.Reason} {
			w.string(text)
		}
		w.usage(c.Usage)
		w.time(c.Time)

		blobs := packer{archive: a, tx: tx}
		var list [2]address
		for i, data := range [...][]byte{w.buf, state} {
			var err error
			if list[i], _, err = blobs.add(stringOf(data)); err != nil {
				return err
			}
		}
		if err := blobs.flush(); err != nil {
			return err
		}
		var row writer
		row.addresses(list[:]...)
		s.tallyCompaction(&c)
		return putRow(tx, bucketCompactions, s.Num, s.Compactions, row.buf)
	})
}

func (s *Session) tallyCompaction(c *Compaction) {
	s.Compactions++
	s.Compacted = c.Time
	s.TokensSaved += max(c.TokensBefore-c.TokensAfter, 0)
}

// Compactions returns the compactions whose Seq is above after, in order.
func (a *Archive) Compactions(tx Tx, s Session, after int) ([]Compaction, error) {
	rows, err := numberedRows(tx, bucketCompactions, s.Num, after, s.Compactions)
	if len(rows) == 0 {
		return nil, err
	}
	list := make([]Compaction, len(rows))
	for i, row := range rows {
		data, err := a.compactionBlob(tx, row, 0)
		if err != nil {
			return nil, err
		}
		r := reader{rest: data}
		list[i] = Compaction{
			Seq: row.n, At: r.id(), From: r.id(), Through: r.id(), TokensBefore: r.int(), TokensAfter: r.int(),
			Summary: r.string(), Story: r.string(), Path: r.string(), Reason: r.string(),
			Usage: r.usage(), Time: r.time(),
		}
		if err := r.end("compaction"); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// State returns the state that was committed with a compaction, or [ErrNotFound].
func (a *Archive) State(tx Tx, s Session, seq int) ([]byte, error) {
	if seq < 1 || seq > s.Compactions {
		return nil, fmt.Errorf("compaction %d %w: session %q has %d", seq, ErrNotFound, s.ID, s.Compactions)
	}
	rows, err := numberedRows(tx, bucketCompactions, s.Num, seq-1, seq)
	if err != nil {
		return nil, err
	}
	state, err := a.compactionBlob(tx, rows[0], 1)
	return []byte(state), err
}

// compactionBlob returns the first or the second blob of a compaction's row.
func (a *Archive) compactionBlob(tx Tx, row row, i int) (string, error) {
	r := reader{rest: row.value}
	blobs := r.addresses()
	if len(blobs) != 2 {
		r.fail()
	}
	if err := r.end("compaction"); err != nil {
		return "", err
	}
	return a.blob(tx, blobs[i])
}

// numberedRows returns the rows after+1 to last, all of which must be there.
func numberedRows(tx Tx, bucket string, session, after, last int) ([]row, error) {
	after = max(after, 0)
	if after >= last {
		return nil, nil
	}
	rows, err := readRows(tx, bucket, session, after+1, last-after)
	if err != nil {
		return nil, err
	}
	if len(rows) != last-after || rows[len(rows)-1].n != last {
		return nil, corrupt("%s are missing", bucket)
	}
	return rows, nil
}
