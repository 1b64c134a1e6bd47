package repeats

import (
	"context"
	"slices"
	"sync"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/store"
)

const (
	maxFoldReads = 200     // messages that one search may read in order to fold them
	memoSize     = 1 << 14 // verdicts that a Journal remembers
)

// A Folder folds the results of one search. It needs no backfill, and reads a
// message only if another result is much like it.
type Folder struct {
	journal *Journal
	monitor dedup.Monitor
	results map[dedup.Ref]*result
	reads   int
	made    []dedup.Decision
}

// A Passage is a search result: a message and the part of its text that matched.
type Passage struct {
	dedup.Ref
	Text string
}

type result struct {
	excerpt dedup.Excerpt
	whole   *dedup.Text
	swept   []dedup.Ref // the messages that a sweep has folded this one into
}

// Folder returns a Folder for one search, which must end with [Folder.Close].
func (j *Journal) Folder() *Folder { return &Folder{journal: j} }

// Repeats reports whether a search should show only the later of two results.
func (f *Folder) Repeats(ctx context.Context, tx store.Tx, earlier, later Passage) (bool, error) {
	a, err := f.result(tx, earlier)
	if err != nil {
		return false, err
	}
	b, err := f.result(tx, later)
	if err != nil {
		return false, err
	}
	d := dedup.Decision{Earlier: earlier.Ref, Later: later.Ref}
	if slices.Contains(a.swept, later.Ref) {
		d.Verdict = dedup.Verdict{Outcome: dedup.Folded, Tier: dedup.SemDeDup}
	} else if a.excerpt.MayRepeat(&b.excerpt) {
		if d.Verdict, err = f.judge(ctx, tx, d, a, b); err != nil {
			return false, err
		}
	}
	if f.monitor.Apply(d.Verdict).Outcome != dedup.Folded {
		return false, nil
	}
	for _, ref := range [...]dedup.Ref{d.Earlier, d.Later} {
		if kept, err := keptBucket.Get(tx, keyOf(ref)); err != nil || kept != nil {
			return false, err
		}
	}
	return true, nil
}

func (f *Folder) result(tx store.Tx, p Passage) (r *result, err error) {
	if r = f.results[p.Ref]; r != nil {
		return r, nil
	}
	if f.results == nil {
		f.results = make(map[dedup.Ref]*result, 16)
		if f.monitor, err = loadMonitor(tx); err != nil {
			return nil, err
		}
	}
	r = &result{excerpt: dedup.NewExcerpt(p.Text)}
	f.results[p.Ref] = r
	if f.monitor.Tiers[dedup.SemDeDup].Folds > 0 {
		err = decisions(tx, withinBucket, keyOf(p.Ref), func(d dedup.Decision) {
			if d.Tier == dedup.SemDeDup && d.Repeat() {
				r.swept = append(r.swept, d.Later)
			}
		})
	}
	return r, err
}

// judge compares two whole messages, and notes the decision if it is new.
func (f *Folder) judge(ctx context.Context, tx store.Tx, d dedup.Decision, a, b *result) (_ dedup.Verdict, err error) {
	j, pair := f.journal, [2]dedup.Ref{d.Earlier, d.Later}
	if v, ok := j.memo.get(pair); ok {
		return v, nil
	}
	for i, r := range [...]*result{a, b} {
		if r.whole != nil {
			continue
		}
		if f.reads++; f.reads > maxFoldReads {
			return dedup.Verdict{}, nil
		}
		if r.whole, err = j.read(tx, pair[i]); err != nil {
			return dedup.Verdict{}, err
		}
	}
	if a.whole.MayRepeat(b.whole) {
		if d.Verdict, err = j.Cascade.Compare(ctx, a.whole, b.whole); err != nil {
			return dedup.Verdict{}, err
		}
	}
	j.memo.put(pair, d.Verdict)
	var old dedup.Verdict
	if place, key := placeOf(d); d.Outcome != "" {
		if err = place.GetJSON(tx, key, &old); supersedes(f.monitor.Apply(d.Verdict), old) {
			f.made = append(f.made, d)
		}
	}
	return d.Verdict, err
}

func (j *Journal) read(tx store.Tx, ref dedup.Ref) (*dedup.Text, error) {
	info, err := j.archive.SessionByNum(tx, ref.Session)
	if err != nil {
		return nil, err
	}
	m, err := j.archive.Message(tx, info, ref.ID)
	return dedup.NewText(m), err
}

// Close records the new decisions. Call it after the search's transaction.
func (f *Folder) Close(ctx context.Context) error {
	if len(f.made) == 0 {
		return nil
	}
	return f.journal.store.Update(ctx, func(tx store.Tx) error {
		_, err := f.journal.record(tx, f.made)
		return err
	})
}

// A memo holds recent verdicts, which stay true because messages never change.
type memo struct {
	off bool // under a canary, which starts and stops tiers

	mu       sync.Mutex
	verdicts map[[2]dedup.Ref]dedup.Verdict
}

func (m *memo) get(pair [2]dedup.Ref) (dedup.Verdict, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	v, ok := m.verdicts[pair]
	return v, ok
}

func (m *memo) put(pair [2]dedup.Ref, v dedup.Verdict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.off {
		return
	}
	if m.verdicts == nil || len(m.verdicts) == memoSize {
		m.verdicts = map[[2]dedup.Ref]dedup.Verdict{}
	}
	m.verdicts[pair] = v
}

func (m *memo) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verdicts = nil
}
