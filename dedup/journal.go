package dedup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// None of the buckets holds text.
const (
	printsBucket bucket.Bucket = "dedup.prints" // session, last id → fingerprints
	withinBucket bucket.Bucket = "dedup.within" // earlier Ref, later Ref → Verdict
	acrossBucket bucket.Bucket = "dedup.across" // the same, for Refs of two sessions
	keptBucket   bucket.Bucket = "dedup.kept"   // Ref of a message that is never folded
	healthBucket bucket.Bucket = "dedup.health" // one row: see health
)

// A Ref names an archived message.
type Ref struct {
	Session int           `json:"session"` // see [store.Session.Num]
	ID      transcript.ID `json:"id"`
}

func (r Ref) key() bucket.Key { return bucket.Key{r.Session, int(r.ID)} }

// A Decision is the recorded verdict on two messages.
type Decision struct {
	Earlier Ref `json:"earlier"`
	Later   Ref `json:"later"`
	Verdict

	// Reported says that one of the two was reported as no repeat, so that they
	// are not folded whatever the verdict.
	Reported bool `json:"reported,omitempty"`
}

func (d *Decision) place() (bucket.Bucket, bucket.Key) {
	key := append(d.Earlier.key(), d.Later.key()...)
	if d.Earlier.Session != d.Later.Session {
		return acrossBucket, key
	}
	return withinBucket, key
}

// A Journal applies a [Cascade] to an archive and keeps its decisions. It is
// safe for concurrent use, also by several processes.
type Journal struct {
	cascade *Cascade
	store   store.Store
	archive *store.Archive

	backfilling sync.Mutex
	recent      *progress // of the last backfill

	memo memo
}

// NewJournal returns the journal that lives in the store beside the archive.
func NewJournal(c *Cascade, s store.Store, archive *store.Archive) *Journal {
	return &Journal{cascade: c, store: s, archive: archive}
}

// decisions visits the decisions of a bucket whose keys begin with prefix.
func decisions(tx store.Tx, b bucket.Bucket, prefix bucket.Key, visit func(Decision)) error {
	return b.Each(tx, prefix, func(key bucket.Key, value []byte) error {
		if len(key) != 4 {
			return fmt.Errorf("%w: a key of bucket %s", store.ErrCorrupt, b)
		}
		d := Decision{Earlier: Ref{key[0], transcript.ID(key[1])}, Later: Ref{key[2], transcript.ID(key[3])}}
		err := b.Decode(value, &d.Verdict)
		if err == nil {
			visit(d)
		}
		return err
	})
}

// record stores the decisions that are new, and returns how many of them fold.
// It passes over those whose sessions have been deleted meanwhile.
func (j *Journal) record(tx store.Tx, made []Decision) (folds int, _ error) {
	h, err := loadHealth(tx)
	if err != nil {
		return 0, err
	}
	for _, d := range made {
		b, key := d.place()
		var old Verdict
		err := b.GetJSON(tx, key, &old)
		for _, ref := range [...]Ref{d.Earlier, d.Later} {
			if err == nil {
				_, err = j.archive.SessionByNum(tx, ref.Session)
			}
		}
		if d.Verdict = h.apply(d.Verdict); errors.Is(err, store.ErrNotFound) || !supersedes(d.Verdict, old) {
			continue
		}
		if err == nil {
			err = b.PutJSON(tx, key, d.Verdict)
		}
		if err != nil {
			return 0, err
		}
		if d.Outcome == Folded {
			folds++
			h.tier(d.Tier).Folds++
		}
	}
	return folds, h.save(tx)
}

// supersedes reports whether v is news beside the recorded verdict, if there is one.
func supersedes(v, old Verdict) bool {
	return v.Outcome != old.Outcome && (v.Repeat() || old.Outcome == "")
}

// A Report describes the repeats in one session.
type Report struct {
	Messages  int          `json:"messages"`
	Folded    int          `json:"folded"` // messages that are folded into a later one
	Decisions []Decision   `json:"decisions"`
	Tiers     []TierStatus `json:"tiers"` // of the whole store
}

// Rate returns the share of the messages that are folded.
func (r Report) Rate() float64 { return float64(r.Folded) / float64(max(r.Messages, 1)) }

// Report brings a session's decisions up to date and returns them.
func (j *Journal) Report(ctx context.Context, session int) (r Report, _ error) {
	if err := j.Backfill(ctx, session); err != nil {
		return r, err
	}
	err := j.store.View(ctx, func(tx store.Tx) error {
		info, err := j.archive.SessionByNum(tx, session)
		if err != nil {
			return err
		}
		h, err := loadHealth(tx)
		if err != nil {
			return err
		}
		r = Report{Messages: int(info.Last), Tiers: h.status(j.cascade)}
		if r.Decisions, err = decisionsOf(tx, session); err != nil {
			return err
		}
		folded := map[transcript.ID]bool{}
		for _, d := range r.Decisions {
			if d.Outcome == Folded && !d.Reported && d.Earlier.Session == session {
				folded[d.Earlier.ID] = true
			}
		}
		r.Folded = len(folded)
		return nil
	})
	return r, err
}

// decisionsOf returns all the decisions that concern a session.
func decisionsOf(tx store.Tx, session int) ([]Decision, error) {
	kept := map[Ref]bool{}
	err := keptBucket.Each(tx, nil, func(key bucket.Key, _ []byte) error {
		if len(key) == 2 {
			kept[Ref{key[0], transcript.ID(key[1])}] = true
		}
		return nil
	})
	found := []Decision{}
	collect := func(d Decision) {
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
