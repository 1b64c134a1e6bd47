// Package repeats applies package dedup to an archive: it folds search results,
// stores fingerprints and decisions, and takes reports of false positives.
package repeats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// None of the buckets holds text.
const (
	printsBucket  bucket.Bucket = "dedup.prints"  // session, last id → fingerprints
	withinBucket  bucket.Bucket = "dedup.within"  // earlier Ref, later Ref → Verdict
	acrossBucket  bucket.Bucket = "dedup.across"  // the same, for Refs of two sessions
	keptBucket    bucket.Bucket = "dedup.kept"    // Ref of a message that is never folded
	monitorBucket bucket.Bucket = "dedup.monitor" // one row, the Monitor
)

func ref(session, id int) dedup.Ref { return dedup.Ref{Session: session, ID: transcript.ID(id)} }

func keyOf(r dedup.Ref) bucket.Key { return bucket.Key{r.Session, int(r.ID)} }

func placeOf(d dedup.Decision) (bucket.Bucket, bucket.Key) {
	key := append(keyOf(d.Earlier), keyOf(d.Later)...)
	if d.Earlier.Session != d.Later.Session {
		return acrossBucket, key
	}
	return withinBucket, key
}

// A Journal applies a cascade to an archive and keeps its decisions. It is
// safe for concurrent use, also by several processes.
type Journal struct {
	Cascade *dedup.Cascade

	store   store.Store
	archive *store.Archive

	backfilling sync.Mutex
	recent      *progress // of the last backfill

	memo memo
}

// NewJournal returns the journal that lives in the store beside the archive.
// Its L2 uses trigrams, since it runs in searches and must not wait for a server.
func NewJournal(o dedup.Options, s store.Store, archive *store.Archive) (*Journal, error) {
	c, err := dedup.New(nil, o)
	return &Journal{Cascade: c, store: s, archive: archive, memo: memo{off: o.Canary > 0}}, err
}

// decisions visits the decisions of a bucket whose keys begin with prefix.
func decisions(tx store.Tx, b bucket.Bucket, prefix bucket.Key, visit func(dedup.Decision)) error {
	return b.Each(tx, prefix, func(key bucket.Key, value []byte) error {
		if len(key) != 4 {
			return fmt.Errorf("%w: a key of bucket %s", store.ErrCorrupt, b)
		}
		d := dedup.Decision{Earlier: ref(key[0], key[1]), Later: ref(key[2], key[3])}
		err := b.Decode(value, &d.Verdict)
		if err == nil {
			visit(d)
		}
		return err
	})
}

// record stores the decisions that are new, and returns how many of them fold.
// It passes over those whose sessions have been deleted meanwhile.
func (j *Journal) record(tx store.Tx, made []dedup.Decision) (folds int, _ error) {
	monitor, err := loadMonitor(tx)
	if err != nil {
		return 0, err
	}
	for _, d := range made {
		b, key := placeOf(d)
		var old dedup.Verdict
		err := b.GetJSON(tx, key, &old)
		for _, ref := range [...]dedup.Ref{d.Earlier, d.Later} {
			if err == nil {
				_, err = j.archive.SessionByNum(tx, ref.Session)
			}
		}
		if d.Verdict = monitor.Apply(d.Verdict); errors.Is(err, store.ErrNotFound) || !supersedes(d.Verdict, old) {
			continue
		}
		if err == nil {
			err = b.PutJSON(tx, key, d.Verdict)
		}
		if err != nil {
			return 0, err
		}
		if d.Outcome == dedup.Folded {
			folds++
			monitor.Folded(d.Tier)
		}
	}
	return folds, saveMonitor(tx, monitor)
}

// supersedes reports whether v is news beside the recorded verdict, if there is one.
func supersedes(v, old dedup.Verdict) bool {
	return v.Outcome != old.Outcome && (v.Repeat() || old.Outcome == "")
}

// Report brings a session's decisions up to date and returns them.
func (j *Journal) Report(ctx context.Context, session int) (r dedup.Report, _ error) {
	if err := j.Backfill(ctx, session); err != nil {
		return r, err
	}
	err := j.store.View(ctx, func(tx store.Tx) error {
		info, err := j.archive.SessionByNum(tx, session)
		if err != nil {
			return err
		}
		monitor, err := loadMonitor(tx)
		if err != nil {
			return err
		}
		r = dedup.Report{Messages: int(info.Last), Tiers: monitor.Status(j.Cascade)}
		if r.Decisions, err = decisionsOf(tx, session); err != nil {
			return err
		}
		r.Folded = countFolded(r.Decisions, session)
		return nil
	})
	return r, err
}

// decisionsOf returns all the decisions that concern a session.
func decisionsOf(tx store.Tx, session int) ([]dedup.Decision, error) {
	kept := map[dedup.Ref]bool{}
	err := keptBucket.Each(tx, nil, func(key bucket.Key, _ []byte) error {
		if len(key) == 2 {
			kept[ref(key[0], key[1])] = true
		}
		return nil
	})
	found := []dedup.Decision{}
	collect := func(d dedup.Decision) {
		if d.Reported = kept[d.Earlier] || kept[d.Later]; d.Earlier.Session == session || d.Later.Session == session {
			found = append(found, d)
		}
	}
	err = errors.Join(err, decisions(tx, withinBucket, bucket.Key{session}, collect), decisions(tx, acrossBucket, nil, collect))
	return found, err
}

// Forget removes all that concerns a session.
func (j *Journal) Forget(tx store.Tx, s store.Session) error {
	own := bucket.Key{s.Num}
	return errors.Join(
		printsBucket.Clear(tx, own, nil), withinBucket.Clear(tx, own, nil), keptBucket.Clear(tx, own, nil),
		acrossBucket.Clear(tx, nil, func(k bucket.Key) bool { return len(k) != 4 || slices.Contains([]int{k[0], k[2]}, s.Num) }),
	)
}

// Reset removes all fingerprints and decisions, and keeps what users reported.
func (j *Journal) Reset(tx store.Tx) error {
	j.memo.clear()
	return errors.Join(printsBucket.Clear(tx, nil, nil), withinBucket.Clear(tx, nil, nil), acrossBucket.Clear(tx, nil, nil))
}

// Verify describes any data that has outlived its session.
func (j *Journal) Verify(tx store.Tx) ([]string, error) {
	return bucket.Orphans(tx, j.archive, printsBucket, withinBucket, acrossBucket, keptBucket)
}
