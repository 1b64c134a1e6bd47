package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

const (
	entries   bucket.Bucket = "memory"           // project, id → entry
	banned    bucket.Bucket = "memory.forgotten" // project, print of a sentence → true
	counters  bucket.Bucket = "memory.counters"  // project → revision; 0 → the last id
	bookmarks bucket.Bucket = "memory.reviewed"  // session → bookmark
)

// An entry is a memory as it is stored.
type entry struct {
	Memory
	Num  int `json:"num,omitempty"`  // of its session
	Into int `json:"into,omitempty"` // the memory that consolidation chose in its place

	// Follows is the message of the user before a retraction, which "that rule" means.
	Follows transcript.ID `json:"follows,omitempty"`

	// Ended is when it was superseded by a statement that no longer exists.
	Ended time.Time `json:"ended,omitzero"`

	stored  string // what it was decoded from
	wording *wording
}

// A wording is what follows from a text alone. It is worked out when first needed,
// and shared by the text's repeats and from one revision to the next.
type wording struct {
	claim func() *durable.Claim
	terms func() []string
}

func wordingOf(text string) *wording {
	return &wording{
		claim: sync.OnceValue(func() *durable.Claim { return durable.Parse(text) }),
		terms: sync.OnceValue(func() []string { return durable.Terms(text) }),
	}
}

func (e *entry) claim() *durable.Claim {
	if e.wording == nil {
		e.wording = wordingOf(e.Text)
	}
	return e.wording.claim()
}

// keyOf returns the key that stands for a project, followed by more numbers.
func keyOf(project string, more ...int) bucket.Key {
	sum := sha256.Sum256([]byte(project))
	return append(numbers(sum[:12]), more...)
}

func numbers(b []byte) (key bucket.Key) {
	for word := range slices.Chunk(b, 4) {
		key = append(key, int(binary.BigEndian.Uint32(word)>>1))
	}
	return key
}

// load returns the entries under a prefix, in the order of their keys. It decodes
// only those that differ from what the snapshot known has, which may be nil.
func load(tx store.Tx, prefix bucket.Key, known *snapshot) (all []*entry, _ error) {
	err := entries.Each(tx, prefix, func(key bucket.Key, value []byte) error {
		e := &entry{}
		all = append(all, e)
		if known != nil {
			if old := known.byID[key[len(key)-1]]; old != nil && old.stored == string(value) {
				*e = *old
				return nil
			}
		}
		e.stored = string(value)
		return entries.Decode(value, e)
	})
	wordings := map[string]*wording{}
	for _, e := range all {
		if e.wording != nil {
			wordings[e.Text] = e.wording
		}
	}
	for _, e := range all {
		if wordings[e.Text] == nil {
			wordings[e.Text] = wordingOf(e.Text)
		}
		e.wording = wordings[e.Text]
	}
	return all, err
}

// A ledger is the entries of one project, while a transaction changes them.
type ledger struct {
	tx      store.Tx
	project string
	entries []*entry // by id
}

// amend lets edit change a project's entries, settles them and stores the difference.
func (b *Bank) amend(tx store.Tx, project string, edit func(*ledger) error) (err error) {
	l := &ledger{tx: tx, project: project}
	if l.entries, err = load(tx, keyOf(project), b.known(project)); err != nil {
		return err
	}
	before := make(map[int]entry, len(l.entries))
	for _, e := range l.entries {
		before[e.ID] = *e
	}
	if err := edit(l); err != nil {
		return err
	}
	l.settle()
	changed := false
	for _, e := range l.entries {
		old := before[e.ID]
		delete(before, e.ID)
		if old == *e {
			continue
		}
		changed = true
		if err := entries.PutJSON(tx, keyOf(project, e.ID), e); err != nil {
			return err
		}
	}
	for id := range before {
		changed = true
		if err := entries.Clear(tx, keyOf(project, id), nil); err != nil {
			return err
		}
	}
	if changed {
		_, err = count(tx, keyOf(project))
	}
	return err
}

// count advances a counter.
func count(tx store.Tx, key bucket.Key) (n int, _ error) {
	if err := counters.GetJSON(tx, key, &n); err != nil {
		return 0, err
	}
	return n + 1, counters.PutJSON(tx, key, n+1)
}

func (l *ledger) add(e *entry) (err error) {
	e.Project, e.Time = l.project, e.Time.UTC()
	e.ID, err = count(l.tx, bucket.Key{0})
	l.entries = append(l.entries, e)
	return err
}

func (l *ledger) find(id int) *entry {
	if i, ok := slices.BinarySearchFunc(l.entries, id, func(e *entry, id int) int { return cmp.Compare(e.ID, id) }); ok {
		return l.entries[i]
	}
	return nil
}

// remove takes entries out and returns them. What they superseded stays so: the
// user has still changed their mind, and a stale memory is worse than none.
func (l *ledger) remove(doomed func(*entry) bool) (removed []*entry) {
	for _, e := range l.entries {
		if doomed(e) {
			removed = append(removed, e)
		} else if by := l.find(e.Successor); e.Status == Superseded && by != nil && doomed(by) {
			e.Ended = by.Time
		}
	}
	l.entries = slices.DeleteFunc(l.entries, doomed)
	return removed
}

func (l *ledger) banKey(e *entry) bucket.Key {
	return keyOf(l.project, numbers(e.claim().Print[:])...)
}

func (l *ledger) ban(e *entry) error   { return banned.PutJSON(l.tx, l.banKey(e), true) }
func (l *ledger) unban(e *entry) error { return banned.Clear(l.tx, l.banKey(e), nil) }

func (l *ledger) isBanned(e *entry) (is bool, _ error) {
	err := banned.GetJSON(l.tx, l.banKey(e), &is)
	return is, err
}
