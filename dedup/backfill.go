package dedup

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// backfillBatch is how many messages are committed at once, and so the most
// work that an interruption loses.
const backfillBatch = 256

// progress is the index of a session's messages up to one of them.
type progress struct {
	session int
	through transcript.ID
	index   *Index
}

// printRow is the stored form of a fingerprint.
type printRow struct {
	ID          int32
	Fingerprint fingerprint
}

// Backfill compares each of a session's messages with those before it, and
// records the decisions. It goes on where it last stopped, in any process.
func (j *Journal) Backfill(ctx context.Context, session int) error {
	j.backfilling.Lock()
	defer j.backfilling.Unlock()
	for {
		p := j.recent
		if j.recent = nil; p == nil || p.session != session {
			p = &progress{session: session, index: j.cascade.NewIndex()}
		}
		switch more, err := j.step(ctx, p); {
		case errors.Is(err, store.ErrStale): // another process has written; start from its work
		case err != nil:
			return err
		default:
			if j.recent = p; !more {
				return nil
			}
		}
	}
}

// step handles one batch, and reports whether there was one.
func (j *Journal) step(ctx context.Context, p *progress) (bool, error) {
	var after transcript.ID
	var prints []byte
	var made []Decision
	err := j.store.View(ctx, func(tx store.Tx) error {
		info, err := j.archive.SessionByNum(tx, p.session)
		if err != nil {
			return err
		}
		if last, err := printsBucket.Get(tx, Ref{p.session, info.Last}.key()); err != nil || last != nil {
			after = p.through
			return err
		}
		if err := p.load(tx); err != nil {
			return err
		}
		after = p.through
		prints, made, err = j.examine(ctx, tx, info, p)
		return err
	})
	if err != nil || p.through == after {
		return false, err
	}
	return true, j.store.Update(ctx, func(tx store.Tx) error {
		if _, err := j.archive.SessionByNum(tx, p.session); err != nil {
			return err
		}
		if err := checkEnd(tx, Ref{p.session, after}); err != nil {
			return err
		}
		if _, err := j.record(tx, made); err != nil {
			return err
		}
		return printsBucket.Put(tx, Ref{p.session, p.through}.key(), prints)
	})
}

// checkEnd fails with [store.ErrStale] unless the stored fingerprints end at last.
func checkEnd(tx store.Tx, last Ref) error {
	row, err := printsBucket.Get(tx, last.key())
	if err != nil {
		return err
	}
	if row == nil && last.ID > 0 {
		return store.ErrStale
	}
	return printsBucket.After(tx, bucket.Key{last.Session}, int(last.ID), func(bucket.Key, []byte) error { return store.ErrStale })
}

// load takes in the fingerprints that are stored beyond p.
func (p *progress) load(tx store.Tx) error {
	return printsBucket.After(tx, bucket.Key{p.session}, int(p.through), func(key bucket.Key, value []byte) error {
		rows := make([]printRow, len(value)/binary.Size(printRow{}))
		if _, err := binary.Decode(value, binary.LittleEndian, rows); err != nil {
			return err
		}
		for _, row := range rows {
			if row.ID > 0 {
				p.index.remember(transcript.ID(row.ID), row.Fingerprint)
			}
		}
		p.through = transcript.ID(key[len(key)-1])
		return nil
	})
}

// examine adds the next batch of messages to p.
func (j *Journal) examine(ctx context.Context, tx store.Tx, info store.Session, p *progress) (prints []byte, made []Decision, _ error) {
	load := func(id transcript.ID) (transcript.Message, error) { return j.archive.Message(tx, info, id) }
	rows := []printRow{{}} // so that the value is never empty
	for m, err := range j.archive.Messages(tx, info, p.through+1, p.through+backfillBatch) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		p.through = m.ID
		r := read(m)
		if r.kind == "" {
			continue
		}
		f := r.fingerprint()
		match, v, err := p.index.add(ctx, m.ID, r, f, load)
		if err != nil {
			return nil, nil, err
		}
		if rows = append(rows, printRow{int32(m.ID), f}); match != 0 {
			made = append(made, Decision{Earlier: Ref{info.Num, match}, Later: Ref{info.Num, m.ID}, Verdict: v})
		}
	}
	prints, err := binary.Append(nil, binary.LittleEndian, rows[min(1, len(rows)-1):])
	return prints, made, err
}
