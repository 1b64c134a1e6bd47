package store

import (
	"fmt"
	"iter"
)

// batchBytes is how much of a file's records is compressed together. Records are
// only ever read in order, so their batches can be large.
const batchBytes = 1 << 20

// AppendRecords archives the records of the file that the session came from.
// records holds all of them; those that are archived already must be its
// beginning, or the error is [ErrDiverged].
//
// Call it after [Archive.Append]: text that the session's messages hold by then
// is not stored again.
func (a *Archive) AppendRecords(tx Tx, s *Session, records [][]byte) error {
	return a.update(tx, s, func(s *Session) error {
		if len(records) < s.Records {
			return fmt.Errorf("%w: it has %d of %d", ErrDiverged, len(records), s.Records)
		}
		n := 0
		for record, err := range a.Records(tx, *s) {
			if err != nil {
				return err
			}
			if string(record) != string(records[n]) {
				return fmt.Errorf("%w: record %d differs", ErrDiverged, n+1)
			}
			n++
		}
		var batch writer
		for _, record := range records[n:] {
			batch.string(stringOf(record))
			if s.Records++; len(batch.buf) < batchBytes && s.Records < len(records) {
				continue
			}
			at, _, err := a.putBlob(tx, batch.buf)
			if err != nil {
				return err
			}
			var row writer
			row.addresses(at)
			if err := tx.Put(bucketRecords, rowKey(s.Num, s.Records), row.buf); err != nil {
				return err
			}
			batch.buf = batch.buf[:0]
		}
		return nil
	})
}

// Records returns the session's records byte for byte. An error ends the sequence.
func (a *Archive) Records(tx Tx, s Session) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		rows, err := rowsAfter(tx, bucketRecords, s.Num, 0)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, row := range rows {
			r := reader{rest: row.value}
			data, err := a.loadBlob(tx, r.addresses()[0])
			if err != nil {
				yield(nil, err)
				return
			}
			for batch := (reader{rest: data}); batch.rest != ""; {
				if !yield([]byte(batch.string()), nil) {
					return
				}
			}
		}
	}
}
