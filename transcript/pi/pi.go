// Package pi reads the sessions of the pi coding agent, versions 1 to 3.
//
// A session is a tree of entries. Those that reach the model become messages:
// compactions and branch summaries as summaries, an extension's messages and
// the user's shell commands as injected text, context edits as edits.
// Those that recap's own extension wrote do not: they only restate a view.
package pi

import (
	"cmp"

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

type reader struct {
	*record.Builder
	Decoder
	entry entry
	nodes map[string]node // by entry id
}

// A node is an entry's place among the messages.
type node struct {
	last  transcript.ID // the last message on the path to the entry
	exact bool          // whether that is the entry's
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
	if !ok && e.kind != "message" && (e.role == "user" || e.role == "assistant" || e.role == "toolResult" || e.role == "system") {
		r.Unknown(e.kind)
	}
	if ok = !r.own(e) && ok; ok {
		if m.Alias == "" {
			m.Alias = r.Index()
		}
		if target := r.nodes[m.Target]; target.exact {
			m.Target = r.Messages[target.last-1].Alias // it may have merged with a twin
		}
		r.Add(m)
	}
	if e.id != "" {
		r.nodes[e.id] = node{r.Head, ok}
	}
}
