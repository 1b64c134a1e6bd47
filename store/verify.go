package store

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Verify reads the whole archive and describes each fault that it finds: data
// that is missing, does not match its hash, or belongs to nothing.
func (a *Archive) Verify(tx Tx) (faults []string, err error) {
	// An Archive of its own, as a cache would hide what happened to the store.
	v := verifier{archive: NewArchive(), tx: tx, sessions: map[int]bool{}, mentions: map[address]int64{}}
	for _, step := range []func() error{v.checkSessions, v.checkRows, v.checkBlobs} {
		if err := v.note("archive", step()); err != nil {
			return nil, err
		}
	}
	return v.faults, nil
}

type verifier struct {
	archive  *Archive
	tx       Tx
	sessions map[int]bool
	mentions map[address]int64
	faults   []string
}

// note lists an error that tells of damage, and returns any other.
func (v *verifier) note(where string, err error) error {
	if errors.Is(err, ErrCorrupt) || errors.Is(err, ErrNotFound) {
		v.faults = append(v.faults, where+": "+err.Error())
		return nil
	}
	return err
}

func (v *verifier) checkSessions() error {
	return scan(v.tx, bucketSessions, func(key, value []byte) error {
		num, _ := cutOrdinal(key)
		v.sessions[num] = true
		s, err := decodeSession(value)
		if err != nil {
			return v.note(fmt.Sprintf("session number %d", num), err)
		}
		for _, check := range []func(Session) error{v.checkName, v.checkMessages, v.checkJournal, v.checkRecords} {
			if err := v.note(fmt.Sprintf("session %q", s.ID), check(s)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (v *verifier) checkName(s Session) error {
	named, err := v.archive.Session(v.tx, s.Key)
	if err == nil && named.Num != s.Num {
		return corrupt("its name leads to another session")
	}
	return err
}

func (v *verifier) checkMessages(s Session) error {
	links, err := v.archive.Links(v.tx, s, 0)
	if err != nil {
		return err
	}
	for m, err := range v.archive.Messages(v.tx, s, 1, s.Last) {
		if err != nil {
			return err
		}
		if links[m.ID-1] != (Link{m.ID, m.Parent, m.Digest(), m.Role, m.Alias, m.Target, len(m.Parts) == 0}) {
			return corrupt("message %v does not match its link", m.ID)
		}
	}
	return nil
}

func (v *verifier) checkJournal(s Session) error {
	if _, err := v.archive.Marks(v.tx, s, 0); err != nil {
		return err
	}
	_, err := v.archive.Compactions(v.tx, s, 0)
	return err
}

func (v *verifier) checkRecords(s Session) error {
	for _, err := range v.archive.Records(v.tx, s) {
		if err != nil {
			return err
		}
	}
	return nil
}

// checkRows finds rows without a session, and counts the mentions of blobs.
func (v *verifier) checkRows() error {
	for _, bucket := range sessionBuckets() {
		reported := -1
		err := scan(v.tx, bucket.name, func(key, value []byte) error {
			if bucket.mentions {
				r := reader{rest: stringOf(value)}
				for _, at := range r.addresses() {
					v.mentions[at]++
				}
			}
			num, _ := cutOrdinal(key)
			if v.sessions[num] || num == reported {
				return nil
			}
			reported = num
			return v.note(bucket.name, corrupt("rows belong to session number %d, which is missing", num))
		})
		if err != nil {
			return err
		}
	}
	return scan(v.tx, bucketNames, func(_, value []byte) error {
		if num, _ := cutOrdinal(value); !v.sessions[num] {
			return v.note(bucketNames, corrupt("a name leads to session number %d, which is missing", num))
		}
		return nil
	})
}

func (v *verifier) checkBlobs() error {
	err := scan(v.tx, bucketBlobs, func(key, _ []byte) error {
		var at address
		copy(at[:], key)
		return v.note(bucketBlobs, v.checkBlob(at))
	})
	if err != nil {
		return err
	}
	first := len(v.faults)
	for at := range v.mentions {
		v.faults = append(v.faults, bucketBlobs+": "+corrupt("blob %x is missing", at[:8]).Error())
	}
	slices.Sort(v.faults[first:])
	return nil
}

func (v *verifier) checkBlob(at address) error {
	mentions := v.mentions[at]
	delete(v.mentions, at)
	data, err := v.archive.loadBlob(v.tx, at)
	if err != nil {
		return err
	}
	if sha256.Sum256(bytesOf(data)) != at {
		return corrupt("blob %x does not match its address", at[:8])
	}
	value, err := v.tx.Get(bucketRefs, at[:])
	if err != nil {
		return err
	}
	if refs, _ := binary.Varint(value); refs != mentions || refs == 0 {
		return corrupt("blob %x has %d mentions, and its count is %d", at[:8], mentions, refs)
	}
	return nil
}
