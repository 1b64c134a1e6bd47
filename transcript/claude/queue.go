package claude

import (
	"slices"

	"github.com/recap/recap/transcript"
)

// A queue follows what the user types while the agent works. A prompt that is
// removed from it goes to the model with the next results, and some versions of
// Claude Code keep no other record of it.
type queue struct {
	waiting []transcript.Message
	sent    []transcript.Message // since the last reply, and not recorded elsewhere
}

// maxQueued bounds the searches below. A person queues a handful.
const maxQueued = 64

func (q *queue) apply(e *entry, alias string) {
	next := 0
	if e.prompt != "" {
		next = find(q.waiting, e.prompt)
	}
	switch {
	case e.operation == "enqueue" && len(q.waiting)+len(q.sent) < maxQueued:
		m := transcript.User(e.prompt)
		m.Alias, m.Time = alias, e.time
		q.waiting = append(q.waiting, m)
	case e.operation == "popAll": // back into the editor
		q.waiting = nil
	case next < 0 || next >= len(q.waiting):
	case e.operation == "remove":
		q.sent = append(q.sent, q.waiting[next])
		fallthrough
	case e.operation == "dequeue": // opens a turn, in an entry of its own
		q.waiting = slices.Delete(q.waiting, next, next+1)
	}
}

// recorded forgets a prompt that turns out to have an entry.
func (q *queue) recorded(m transcript.Message) {
	if i := find(q.sent, m.Text()); i >= 0 {
		q.sent = slices.Delete(q.sent, i, i+1)
	}
}

// flush returns the prompts that only the queue knows of.
func (q *queue) flush() []transcript.Message {
	sent := q.sent
	q.sent = nil
	return sent
}

func find(prompts []transcript.Message, text string) int {
	return slices.IndexFunc(prompts, func(m transcript.Message) bool { return m.Parts[0].Text == text })
}
