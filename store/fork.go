package store

import (
	"time"

	"github.com/recap/recap/transcript"
)

// Fork creates a session that begins as from was when message at was its newest:
// with the messages up to at under the same IDs, and with the marks and
// compactions that precede the first one made at a later message. Its head is at.
// It shares storage with from, and outlives it. Records are not inherited.
func (a *Archive) Fork(tx Tx, from Session, key Key, at transcript.ID, now time.Time) (Session, error) {
	from, err := a.SessionByNum(tx, from.Num)
	if err != nil {
		return Session{}, err
	}
	if at != 0 {
		if err := from.has(at); err != nil {
			return Session{}, err
		}
	}
	fork, err := a.Create(tx, key, now)
	if err != nil {
		return Session{}, err
	}
	err = a.update(tx, &fork, func(fork *Session) error {
		if err := a.forkMessages(tx, from, fork, at); err != nil {
			return err
		}
		return a.forkJournal(tx, from, fork, at)
	})
	return fork, err
}

// forkMessages appends the messages again. Where a block ends depends on the
// messages alone, so the fork's blocks have the addresses of the originals and
// are neither compressed nor stored twice.
func (a *Archive) forkMessages(tx Tx, from Session, fork *Session, at transcript.ID) error {
	const batchSize = 1024
	batch := make([]transcript.Message, 0, min(at, batchSize))
	for m, err := range a.Messages(tx, from, 1, at) {
		if err != nil {
			return err
		}
		if batch = append(batch, m); len(batch) < batchSize && m.ID < at {
			continue
		}
		if err := a.appendTo(tx, fork, batch); err != nil {
			return err
		}
		batch = batch[:0]
	}
	fork.SharedBytes = fork.Bytes
	return nil
}

func (a *Archive) forkJournal(tx Tx, from Session, fork *Session, at transcript.ID) error {
	marks, err := a.Marks(tx, from, 0)
	if err != nil {
		return err
	}
	for _, m := range marks {
		if m.At > at {
			break
		}
		fork.Marks++
		if _, err := copyRow(tx, bucketMarks, from.Num, fork.Num, m.Seq); err != nil {
			return err
		}
	}
	compactions, err := a.Compactions(tx, from, 0)
	if err != nil {
		return err
	}
	for _, c := range compactions {
		if max(c.At, c.Through) > at {
			break
		}
		fork.tallyCompaction(&c)
		value, err := copyRow(tx, bucketCompactions, from.Num, fork.Num, c.Seq)
		if err != nil {
			return err
		}
		if err := countMentions(tx, stringOf(value), 1); err != nil {
			return err
		}
	}
	return nil
}

func copyRow(tx Tx, bucket string, from, to, n int) ([]byte, error) {
	value, err := tx.Get(bucket, rowKey(from, n))
	if err != nil {
		return nil, err
	}
	return value, tx.Put(bucket, rowKey(to, n), value)
}
