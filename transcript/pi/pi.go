// Package pi reads the sessions of the pi coding agent, versions 1 to 3.
//
// A session is a tree of entries. Those that reach the model become messages:
// compactions and branch summaries as summaries, an extension's messages and
// the user's shell commands as injected text, context edits as edits.
package pi

import (
	"cmp"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/record"
)

// Read reads a session file in UTF-8. The result shares memory with data, which
// must not change afterwards.
func Read(data []byte) (*transcript.File, error) {
	r := reader{Builder: record.New("pi", data), nodes: map[string]node{}}
	r.Lines(r.entry.scan, r.use)
	return r.Finish()
}

// Entry converts one entry of a session, or one bare message as pi's events
// hold them. The Alias is the entry's id. For an entry that never reaches the
// model, ok is false. The message does not share memory with raw.
func Entry(raw []byte) (m transcript.Message, ok bool, err error) {
	var e entry
	s := jsonscan.New(string(raw))
	if s.Peek() != '{' {
		return m, false, record.ErrNotObject
	}
	if e.scan(s); s.End() != nil {
		return m, false, s.Err()
	}
	m, ok = e.message()
	return m, ok, nil
}

type reader struct {
	*record.Builder
	entry entry
	nodes map[string]node // by entry id
}

// A node is an entry's place among the messages.
type node struct {
	last transcript.ID // the last message on the path to the entry
	own  bool          // whether that is the entry's own
}

func (r *reader) use() {
	e := &r.entry
	if e.kind == "session" {
		r.ID = cmp.Or(r.ID, e.id)
		r.Locate(e.dir, "")
		return
	}
	// An entry whose parent is missing, as behind a corrupt line, follows the
	// entry before it. So do all entries of version 1.
	if parent, known := r.nodes[e.parent]; known || e.root {
		r.Head = parent.last
	}
	m, ok := e.message()
	if ok {
		if m.Alias == "" {
			m.Alias = r.Index()
		}
		if target := r.nodes[m.Target]; target.own {
			m.Target = r.Messages[target.last-1].Alias // it may have merged with a twin
		}
		r.Add(m)
	}
	if e.id != "" {
		r.nodes[e.id] = node{r.Head, ok}
	}
}
