package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"iter"
	"time"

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

// AppendFile is [Archive.Append] for the new messages of a file, and archives the
// file's records with them. Text that the messages hold is not stored again.
//
// records holds all of them, and those that are new are added. An older copy of
// the file adds nothing, and a torn last record gives way to its completion. Any
// other difference from what is archived is [ErrDiverged], and nothing is written.
func (a *Archive) AppendFile(tx Tx, s *Session, ms []transcript.Message, records [][]byte, now time.Time) error {
	grown, err := a.extendsRecords(tx, s.Num, records)
	if err != nil {
		return err
	}
	if err := a.Append(tx, s, ms, now); err != nil || !grown {
		return err
	}
	return a.update(tx, s, func(s *Session) error {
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
		if err := deleteRows(tx, sessionBucket{bucketRecords, true}, s.Num, last.end); err != nil {
			return err
		}
		cite := &splicer{texts: make(map[string]citation, 2*len(ms))}
		for m, err := range a.Messages(tx, *s, last.since+1, s.Last-transcript.ID(len(ms))) {
			if err != nil {
				return err
			}
			cite.learn(&m)
		}
		for i := range ms {
			cite.learn(&ms[i])
		}
		s.Records = len(records)
		return a.writeBatches(tx, s.Num, records, last, cite)
	})
}

// DropRecords removes the session's records, to make way for those of a file that
// is rewritten whole when it grows. The messages stay.
func (a *Archive) DropRecords(tx Tx, s *Session) error {
	return a.update(tx, s, func(s *Session) error {
		s.Records = 0
		return deleteRows(tx, sessionBucket{bucketRecords, true}, s.Num, 0)
	})
}

// extendsRecords reports whether records has more than what is archived.
func (a *Archive) extendsRecords(tx Tx, session int, records [][]byte) (bool, error) {
	s, err := a.SessionByNum(tx, session)
	if err != nil {
		return false, err
	}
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

// writeBatches stores the records from the place of the given batch on.
func (a *Archive) writeBatches(tx Tx, session int, records [][]byte, from batch, cite *splicer) error {
	first, since := from.first, from.since
	blobs := packer{archive: a, tx: tx}
	for first < len(records) {
		b := batch{first: first, end: first, since: since}
		w := writer{make([]byte, 0, batchBytes/2)}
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
		if err := putRow(tx, bucketRecords, session, b.end, row.buf); err != nil {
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
