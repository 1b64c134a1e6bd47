package repeats

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/recap/recap/dedup"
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
	index   *dedup.Index
}

// Backfill compares each of a session's messages with those before it, and
// records the decisions. It goes on where it last stopped, in any process.
func (j *Journal) Backfill(ctx context.Context, session int) error {
	j.backfilling.Lock()
	defer j.backfilling.Unlock()
	for {
		p := j.recent
		if j.recent = nil; p == nil || p.session != session {
			p = &progress{session: session, index: j.Cascade.NewIndex()}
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
	var made []dedup.Pair
	err := j.store.View(ctx, func(tx store.Tx) error {
		info, err := j.archive.SessionByNum(tx, p.session)
		if err != nil {
			return err
		}
		if last, err := printsBucket.Get(tx, bucket.Key{p.session, int(info.Last)}); err != nil || last != nil {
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
		if err := checkEnd(tx, ref(p.session, int(after))); err != nil {
			return err
		}
		if _, err := j.record(tx, within(p.session, made)); err != nil {
			return err
		}
		return printsBucket.Put(tx, bucket.Key{p.session, int(p.through)}, prints)
	})
}

// checkEnd fails with [store.ErrStale] unless the stored fingerprints end at last.
func checkEnd(tx store.Tx, last dedup.Ref) error {
	row, err := printsBucket.Get(tx, keyOf(last))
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
		prints := make([]dedup.Fingerprint, len(value)/binary.Size(dedup.Fingerprint{}))
		if _, err := binary.Decode(value, binary.LittleEndian, prints); err != nil {
			return err
		}
		p.through = transcript.ID(key[len(key)-1])
		for i, f := range prints {
			p.index.Restore(p.through-transcript.ID(len(prints)-1-i), f)
		}
		return nil
	})
}

// examine adds the next batch of messages to p.
func (j *Journal) examine(ctx context.Context, tx store.Tx, info store.Session, p *progress) (prints []byte, made []dedup.Pair, _ error) {
	for m, err := range j.archive.Messages(tx, info, p.through+1, p.through+backfillBatch) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		pair, f, err := p.index.Add(ctx, m, j.loader(tx, info))
		if err != nil {
			return nil, nil, err
		}
		if p.through = m.ID; pair.Earlier != 0 {
			made = append(made, pair)
		}
		for _, key := range f {
			prints = binary.LittleEndian.AppendUint32(prints, key)
		}
	}
	return prints, made, nil
}

func (j *Journal) loader(tx store.Tx, info store.Session) dedup.Loader {
	return func(id transcript.ID) (transcript.Message, error) { return j.archive.Message(tx, info, id) }
}

func within(session int, pairs []dedup.Pair) []dedup.Decision {
	made := make([]dedup.Decision, len(pairs))
	for i, p := range pairs {
		made[i] = dedup.Decision{Earlier: ref(session, int(p.Earlier)), Later: ref(session, int(p.Later)), Verdict: p.Verdict}
	}
	return made
}

// Sweep runs the offline pass over the messages that vectorOf has a vector for.
// It returns the number of new folds, which is zero when it is run again.
func (j *Journal) Sweep(ctx context.Context, session int, vectorOf func(transcript.ID) []float32) (folds int, _ error) {
	report, err := j.Report(ctx, session)
	if err != nil {
		return 0, err
	}
	// Leaving out only the cascade's repeats gives the same clusters each time.
	repeated := map[transcript.ID]bool{}
	for _, d := range report.Decisions {
		if d.Repeat() && d.Tier != dedup.SemDeDup && d.Earlier.Session == d.Later.Session {
			repeated[d.Earlier.ID] = true
		}
	}
	var ids []transcript.ID
	var points [][]float32
	for id := transcript.ID(1); int(id) <= report.Messages; id++ {
		if v := vectorOf(id); v != nil && !repeated[id] {
			ids, points = append(ids, id), append(points, v)
		}
	}
	var pairs []dedup.Pair
	err = j.store.View(ctx, func(tx store.Tx) error {
		info, err := j.archive.SessionByNum(tx, session)
		if err == nil {
			pairs, err = j.Cascade.Sweep(ctx, ids, points, j.loader(tx, info))
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	err = j.store.Update(ctx, func(tx store.Tx) (err error) {
		folds, err = j.record(tx, within(session, pairs))
		return err
	})
	return folds, err
}
