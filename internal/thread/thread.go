// Package thread follows one session in memory: it matches a host's history to
// the archived tree, and derives the view from the branch and its journal.
//
// The view is a function of stored data alone, so a restarted process sends the
// bytes that its predecessor would have sent.
package thread

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Thread is one session as last read from the store. Its memory changes only
// after a write has committed. It is not safe for concurrent use, but many
// Threads may share a stored session.
type Thread struct {
	store   store.Store
	archive *store.Archive
	now     func() time.Time

	info        store.Session
	tree        tree
	journal     journal
	compactions []store.Compaction
	flushed     int // how many compactions and prunes are known to be on the disk

	branch  store.Branch
	history []transcript.Message // the host's last, until the next Refresh
	seen    []match              // where each message of it led, leading system text aside
	grafted bool                 // since the last Refresh
	replies int
	epoch   int // counts compactions and changes of branch

	// These are derived from the above, and made again when stale.
	stale      bool
	active     store.Compaction
	system     []transcript.Message
	hostSystem bool                 // system came from the host's last history, not the archive
	tail       []transcript.Message // the originals after active, with the host's edits applied
	amended    []span               // where those edits changed the prefix
	view       view
}

// Open returns the thread of a stored session, at its stored head.
func Open(ctx context.Context, s store.Store, archive *store.Archive, session store.Session, now func() time.Time) (*Thread, error) {
	t := &Thread{store: s, archive: archive, now: now, info: session, stale: true}
	t.journal = journal{others: map[string][]store.Mark{}, marked: map[transcript.ID]bool{}}
	return t, t.Refresh(ctx)
}

// Info returns the session's record as last read or written.
func (t *Thread) Info() store.Session { return t.info }

// Branch returns the current branch. It is valid until the Thread changes.
func (t *Thread) Branch() store.Branch { return t.branch }

// Epoch changes with each compaction and each change of branch.
func (t *Thread) Epoch() int { return t.epoch }

// Refresh takes in what other writers did, and moves to the stored head. Just
// after an Append or Graft it has nothing to do, as they saw to both.
func (t *Thread) Refresh(ctx context.Context) error {
	if t.history = nil; t.grafted {
		t.grafted = false
		return nil
	}
	return t.store.View(ctx, func(tx store.Tx) error {
		err := t.pull(tx)
		if err == nil {
			t.moveTo(t.info.Head)
		}
		return err
	})
}

// pull reads what was stored since the last look. The head stays.
func (t *Thread) pull(tx store.Tx) error {
	info, err := t.archive.SessionByNum(tx, t.info.Num)
	if err != nil {
		return err
	}
	if known := t.tree.last(); info.Last > known {
		links, err := t.archive.Links(tx, info, known)
		if err != nil {
			return err
		}
		t.tree.add(links...)
	}
	if info.Marks > t.journal.count {
		marks, err := t.archive.Marks(tx, info, t.journal.count)
		if err != nil {
			return err
		}
		for _, mark := range marks {
			if err := t.record(mark); err != nil {
				return err
			}
		}
	}
	if info.Compactions > len(t.compactions) {
		compactions, err := t.archive.Compactions(tx, info, len(t.compactions))
		if err != nil {
			return err
		}
		t.compactions, t.stale = append(t.compactions, compactions...), true
		t.epoch++
	}
	t.info = info
	return nil
}

// update runs write on the freshly read session, in one transaction.
func (t *Thread) update(ctx context.Context, write func(store.Tx, *store.Session) error) error {
	var info store.Session
	err := t.store.Update(ctx, func(tx store.Tx) error {
		if err := t.pull(tx); err != nil {
			return err
		}
		info = t.info
		return write(tx, &info)
	})
	if err == nil {
		t.info = info
	}
	return err
}

func (t *Thread) moveTo(head transcript.ID) {
	old := t.branch.Head()
	if head == old {
		return
	}
	t.branch, t.stale = store.NewBranch(t.tree.links, head), true
	if !t.branch.Contains(old) {
		t.epoch++
	}
	t.replies = 0
	for _, id := range t.branch.IDs {
		t.count(id)
	}
}

// Replies returns how many times the model has replied on the branch.
func (t *Thread) Replies() int { return t.replies }

func (t *Thread) count(id transcript.ID) {
	links := t.tree.links
	if link := &links[id-1]; link.Role == transcript.RoleAssistant && (link.Parent == 0 || links[link.Parent-1].Role != link.Role) {
		t.replies++
	}
}

// refill makes the derived fields again after a compaction or a change of branch.
func (t *Thread) refill(ctx context.Context) error {
	active := t.Active()
	lead := t.tree.lead()
	if !t.hostSystem {
		system, err := t.load(ctx, t.between(0, lead), t.system)
		if err != nil {
			return err
		}
		t.system = system
	}
	tail, err := t.load(ctx, t.between(max(lead, active.Through), t.branch.Head()), t.known())
	if err != nil {
		return err
	}
	t.active, t.amended, t.tail = active, amendments(tail), transcript.ApplyEdits(tail)
	t.view, t.stale = t.newView(), false
	return nil
}

// known returns the originals that are in memory.
func (t *Thread) known() []transcript.Message {
	if len(t.amended) > 0 {
		return nil // the tail is no longer the originals
	}
	return t.tail
}

// between returns the branch's ids in (after, through].
func (t *Thread) between(after, through transcript.ID) []transcript.ID {
	from, _ := slices.BinarySearch(t.branch.IDs, after+1)
	to, _ := slices.BinarySearch(t.branch.IDs, through+1)
	return t.branch.IDs[from:max(from, to)]
}

// load returns the messages with the given ascending ids. It prefers those in
// known, which still carry the host's native values.
func (t *Thread) load(ctx context.Context, ids []transcript.ID, known []transcript.Message) ([]transcript.Message, error) {
	messages := make([]transcript.Message, len(ids))
	var missing []int
	for i, id := range ids {
		if at, ok := find(known, id); ok {
			messages[i] = known[at]
		} else {
			missing = append(missing, i)
		}
	}
	if len(missing) == 0 {
		return messages, nil
	}
	return messages, t.store.View(ctx, func(tx store.Tx) error {
		for m, err := range t.archive.Messages(tx, t.info, ids[missing[0]], ids[missing[len(missing)-1]]) {
			if err != nil {
				return err
			}
			if len(missing) > 0 && m.ID == ids[missing[0]] {
				m.Alias = t.tree.links[m.ID-1].Alias
				messages[missing[0]], missing = m, missing[1:]
			}
		}
		return nil
	})
}

// Originals returns the branch's messages in (after, through], with the host's
// edits applied and without the leading system text. The folder and git branch
// that came with that text pass to the first message.
func (t *Thread) Originals(ctx context.Context, after, through transcript.ID) ([]transcript.Message, error) {
	lead := t.tree.lead()
	messages, err := t.edited(ctx, max(after, lead), through)
	if err != nil || len(messages) == 0 || after > lead {
		return messages, err
	}
	system, err := t.load(ctx, t.between(0, lead), nil)
	for _, m := range slices.Backward(system) {
		first := &messages[0]
		first.Dir, first.Branch = cmp.Or(first.Dir, m.Dir), cmp.Or(first.Branch, m.Branch)
	}
	return messages, err
}

func (t *Thread) edited(ctx context.Context, after, through transcript.ID) ([]transcript.Message, error) {
	if len(t.branch.Edits) == 0 {
		return t.load(ctx, t.between(after, through), t.known())
	}
	all, err := t.load(ctx, t.between(after, t.branch.Head()), nil)
	if err != nil {
		return nil, err
	}
	all = transcript.ApplyEdits(all)
	end, _ := find(all, through+1)
	return all[:end], nil
}

// After returns those of the messages, in ascending order, that follow id.
func After(messages []transcript.Message, id transcript.ID) []transcript.Message {
	from, _ := find(messages, id+1)
	return messages[from:]
}

// find locates an id among messages in ascending order.
func find(messages []transcript.Message, id transcript.ID) (int, bool) {
	lo, hi := 0, len(messages)
	for lo < hi { // by index, as a Message is large to copy
		if mid := (lo + hi) / 2; messages[mid].ID < id {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(messages) && messages[lo].ID == id
}
