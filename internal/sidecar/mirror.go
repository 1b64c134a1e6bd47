package sidecar

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/pi"
)

// A mirror keeps a stored session in step with pi's tree of entries.
type mirror struct {
	session *recap.Session
	dir     string // where pi works
	decoder pi.Decoder
	nodes   map[string]*node
	last    string  // the newest entry
	queue   []entry // read, and not yet archived
	head    transcript.ID
	leaf    *node
}

// A node is one entry's place in the tree. The root has no id and no parent.
type node struct {
	id      string
	parent  *node
	at      transcript.ID // the last message at or before this entry
	human   bool
	stop    transcript.Stop
	summary *summary // the compaction in force here
	request *request // the agent's, if no reply or prompt has followed it
}

// A summary is a compaction entry.
type summary struct {
	entry     *node
	text      string
	firstKept *node // the entry itself if it keeps nothing
	own       bool
}

// through returns the last message that the summary stands for.
func (s *summary) through() transcript.ID { return s.firstKept.parent.at }

// checkpoints counts the compactions on the path to n.
func (n *node) checkpoints() (count int) {
	for ; n.summary != nil; n = n.summary.entry.parent {
		count++
	}
	return count
}

type entry struct {
	*node
	message transcript.Message // has no role if the entry is no message
}

func newMirror(session *recap.Session, dir string) *mirror {
	root := new(node)
	return &mirror{session: session, dir: dir, nodes: map[string]*node{"": root}, leaf: root, head: -1}
}

// add reads an entry. As in an import, one that cannot be parsed is skipped, and
// one whose parent is unknown follows the entry before it.
func (m *mirror) add(record []byte) {
	e, err := m.decoder.Decode(record)
	if err != nil || m.nodes[e.ID] != nil {
		return
	}
	e.ID = strings.Clone(e.ID) // so that an id does not keep its whole record in memory
	e.Message.Alias = e.ID
	if e.Message.Human() {
		e.Message.Dir = m.dir // each prompt is given in pi's folder
	}
	parent := cmp.Or(m.nodes[e.Parent], m.nodes[m.last])
	n := &node{id: e.ID, parent: parent, human: e.Message.Human(), stop: e.Message.Stop, summary: parent.summary, request: parent.request.after(e)}
	if e.Type == "compaction" {
		n.summary = &summary{entry: n, text: e.Summary, firstKept: n, own: e.Own}
		if kept := n.find(e.FirstKept); kept != nil {
			n.summary.firstKept = kept
		}
	}
	m.nodes[e.ID], m.last, m.queue = n, e.ID, append(m.queue, entry{n, e.Message})
}

// find returns the entry with the given id on the path to n, or nil.
func (n *node) find(id string) *node {
	for ; n.parent != nil; n = n.parent {
		if n.id == id {
			return n
		}
	}
	return nil
}

// flush archives the queue in file order, which gives the ids that importing
// the file would. What a failure leaves is archived by the next call.
func (m *mirror) flush(ctx context.Context) error {
	for len(m.queue) > 0 {
		run := 1
		for run < len(m.queue) && m.queue[run].parent == m.queue[run-1].node {
			run++
		}
		if err := m.graft(ctx, m.queue[:run]); err != nil {
			return err
		}
		m.queue = m.queue[run:]
	}
	m.queue = nil
	return nil
}

// graft archives entries of which each is the child of the one before.
func (m *mirror) graft(ctx context.Context, run []entry) (err error) {
	var messages []transcript.Message
	for _, e := range run {
		if e.message.Role != "" {
			messages = append(messages, e.message)
		}
	}
	var ids []transcript.ID
	if len(messages) > 0 {
		if ids, err = m.session.Graft(ctx, run[0].parent.at, messages...); err != nil {
			return err
		}
		m.head = ids[len(ids)-1]
	}
	for _, e := range run {
		if e.at = e.parent.at; e.message.Role != "" {
			e.at, ids = ids[0], ids[1:]
		}
	}
	return nil
}

// moveTo makes the stored session's branch and summary those of pi's leaf.
func (m *mirror) moveTo(ctx context.Context, leaf string) error {
	n := m.nodes[leaf]
	if n == nil {
		return fmt.Errorf("the leaf %.40q is no entry of this session", leaf)
	}
	if m.leaf = n; n.at != m.head {
		if _, err := m.session.Graft(ctx, n.at); err != nil {
			return err
		}
		m.head = n.at
	}
	if n.summary == nil {
		return m.session.Adopt(ctx, "", 0)
	}
	return m.session.Adopt(ctx, n.summary.text, n.summary.through())
}

// entries returns the entries of the branch's messages after the given one, in order.
func (m *mirror) entries(after transcript.ID) []*node {
	var nodes []*node
	for n := m.leaf; n.at > after; n = n.parent {
		if n.at != n.parent.at {
			nodes = append(nodes, n)
		}
	}
	slices.Reverse(nodes)
	return nodes
}
