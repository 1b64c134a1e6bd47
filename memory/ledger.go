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
	entries   bucket.Bucket = "memory"           // project, session, message, id → entry
	banned    bucket.Bucket = "memory.forgotten" // project, print of a sentence → true
	counters  bucket.Bucket = "memory.counters"  // project → revision; 0 → the last id
	unsettled bucket.Bucket = "memory.unsettled" // project → true, if it has fresh entries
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

	// Fresh is set while the statuses of the project do not yet allow for it.
	Fresh bool `json:"fresh,omitempty"`

	stored  string // what it was decoded from, unless it has changed since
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

func (e *entry) key() bucket.Key { return keyOf(e.Project, e.Num, int(e.Message), e.ID) }

// keyOf returns the key that stands for a project, followed by more numbers.
func keyOf(project string, more ...int) bucket.Key {
	sum := sha256.Sum256([]byte(project))
	return append(numbers(sum[:4*projectWidth]), more...)
}

const projectWidth = 3 // numbers of a key

func numbers(b []byte) (key bucket.Key) {
	for word := range slices.Chunk(b, 4) {
		key = append(key, int(binary.BigEndian.Uint32(word)>>1))
	}
	return key
}

// load returns the entries under a prefix whose next number is above n, by id. It
// decodes only those that differ from what the snapshot known has, which may be nil.
func load(tx store.Tx, prefix bucket.Key, n int, known *snapshot) (all []*entry, _ error) {
	wordings := map[string]*wording{}
	err := entries.After(tx, prefix, n, func(key bucket.Key, value []byte) error {
		e := &entry{}
		all = append(all, e)
		if known != nil {
			if old := known.byID[key[len(key)-1]]; old != nil {
				if wordings[old.Text] = old.wording; old.stored == string(value) {
					*e = *old
					return nil
				}
			}
		}
		e.stored = string(value)
		return entries.Decode(value, e)
	})
	for _, e := range all {
		if wordings[e.Text] == nil {
			wordings[e.Text] = wordingOf(e.Text)
		}
		e.wording = wordings[e.Text]
	}
	slices.SortFunc(all, func(x, y *entry) int { return cmp.Compare(x.ID, y.ID) })
	return all, err
}

// everything is a number above which all keys lie.
const everything = -1

// A ledger is some entries of one project, while a transaction changes them.
type ledger struct {
	tx      store.Tx
	project string
	entries []*entry // by id
}

// amend lets edit change all of a project's entries, which are settled before and after.
func (b *Bank) amend(tx store.Tx, project string, edit func(*ledger) error) error {
	all, err := load(tx, keyOf(project), everything, b.known(project))
	if err != nil {
		return err
	}
	l := &ledger{tx, project, all}
	_, err = l.write(func(l *ledger) error {
		l.settle()
		defer l.settle()
		return edit(l)
	})
	if err != nil {
		return err
	}
	return unsettled.Clear(tx, keyOf(project), nil)
}

// draw lets edit change the entries of a session's messages after the given one. It
// leaves them fresh, so that its cost does not grow with the project.
func (b *Bank) draw(tx store.Tx, s store.Session, after transcript.ID, edit func(*ledger) error) error {
	some, err := load(tx, keyOf(s.Project, s.Num), int(after), nil)
	if err != nil {
		return err
	}
	l := &ledger{tx, s.Project, some}
	if changed, err := l.write(edit); !changed || err != nil {
		return err
	}
	return unsettled.PutJSON(tx, keyOf(s.Project), true)
}

// write stores the difference that edit makes.
func (l *ledger) write(edit func(*ledger) error) (changed bool, err error) {
	before := make([]entry, len(l.entries))
	for i, e := range l.entries {
		before[i] = *e
	}
	if err := edit(l); err != nil {
		return false, err
	}
	var puts []*entry
	after := l.entries // those that are left, and then the new ones
	for _, old := range before {
		if len(after) > 0 && after[0].ID == old.ID {
			if *after[0] != old {
				puts = append(puts, after[0])
			}
			after = after[1:]
			continue
		}
		changed = true
		if err := entries.Clear(l.tx, old.key(), nil); err != nil {
			return false, err
		}
	}
	for _, e := range append(puts, after...) {
		changed = true
		if err := entries.PutJSON(l.tx, e.key(), e); err != nil {
			return false, err
		}
	}
	if changed {
		_, err = count(l.tx, keyOf(l.project))
	}
	return changed, err
}

// count advances a counter.
func count(tx store.Tx, key bucket.Key) (n int, _ error) {
	if err := counters.GetJSON(tx, key, &n); err != nil {
		return 0, err
	}
	return n + 1, counters.PutJSON(tx, key, n+1)
}

func (l *ledger) add(e *entry) (err error) {
	e.Project, e.Time, e.Fresh = l.project, e.Time.UTC(), true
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
		if e.Fresh = true; doomed(e) {
			removed = append(removed, e)
		} else if by := l.find(e.Successor); e.Status == Superseded && by != nil && doomed(by) {
			e.Ended = by.Time
		}
	}
	l.entries = slices.DeleteFunc(l.entries, doomed)
	return removed
}

func (l *ledger) banKey(p durable.Print) bucket.Key { return keyOf(l.project, numbers(p[:])...) }

func (l *ledger) ban(p durable.Print) error   { return banned.PutJSON(l.tx, l.banKey(p), true) }
func (l *ledger) unban(p durable.Print) error { return banned.Clear(l.tx, l.banKey(p), nil) }

func (l *ledger) isBanned(p durable.Print) (is bool, _ error) {
	err := banned.GetJSON(l.tx, l.banKey(p), &is)
	return is, err
}
