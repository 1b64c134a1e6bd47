package thread

import (
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Merge is what a file adds to a session.
type Merge struct {
	Fresh      []transcript.Message // with the session's ids
	Head       transcript.ID        // the file's head, as the session numbers it
	Renumbered bool                 // the session's ids are not the file's
}

// MergeFile matches a file's messages to a session's links by parent and content.
func MergeFile(links []store.Link, file *transcript.File) Merge {
	if len(links) == 0 {
		return Merge{Fresh: file.Messages, Head: file.Head}
	}
	var t tree
	t.add(links...)
	var merge Merge
	ids := make([]transcript.ID, 1, len(file.Messages)+1)
	for _, m := range file.Messages {
		id, known := t.follow(step{ids[m.Parent], m.Digest()})
		if !known {
			id = t.last() + transcript.ID(len(merge.Fresh)) + 1
		}
		merge.Renumbered = merge.Renumbered || id != m.ID
		ids = append(ids, id)
		if !known {
			m.ID, m.Parent = id, ids[m.Parent]
			merge.Fresh = append(merge.Fresh, m)
		}
	}
	merge.Head = ids[file.Head]
	return merge
}
