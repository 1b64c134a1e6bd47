package memory

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/store"
)

// A Query selects memories. The zero value selects the current ones of the
// project without a name.
type Query struct {
	Project string
	All     bool // every project, whatever Project says

	// Text, if set, keeps the memories that share a word with it, best first.
	// Otherwise the latest come first.
	Text string

	Kind    Kind // if set, only this kind
	History bool // also those that are not current
	Limit   int  // if positive, at most so many
}

// Find returns the memories that a query selects. It reads no session.
func (b *Bank) Find(ctx context.Context, q Query) (found []Memory, _ error) {
	var s *snapshot
	err := b.store.View(ctx, func(tx store.Tx) (err error) {
		if q.All {
			s, err = takeSnapshot(tx, nil, nil)
		} else {
			s, err = b.snapshot(tx, q.Project)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	selected := s.entries
	if q.Text != "" {
		among := s.current
		if q.History {
			among = indexOf(s.entries)
		}
		selected = nil
		for _, m := range among.match(q.Text, b.now()) {
			selected = append(selected, m.entry)
		}
	}
	for _, e := range selected {
		if (q.History || e.Status == Current) && (q.Kind == "" || e.Kind == q.Kind) {
			if found = append(found, e.Memory); len(found) == q.Limit {
				break
			}
		}
	}
	return found, nil
}

// A snapshot is the entries of a project at one revision. It does not change.
type snapshot struct {
	revision int
	entries  []*entry // the latest first
	current  *index   // so that a prompt pays nothing for history
	byID     map[int]*entry
}

// An index finds entries by their terms.
type index struct {
	entries []*entry // the latest first
	having  map[string][]*entry
}

func indexOf(entries []*entry) *index {
	x := &index{entries, map[string][]*entry{}}
	for _, e := range entries {
		for _, term := range e.wording.terms() {
			x.having[term] = append(x.having[term], e)
		}
	}
	return x
}

// maxCached is the most projects whose snapshots are kept.
const maxCached = 16

// snapshot must be given a transaction that only reads, so that all that it
// caches has been committed.
func (b *Bank) snapshot(tx store.Tx, project string) (*snapshot, error) {
	revision := 0
	if err := counters.GetJSON(tx, keyOf(project), &revision); err != nil {
		return nil, err
	}
	s := b.known(project)
	if s != nil && s.revision == revision {
		return s, nil
	}
	s, err := takeSnapshot(tx, keyOf(project), s)
	if err != nil {
		return nil, err
	}
	s.revision = revision
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.cached) == maxCached {
		clear(b.cached)
	}
	b.cached[project] = s
	return s, nil
}

// known returns the last snapshot of a project, which may be stale or nil.
func (b *Bank) known(project string) *snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cached[project]
}

func (b *Bank) uncache(project string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.cached, project)
}

func takeSnapshot(tx store.Tx, prefix bucket.Key, known *snapshot) (*snapshot, error) {
	all, err := load(tx, prefix, everything, known)
	settleUnstored(all)
	slices.SortFunc(all, func(x, y *entry) int { return earlier(y, x) })
	s := &snapshot{entries: all, byID: make(map[int]*entry, len(all))}
	var current []*entry
	for _, e := range all {
		if s.byID[e.ID] = e; e.Status == Current {
			current = append(current, e)
		}
	}
	s.current = indexOf(current)
	return s, err
}

// A match is an entry that shares terms with a text.
type match struct {
	*entry
	shared []string
	score  float64
}

// match ranks entries by the rarity of the terms that they share with a text.
// Decisions and recent statements get a little more.
func (x *index) match(text string, now time.Time) (matches []match) {
	if len(x.entries) == 0 {
		return nil
	}
	at := map[*entry]int{}
	for _, term := range durable.Terms(text) {
		rarity := math.Log1p(float64(len(x.entries)) / float64(len(x.having[term])))
		for _, e := range x.having[term] {
			i, ok := at[e]
			if !ok {
				i, at[e], matches = len(matches), len(matches), append(matches, match{entry: e})
			}
			matches[i].shared = append(matches[i].shared, term)
			matches[i].score += rarity
		}
	}
	for i, m := range matches {
		months := max(0, now.Sub(m.Time).Hours()/24/30)
		matches[i].score *= m.Kind.weight() * (1 + 0.1/(1+months)) / math.Pow(float64(len(m.wording.terms())), 0.25)
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), earlier(b.entry, a.entry)) })
	return matches
}

func (k Kind) weight() float64 {
	switch k {
	case Decision:
		return 1.1
	case Preference:
		return 1.05
	default:
		return 1
	}
}
