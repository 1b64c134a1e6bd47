package store

import (
	"cmp"
	"fmt"
	"time"

	"github.com/recap/recap/transcript"
)

// MaxMessageBytes limits the sum of all fields of one message.
const MaxMessageBytes = 64 << 20

// Append adds messages, the last of which becomes the head. Their IDs must
// continue from s.Last, and each Parent must be an earlier message or zero. It
// fails with [ErrStale] if another writer has appended since s was read, and with
// [ErrTooLarge] for a message beyond [MaxMessageBytes].
func (a *Archive) Append(tx Tx, s *Session, ms []transcript.Message, now time.Time) error {
	if len(ms) == 0 {
		return nil
	}
	for i := range ms {
		if err := checkMessage(&ms[i], s.Last+transcript.ID(i)+1); err != nil {
			return err
		}
	}
	last := s.Last
	return a.update(tx, s, func(s *Session) error {
		if s.Last != last {
			return fmt.Errorf("%w: it has %d messages and not %d", ErrStale, s.Last, last)
		}
		s.Updated = now
		return a.appendTo(tx, s, ms)
	})
}

func checkMessage(m *transcript.Message, want transcript.ID) error {
	switch size := sizeOf(m); {
	case m.ID != want:
		return fmt.Errorf("cannot append message %v where %v is next", m.ID, want)
	case m.Parent < 0 || m.Parent >= m.ID:
		return fmt.Errorf("cannot append message %v: its parent %v is no earlier message", m.ID, m.Parent)
	case size > MaxMessageBytes:
		return fmt.Errorf("message %v is %w: %d bytes, and the limit is %d", m.ID, ErrTooLarge, size, MaxMessageBytes)
	}
	return nil
}

func (a *Archive) appendTo(tx Tx, s *Session, ms []transcript.Message) error {
	var (
		pending []segment // loose and not written, as they may yet be sealed
		w       writer    // holds the pending links and bodies
		blobs   = packer{archive: a, tx: tx}
	)
	for i := range ms {
		m := &ms[i]
		g := segment{first: m.ID, last: m.ID}
		start := len(w.buf)
		w.link(m)
		middle := len(w.buf)
		err := w.body(m, func(text string) (address, error) {
			at, shared, err := blobs.add(text)
			if shared {
				s.SharedBytes += int64(len(text))
			}
			g.texts = append(g.texts, at)
			return at, err
		})
		if err != nil {
			return err
		}
		g.link, g.body = stringOf(w.buf[start:middle]), stringOf(w.buf[middle:])
		pending = append(pending, g)

		s.tally(m)
		s.looseCount++
		if s.looseBytes += len(g.body); s.looseBytes >= blockBytes {
			if err := seal(&blobs, s, pending); err != nil {
				return err
			}
			pending, w.buf = pending[:0], w.buf[:0]
		}
	}
	for i := range pending {
		if err := putRow(tx, bucketLog, s.Num, int(pending[i].last), pending[i].encode()); err != nil {
			return err
		}
	}
	return blobs.flush()
}

// tally makes m the session's newest message and adds it to the totals.
func (s *Session) tally(m *transcript.Message) {
	s.Last, s.Head = m.ID, m.ID
	s.Bytes += int64(sizeOf(m))
	s.Usage = s.Usage.Plus(m.Usage)
	if m.Model != "" && m.Model != s.Model {
		if s.Model != "" {
			s.ModelChanged = cmp.Or(m.Time, s.Updated)
		}
		s.Model = m.Model
	}
}

// seal turns all loose messages into one segment: those in the log, and then the
// pending ones.
func seal(blobs *packer, s *Session, pending []segment) error {
	tx := blobs.tx
	sealed := segment{first: s.Last - transcript.ID(s.looseCount) + 1, last: s.Last, sealed: true}
	loose, err := takeLoose(tx, s.Num, sealed.first, s.looseCount-len(pending))
	if err != nil {
		return err
	}
	block := writer{make([]byte, 0, s.looseBytes+3*s.looseCount)}
	var links []byte
	for _, g := range append(loose, pending...) {
		block.string(g.body)
		links = append(links, g.link...)
		sealed.texts = append(sealed.texts, g.texts...)
	}
	if sealed.block, _, err = blobs.add(stringOf(block.buf)); err != nil {
		return err
	}
	s.looseCount, s.looseBytes = 0, 0
	if err := putRow(tx, bucketLinks, s.Num, int(s.Last), links); err != nil {
		return err
	}
	return putRow(tx, bucketLog, s.Num, int(s.Last), sealed.encode())
}

// takeLoose removes count loose messages from the log and returns them.
func takeLoose(tx Tx, session int, first transcript.ID, count int) ([]segment, error) {
	if count <= 0 {
		return nil, nil
	}
	rows, err := readRows(tx, bucketLog, session, int(first), count)
	if err != nil {
		return nil, err
	}
	if len(rows) != count {
		return nil, corrupt("messages are missing after %v", first-1)
	}
	loose := make([]segment, count)
	for i, row := range rows {
		if loose[i], err = decodeSegment(row); err != nil {
			return nil, err
		}
		if err := tx.Delete(bucketLog, rowKey(session, row.n)); err != nil {
			return nil, err
		}
	}
	return loose, nil
}
