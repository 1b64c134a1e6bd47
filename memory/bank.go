package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
)

// A Bank keeps the memories of all projects in a store. It is safe for
// concurrent use.
type Bank struct {
	store   store.Store
	archive *store.Archive
	now     func() time.Time

	consulting chan struct{} // held while a Reviewer runs, so that it sees no turn twice

	mu     sync.Mutex
	cached map[string]*snapshot // by project
}

// New returns the Bank of a store. now dates what is saved, and may be nil.
func New(s store.Store, archive *store.Archive, now func() time.Time) *Bank {
	if now == nil {
		now = time.Now
	}
	return &Bank{store: s, archive: archive, now: now, consulting: make(chan struct{}, 1), cached: map[string]*snapshot{}}
}

// Save keeps a text on purpose, even one that was forgotten. An empty kind is
// told from the wording. Saving what is already saved and current adds nothing.
func (b *Bank) Save(ctx context.Context, project string, kind Kind, said string) (saved Memory, err error) {
	if n := utf8.RuneCountInString(said); n > MaxText {
		return saved, fmt.Errorf("%w: it has %d characters, and the limit is %d", ErrInvalid, n, MaxText)
	}
	if said = tidy(said); !strings.ContainsFunc(said, durable.IsWordRune) {
		return saved, fmt.Errorf("%w: it has no words", ErrInvalid)
	}
	if kind == "" {
		kind = kindOf(durable.KindOf(said))
	} else if kind, err = ParseKind(string(kind)); err != nil {
		return saved, err
	}
	fresh := &entry{Memory: Memory{Kind: kind, Text: said, Time: b.now(), Origin: Saved}}
	err = b.change(ctx, project, func(l *ledger) error {
		same := func(e *entry) bool {
			return e.Origin == Saved && e.Status == Current && e.Kind == kind && e.Text == said
		}
		if i := slices.IndexFunc(l.entries, same); i >= 0 {
			fresh = l.entries[i]
			return nil
		}
		for _, e := range l.entries { // it is the last word, even if a host's clock ran ahead
			if e.Time.After(fresh.Time) {
				fresh.Time = e.Time
			}
		}
		if err := l.unban(fresh.claim().Print); err != nil {
			return err
		}
		return l.add(fresh)
	})
	if err != nil {
		return saved, err
	}
	return fresh.Memory, b.store.Sync(ctx)
}

// tidy returns a text as a memory keeps it.
func tidy(s string) string {
	s = redact.String(s)
	return text.Line(s, len(s))
}

func kindOf(k durable.Kind) Kind {
	return [...]Kind{durable.Fact: Fact, durable.Preference: Preference, durable.Decision: Decision, durable.Retraction: Retraction}[k]
}

// Forget removes memories of a project together with those merged into them, and
// returns all that it removed. Review never adds their sentences again, and what
// they superseded stays superseded. If an id is unknown, nothing is removed.
func (b *Bank) Forget(tx store.Tx, project string, ids ...int) (gone []Memory, err error) {
	err = b.amend(tx, project, func(l *ledger) error {
		doomed := map[durable.Print]bool{}
		for _, id := range ids {
			e := l.find(id)
			if e == nil {
				return fmt.Errorf("memory %d of project %q: %w", id, project, store.ErrNotFound)
			}
			doomed[e.claim().Print] = true
		}
		for grown := true; grown; {
			grown = false
			for _, e := range l.entries {
				if into := l.find(e.Successor); e.Status == Merged && into != nil && doomed[into.claim().Print] && !doomed[e.claim().Print] {
					doomed[e.claim().Print], grown = true, true
				}
			}
		}
		removed := l.remove(func(e *entry) bool { return doomed[e.claim().Print] })
		for _, e := range removed {
			if err := l.ban(e.claim().Print); err != nil {
				return err
			}
			gone = append(gone, e.Memory)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.uncache(project)
	return gone, nil
}

// Consolidate merges the current memories of a project that say the same in other
// words, and returns those that it merged away. The latest survives. No
// text is rewritten, so each memory remains a quotation.
func (b *Bank) Consolidate(ctx context.Context, project string) (merged []Memory, err error) {
	var absorbed []*entry
	err = b.change(ctx, project, func(l *ledger) error {
		absorbed = l.consolidate()
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, e := range absorbed {
		merged = append(merged, e.Memory)
	}
	return merged, nil
}

func (l *ledger) consolidate() (absorbed []*entry) {
	current := slices.DeleteFunc(l.inOrder(), func(e *entry) bool { return e.Status != Current })
	slices.Reverse(current)
	kept := subjects{}
	for _, e := range current {
		near := kept.near(e)
		if i := slices.IndexFunc(near, func(k *entry) bool { return k.claim().Restates(e.claim()) }); i >= 0 {
			e.Into, e.Fresh, absorbed = near[i].ID, true, append(absorbed, e)
		} else {
			kept.add(e)
		}
	}
	return absorbed
}

// change edits a project's memories in a transaction of its own.
func (b *Bank) change(ctx context.Context, project string, edit func(*ledger) error) error {
	return b.store.Update(ctx, func(tx store.Tx) error { return b.amend(tx, project, edit) })
}
