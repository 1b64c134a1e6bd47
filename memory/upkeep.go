package memory

import (
	"fmt"
	"slices"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
)

// Drop removes the memories that were drawn from a session, and returns them.
// What they superseded stays superseded, and what was merged into them is
// current again.
func (b *Bank) Drop(tx store.Tx, s store.Session) (gone []Memory, _ error) {
	own, err := load(tx, keyOf(s.Project, s.Num), everything, nil)
	if len(own) > 0 && err == nil { // as it is not for most sessions
		gone, err = b.drop(tx, s)
	}
	if err != nil {
		return nil, err
	}
	b.uncache(s.Project)
	return gone, bookmarks.Clear(tx, bucket.Key{s.Num}, nil)
}

func (b *Bank) drop(tx store.Tx, s store.Session) (gone []Memory, _ error) {
	// What was taken back since the last review must not go on superseding. A
	// session that is too damaged to tell can still be deleted.
	if path, err := b.pathSince(tx, s, 0); err == nil {
		if err := b.draw(tx, s, 0, func(l *ledger) error { l.follow(path.users); return nil }); err != nil {
			return nil, err
		}
	}
	err := b.amend(tx, s.Project, func(l *ledger) error {
		for _, e := range l.remove(func(e *entry) bool { return e.Num == s.Num }) {
			gone = append(gone, e.Memory)
		}
		return nil
	})
	return gone, err
}

// Verify describes each memory that cannot be read or has lost its source.
func (b *Bank) Verify(tx store.Tx) ([]string, error) {
	faults, err := bucket.Orphans(tx, b.archive, bookmarks)
	if err != nil {
		return nil, err
	}
	_, damage, err := b.damaged(tx)
	return append(faults, damage...), err
}

// damaged returns the keys of the faulty entries, and what is wrong with each.
func (b *Bank) damaged(tx store.Tx) (keys []bucket.Key, faults []string, _ error) {
	sessions, err := b.archive.Sessions(tx, "")
	if err != nil {
		return nil, nil, err
	}
	byNum := map[int]store.Session{}
	for _, s := range sessions {
		byNum[s.Num] = s
	}
	err = entries.Each(tx, nil, func(key bucket.Key, value []byte) error {
		var e entry
		if entries.Decode(value, &e) != nil {
			faults = append(faults, fmt.Sprintf("the entry under %v cannot be read", key))
		} else if s := byNum[e.Num]; e.Num != 0 && (s.Project != e.Project || e.Message > s.Last) {
			faults = append(faults, fmt.Sprintf("%d quotes %s, which does not exist", e.ID, e.Source()))
		} else {
			return nil
		}
		keys = append(keys, slices.Clone(key))
		return nil
	})
	return keys, faults, err
}

// Reset removes what Verify finds, and has every session reviewed again. Sound
// memories keep their ids, and forgotten ones stay forgotten.
func (b *Bank) Reset(tx store.Tx) error {
	keys, _, err := b.damaged(tx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := entries.Clear(tx, key, nil); err != nil {
			return err
		}
		if _, err := count(tx, key[:min(len(key), projectWidth)]); err != nil {
			return err
		}
	}
	sessions, err := b.archive.Sessions(tx, "")
	if err != nil {
		return err
	}
	marks := make([]bookmark, len(sessions))
	for i, s := range sessions {
		marks[i], _ = bookmarkOf(tx, s) // a damaged one starts over
	}
	if err := bookmarks.Clear(tx, nil, nil); err != nil {
		return err
	}
	for i, s := range sessions {
		if err := bookmarks.PutJSON(tx, bucket.Key{s.Num}, bookmark{Head: nowhere, Asked: marks[i].Asked}); err != nil {
			return err
		}
	}
	return nil
}
