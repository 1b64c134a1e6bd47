package pi

import (
	"cmp"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/record"
)

// An Entry is one entry of a session.
type Entry struct {
	Type, ID, Parent string

	// Message is what [Read] makes of the entry, with the entry's id for an Alias
	// and no ID. Its Role is empty if the entry is no message.
	Message transcript.Message

	Summary, FirstKept string // of a compaction

	// Own is set for the hints, compactions and edits that recap's extension
	// wrote. They are no messages, so that the originals stay what is archived.
	Own  bool
	Edit transcript.Message // what such an edit says
}

// A Decoder converts the entries of a running session one at a time, in file
// order. The zero value is ready.
type Decoder struct {
	// The extension announces a batch of edits in an entry that lists their
	// targets. Each edit is the child of the one before.
	batchEnd string
	targets  map[string]bool
}

// Decode converts one entry, or one bare message as pi's events hold them. The
// result does not share memory with raw.
func (d *Decoder) Decode(raw []byte) (Entry, error) {
	s := jsonscan.New(string(raw))
	if s.Peek() != '{' {
		return Entry{}, record.ErrNotObject
	}
	e := &entry{}
	if e.scan(s); s.End() != nil {
		return Entry{}, s.Err()
	}
	out := Entry{Type: e.kind, ID: e.id, Parent: e.parent, Own: d.own(e)}
	m, _ := e.message()
	if e.kind == "compaction" {
		out.Summary, out.FirstKept = m.Text(), e.firstKept
	}
	if !out.Own {
		out.Message = m
	} else if m.Role == transcript.RoleEdit {
		out.Edit = m
	}
	return out, nil
}

// own reports whether recap's extension wrote the entry, which must be the next.
func (d *Decoder) own(e *entry) bool {
	switch cmp.Or(e.role, e.kind) {
	case "compaction":
		return jsonscan.Member(e.details, "recap") != ""
	case "context_edit":
		if e.parent != d.batchEnd || !d.targets[e.target] {
			return false
		}
		d.batchEnd = e.id
		return true
	case "custom", "custom_message":
		if e.customType == "recap-edits" {
			d.batchEnd, d.targets = e.id, map[string]bool{}
			s := jsonscan.New(jsonscan.Member(e.data, "targets"))
			for range s.Array() {
				d.targets[s.Text()] = true
			}
		}
		return e.customType == "recap"
	}
	return false
}
