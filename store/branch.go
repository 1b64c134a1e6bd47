package store

import (
	"slices"

	"github.com/recap/recap/transcript"
)

// A Link is a message's place in its session's tree, without its content.
type Link struct {
	ID, Parent transcript.ID
	Digest     transcript.Digest
	Role       transcript.Role
	Alias      string
	Target     string // see [transcript.RoleEdit]
	Empty      bool   // the message has no parts
}

// A Branch is the path from a session's first message to one of its heads.
// The zero value is the empty path.
type Branch struct {
	// IDs are the messages on the path. They ascend, as a parent arrives before
	// its child.
	IDs []transcript.ID

	// Edits maps each amended message to the edit that holds its content now, or
	// to zero if it was removed.
	Edits map[transcript.ID]transcript.ID
}

// NewBranch returns the path to head. links[i] must be the link of message i+1.
func NewBranch(links []Link, head transcript.ID) Branch {
	var path []transcript.ID
	for id := head; id != 0; id = links[id-1].Parent {
		path = append(path, id)
	}
	b := Branch{IDs: make([]transcript.ID, 0, len(path))}
	for _, id := range slices.Backward(path) {
		b.Extend(links, id)
	}
	return b
}

// Extend adds a child of the head to the path.
func (b *Branch) Extend(links []Link, id transcript.ID) {
	if edit := &links[id-1]; edit.Role == transcript.RoleEdit {
		for _, target := range slices.Backward(b.IDs) {
			if links[target-1].Alias != edit.Target {
				continue
			}
			if b.Edits == nil {
				b.Edits = map[transcript.ID]transcript.ID{}
			}
			b.Edits[target] = id
			if edit.Empty {
				b.Edits[target] = 0
			}
			break
		}
	}
	b.IDs = append(b.IDs, id)
}

// Head returns the last message of the path, or zero.
func (b Branch) Head() transcript.ID {
	if len(b.IDs) == 0 {
		return 0
	}
	return b.IDs[len(b.IDs)-1]
}

// Contains reports whether the message is on the path, amended or not.
func (b Branch) Contains(id transcript.ID) bool {
	_, ok := slices.BinarySearch(b.IDs, id)
	return ok
}
