package thread

import (
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A tree answers one question: where does this content lead from that message?
//
// An original leads to itself. What only a view held leads to the last original
// that it stands for: a summary to the end of its range, a pruned result to the
// whole one, a hint nowhere. So one walk resolves a full history, an adopted
// view, and any mix of the two.
type tree struct {
	links []store.Link
	steps map[step]transcript.ID                  // all but those from a message to the next id
	made  map[transcript.Digest]transcript.Origin // what views held that no host had sent
}

type step struct {
	from    transcript.ID
	content transcript.Digest
}

func (t *tree) last() transcript.ID { return transcript.ID(len(t.links)) }

func (t *tree) add(links ...store.Link) {
	for _, link := range links {
		if link.Parent != link.ID-1 {
			t.connect(step{link.Parent, link.Digest}, link.ID)
		}
	}
	t.links = append(t.links, links...)
}

func (t *tree) connect(s step, to transcript.ID) {
	if t.steps == nil {
		t.steps = map[step]transcript.ID{}
	}
	t.steps[s] = to
}

func (t *tree) follow(s step) (transcript.ID, bool) {
	if s.from < t.last() {
		if next := &t.links[s.from]; next.Parent == s.from && next.Digest == s.content {
			return next.ID, true
		}
	}
	to, ok := t.steps[s]
	return to, ok
}

// lead returns the last of the system messages with which the session began.
func (t *tree) lead() transcript.ID {
	var id transcript.ID
	for id < t.last() && t.links[id].Role == transcript.RoleSystem && t.links[id].Parent == id {
		id++
	}
	return id
}
