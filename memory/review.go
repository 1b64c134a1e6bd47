package memory

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A bookmark says how far a session has been reviewed.
type bookmark struct {
	Head  transcript.ID `json:"head"`
	User  transcript.ID `json:"user,omitempty"`  // the last message in the user's role up to Head
	Asked transcript.ID `json:"asked,omitempty"` // the end of the branch that a Reviewer has seen
}

// nowhere is a head that lies on no branch, so that review starts over.
const nowhere transcript.ID = math.MaxInt32

func bookmarkOf(tx store.Tx, s store.Session) (mark bookmark, _ error) {
	err := bookmarks.GetJSON(tx, bucket.Key{s.Num}, &mark)
	return mark, err
}

// Review reads what is new in each session of a project, and returns the number
// of statements that it added. If nothing is new, it writes nothing.
func (b *Bank) Review(ctx context.Context, project string) (added int, _ error) {
	behind, err := b.sessions(ctx, project, func(s store.Session, mark bookmark) bool { return mark.Head != s.Head })
	if err != nil {
		return 0, err
	}
	for _, s := range behind {
		n := 0
		err := b.store.Update(ctx, func(tx store.Tx) error {
			s, err := b.archive.SessionByNum(tx, s.Num)
			if err == nil {
				n, err = b.CatchUp(tx, s, nil)
			}
			return err
		})
		if err != nil && !errors.Is(err, store.ErrNotFound) { // deleted meanwhile
			return added, err
		}
		added += n
	}
	return added, b.settle(ctx, project)
}

// settle stores the statuses that each reader would otherwise have to work out.
func (b *Bank) settle(ctx context.Context, project string) error {
	due := false
	err := b.store.View(ctx, func(tx store.Tx) error { return unsettled.GetJSON(tx, keyOf(project), &due) })
	if err != nil || !due {
		return err
	}
	return b.change(ctx, project, func(*ledger) error { return nil })
}

// sessions returns those of a project that pick chooses.
func (b *Bank) sessions(ctx context.Context, project string, pick func(store.Session, bookmark) bool) (picked []store.Session, _ error) {
	err := b.store.View(ctx, func(tx store.Tx) error {
		all, err := b.archive.Sessions(tx, project)
		for _, s := range all {
			if s.Project != project { // "" lists every project's
				continue
			}
			mark, err := bookmarkOf(tx, s)
			if err != nil {
				return err
			}
			if pick(s, mark) {
				picked = append(picked, s)
			}
		}
		return err
	})
	return picked, err
}

// A Reading holds the statements of all of a session's messages.
type Reading struct{ found map[transcript.ID][]entry }

// Read finds the statements in all of a session's messages. It needs no store, so
// it can run while they are being archived.
func Read(messages []transcript.Message) *Reading {
	r := &Reading{found: map[transcript.ID][]entry{}}
	for i := range messages {
		if found := statements(&messages[i]); found != nil {
			r.found[messages[i].ID] = found
		}
	}
	return r
}

func statements(m *transcript.Message) (found []entry) {
	if !m.Human() {
		return nil
	}
	for _, s := range durable.Statements(m.Text()) {
		found = append(found, entry{Memory: Memory{Kind: kindOf(s.Kind), Text: tidy(s.Text), Message: m.ID, Time: m.Time, Origin: Reviewed}})
	}
	return found
}

// CatchUp reviews a session's active branch up to its head, and returns the number
// of statements that it added. reading may be nil.
func (b *Bank) CatchUp(tx store.Tx, s store.Session, reading *Reading) (added int, _ error) {
	mark, err := bookmarkOf(tx, s)
	if err != nil || mark.Head == s.Head {
		return 0, err
	}
	path, err := b.pathSince(tx, s, mark.Head)
	if err != nil {
		return 0, err
	}
	if path.whole {
		mark.Head, mark.User = 0, 0
	}
	var found []entry
	for _, id := range path.users {
		said, err := b.statementsAt(tx, s, id, reading)
		if err != nil {
			return 0, err
		}
		for _, e := range said {
			if e.Kind == Retraction {
				e.Follows = mark.User
			}
			found = append(found, e)
		}
		mark.User = id
	}
	err = b.draw(tx, s, mark.Head, func(l *ledger) (err error) {
		l.follow(path.users)
		added, err = l.admit(s, found)
		return err
	})
	if err != nil {
		return 0, err
	}
	mark.Head = s.Head
	return added, bookmarks.PutJSON(tx, bucket.Key{s.Num}, mark)
}

func (b *Bank) statementsAt(tx store.Tx, s store.Session, id transcript.ID, reading *Reading) ([]entry, error) {
	if reading != nil {
		return reading.found[id], nil
	}
	m, err := b.archive.Message(tx, s, id)
	return statements(&m), err
}

// A path is the messages in the user's role on a stretch of the active branch.
type path struct {
	users []transcript.ID
	whole bool // it starts over, since what came before has changed
}

// pathSince returns the path from a former head to the present one. It leaves
// out the messages that were amended, whose words the user may have taken back.
func (b *Bank) pathSince(tx store.Tx, s store.Session, from transcript.ID) (p path, _ error) {
	links, err := b.archive.Links(tx, s, from)
	if err != nil {
		return p, err
	}
	id := s.Head
	for ; id > from && links[id-from-1].Role != transcript.RoleEdit; id = links[id-from-1].Parent {
		if links[id-from-1].Role == transcript.RoleUser {
			p.users = append(p.users, id)
		}
	}
	if id == from {
		slices.Reverse(p.users)
		return p, nil
	}
	if links, err = b.archive.Links(tx, s, 0); err != nil {
		return p, err
	}
	p, branch := path{whole: true}, store.NewBranch(links, s.Head)
	for _, id := range branch.IDs {
		if _, amended := branch.Edits[id]; !amended && links[id-1].Role == transcript.RoleUser {
			p.users = append(p.users, id)
		}
	}
	return p, nil
}

// follow abandons the entries that are not from the given messages, and takes up
// again those that are.
func (l *ledger) follow(messages []transcript.ID) {
	for _, e := range l.entries {
		switch _, on := slices.BinarySearch(messages, e.Message); {
		case !on && e.Status != Abandoned:
			e.Status, e.Successor, e.Fresh = Abandoned, 0, true
		case on && e.Status == Abandoned:
			e.Status, e.Fresh = Current, true
		}
	}
}

// admit adds the statements of a session that are neither known nor forgotten.
func (l *ledger) admit(s store.Session, found []entry) (added int, _ error) {
	type said struct {
		transcript.ID
		durable.Print
	}
	known := map[said]bool{}
	for _, e := range l.entries {
		known[said{e.Message, durable.PrintOf(e.Text)}] = true
	}
	for _, e := range found {
		key := said{e.Message, durable.PrintOf(e.Text)}
		forgotten, err := l.isBanned(key.Print)
		if err != nil {
			return 0, err
		}
		if forgotten || known[key] {
			continue
		}
		if e.Num, e.Session = s.Num, s.ID; e.Time.IsZero() {
			e.Time = s.Updated
		}
		if err := l.add(&e); err != nil {
			return 0, err
		}
		known[key] = true
		added++
	}
	return added, nil
}

// Due reports whether a session should be reviewed, given its latest messages: after
// so many turns, or at once if the last turn makes a statement, since that may end
// a memory which would otherwise still be given out.
func (b *Bank) Due(ctx context.Context, s store.Session, latest []transcript.Message, turns int) (bool, error) {
	var mark bookmark
	err := b.store.View(ctx, func(tx store.Tx) (err error) {
		mark, err = bookmarkOf(tx, s)
		return err
	})
	if err != nil || mark.Head == nowhere {
		return err == nil, err
	}
	seen := 0
	for i := len(latest) - 1; i >= 0 && latest[i].ID > mark.Head; i-- {
		if !latest[i].Human() {
			continue
		}
		if seen++; seen >= turns || seen == 1 && statements(&latest[i]) != nil {
			return true, nil
		}
	}
	return false, nil
}
