package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"iter"

	"github.com/recap/recap/transcript"
)

// batchBytes is how much of a file is compressed together. Records are only ever
// read in order, so their batches can be large.
const batchBytes = 1 << 20

// A batch is a row of the bucket of records.
type batch struct {
	first, end int // the indexes of its records
	blob       address
	checksum   uint32        // of the records as they are rebuilt
	since      transcript.ID // about the last message of the records before it
}

// AppendRecords archives the records of the file that the session came from.
// records holds all of them, and those that are new are added. An older copy of
// the file adds nothing, and a torn last record gives way to its completion. Any
// other difference from what is archived is [ErrDiverged].
//
// Call it after [Archive.Append]: text that the session's messages hold by then
// is not stored again.
func (a *Archive) AppendRecords(tx Tx, s *Session, records [][]byte) error {
	return a.update(tx, s, func(s *Session) error {
		if grown, err := a.extendsRecords(tx, *s, records); err != nil || !grown {
			return err
		}
		batches, err := readBatches(tx, s.Num)
		if err != nil {
			return err
		}
		// The last batch is written anew, so that a file that is imported again
		// and again as it grows takes no more room than one imported once.
		var last batch
		if len(batches) > 0 {
			last = batches[len(batches)-1]
		}
		return a.writeBatches(tx, s, records, last)
	})
}

// ReplaceRecords is [Archive.AppendRecords] for a file that is rewritten whole when
// it grows: its records take the place of the archived ones.
func (a *Archive) ReplaceRecords(tx Tx, s *Session, records [][]byte) error {
	return a.update(tx, s, func(s *Session) error { return a.writeBatches(tx, s, records, batch{}) })
}

// extendsRecords reports whether records has more than what is archived.
func (a *Archive) extendsRecords(tx Tx, s Session, records [][]byte) (bool, error) {
	n := 0
	for stored, err := range a.Records(tx, s) {
		if err != nil || n == len(records) {
			return false, err
		}
		record := records[n]
		switch n++; {
		case bytes.Equal(stored, record):
		case n == s.Records && bytes.HasPrefix(record, stored):
			return true, nil
		case n == len(records) && bytes.HasPrefix(stored, record):
			return false, nil
		default:
			return false, fmt.Errorf("%w: record %d differs", ErrDiverged, n)
		}
	}
	return n < len(records), nil
}

// writeBatches stores records in place of the batches from the given one on.
func (a *Archive) writeBatches(tx Tx, s *Session, records [][]byte, from batch) error {
	if err := deleteRows(tx, sessionBucket{bucketRecords, true}, s.Num, from.end); err != nil {
		return err
	}
	s.Records = len(records)
	first, since := from.first, from.since
	cite := splicer{texts: make(map[string]citation, 2*(s.Last-since))}
	for m, err := range a.Messages(tx, *s, since+1, s.Last) {
		if err != nil {
			return err
		}
		cite.learn(&m)
	}
	blobs := packer{archive: a, tx: tx}
	for first < len(records) {
		b := batch{first: first, end: first, since: since}
		w := writer{make([]byte, 0, batchBytes/4)}
		cite.last = 0
		for size := 0; size < batchBytes && b.end < len(records); b.end++ {
			record := records[b.end]
			cite.write(&w, record)
			b.checksum = crc32.Update(b.checksum, crc32.IEEETable, record)
			size += 1 + len(record)
		}
		var err error
		if b.blob, _, err = blobs.add(stringOf(w.buf)); err != nil {
			return err
		}
		var row writer
		row.addresses(b.blob)
		row.int64(int64(b.checksum))
		row.int(int(b.since))
		if err := putRow(tx, bucketRecords, s.Num, b.end, row.buf); err != nil {
			return err
		}
		first, since = b.end, max(since, cite.last)
	}
	return blobs.flush()
}

func readBatches(tx Tx, session int) ([]batch, error) {
	rows, err := rowsAfter(tx, bucketRecords, session, 0)
	if err != nil {
		return nil, err
	}
	batches := make([]batch, len(rows))
	first := 0
	for i, row := range rows {
		r := reader{rest: row.value}
		if r.count() != 1 {
			r.fail()
		}
		b := &batches[i]
		r.fill(b.blob[:])
		b.first, b.end, b.checksum, b.since = first, row.n, uint32(r.int64()), r.id()
		if err := r.end("batch of records"); err != nil {
			return nil, err
		}
		first = b.end
	}
	return batches, nil
}

// Records returns the session's records byte for byte. An error ends the sequence.
func (a *Archive) Records(tx Tx, s Session) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if err := a.readRecords(tx, s.Num, func(record []byte) bool { return yield(record, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (a *Archive) readRecords(tx Tx, session int, yield func([]byte) bool) error {
	s, err := a.SessionByNum(tx, session) // the last batch may cite what an older copy lacks
	if err != nil {
		return err
	}
	batches, err := readBatches(tx, session)
	if err != nil {
		return err
	}
	count := 0
	for _, b := range batches {
		records, err := a.rebuild(tx, s, b)
		if err != nil {
			return err
		}
		for _, record := range records {
			if !yield(record) {
				return nil
			}
		}
		count = b.end
	}
	if count != s.Records {
		return corrupt("records are missing after number %d", count)
	}
	return nil
}

// rebuild returns a batch's records once it has checked them.
func (a *Archive) rebuild(tx Tx, s Session, b batch) ([][]byte, error) {
	data, err := a.loadBlob(tx, b.blob)
	if err != nil {
		return nil, err
	}
	r := splicedReader{
		reader:  reader{rest: data},
		message: func(id transcript.ID) (transcript.Message, error) { return a.Message(tx, s, id) },
		fields:  map[transcript.ID][]string{},
	}
	var (
		records  [][]byte
		scratch  []byte
		checksum uint32
	)
	for r.rest != "" {
		if scratch, err = r.record(scratch[:0]); err != nil {
			return nil, err
		}
		checksum = crc32.Update(checksum, crc32.IEEETable, scratch)
		records = append(records, append([]byte{}, scratch...))
	}
	if r.bad || len(records) != b.end-b.first || checksum != b.checksum {
		return nil, corrupt("records %d to %d do not match their checksum", b.first+1, b.end)
	}
	return records, nil
}
