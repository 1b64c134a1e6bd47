package thread

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A match records where one message of the host's history led.
type match struct {
	sum uint64
	id  transcript.ID
}

var seed = maphash.MakeSeed()

// checksum tells whether a message changed since the last turn. It reads every
// byte that a Digest does, ten times as fast, but holds only in this process.
func checksum(m *transcript.Message) uint64 {
	sum := maphash.Comparable(seed, [2]string{string(m.Role), m.Target})
	for i := range m.Parts {
		sum = sum*0x9e3779b97f4a7c15 + maphash.Comparable(seed, m.Parts[i])
	}
	return sum
}

// Sync makes history the current branch.
//
// Leading system text is matched by place, not content. Hosts put dates and
// modes in it, and each change would otherwise fork the whole conversation.
func (t *Thread) Sync(ctx context.Context, history []transcript.Message) error {
	system := history[:leadingSystem(history)]
	body := history[len(system):]
	if !t.hostSystem || !slices.EqualFunc(system, t.system, sameContent) {
		t.stale = true
	}
	t.system, t.hostSystem, t.history, t.grafted = own(system), true, nil, false

	same := 0
	for same < min(len(body), len(t.seen)) && t.seen[same].sum == checksum(&body[same]) {
		same++
	}
	t.seen = t.seen[:same]
	if same > 0 && same == len(body) && t.seen[same-1].id == t.branch.Head() {
		t.history = history
		return nil
	}

	var b batch
	var matches []match
	err := t.update(ctx, func(tx store.Tx, info *store.Session) error {
		b = batch{thread: t, at: t.tree.lead()}
		if parted := t.tree.unmerge(body[same:]); parted != nil {
			history = slices.Concat(history[:len(system)+same], parted)
			body = history[len(system):]
		}
		switch {
		case info.Last == 0:
			b.takeAll(system)
		case same > 0:
			b.at = t.seen[same-1].id
		default:
			b.at = t.start(body)
		}
		matches = b.takeAll(body[same:])
		return b.write(tx, info)
	})
	if err != nil {
		return err
	}
	t.history, t.seen = history, append(t.seen, matches...)
	b.apply()
	return nil
}

// Append adds messages after the stored head.
func (t *Thread) Append(ctx context.Context, messages []transcript.Message) error {
	_, err := t.graft(ctx, messages, func(info *store.Session) transcript.ID { return info.Head })
	return err
}

// Graft adds messages after parent, and returns where each of them leads.
func (t *Thread) Graft(ctx context.Context, parent transcript.ID, messages []transcript.Message) ([]transcript.ID, error) {
	return t.graft(ctx, messages, func(*store.Session) transcript.ID { return parent })
}

func (t *Thread) graft(ctx context.Context, messages []transcript.Message, parent func(*store.Session) transcript.ID) ([]transcript.ID, error) {
	var b batch
	ids := make([]transcript.ID, len(messages))
	err := t.update(ctx, func(tx store.Tx, info *store.Session) error {
		if b = (batch{thread: t, at: parent(info)}); b.at < 0 || b.at > info.Last {
			return fmt.Errorf("message %v: %w", b.at, store.ErrNotFound)
		}
		for i, m := range messages {
			b.take(m)
			ids[i] = b.at
		}
		return b.write(tx, info)
	})
	if err != nil {
		return nil, err
	}
	b.apply()
	t.grafted = true
	return ids, nil
}

// A batch walks messages down the tree and collects those that are not in it.
type batch struct {
	thread *Thread
	at     transcript.ID
	fresh  []transcript.Message
	links  []store.Link
}

func (b *batch) takeAll(messages []transcript.Message) []match {
	matches := make([]match, len(messages))
	for i := range messages {
		b.take(messages[i])
		matches[i] = match{checksum(&messages[i]), b.at}
	}
	return matches
}

// take advances over m.
func (b *batch) take(m transcript.Message) {
	tree, digest := &b.thread.tree, m.Digest()
	if next, ok := tree.follow(step{b.at, digest}); ok {
		if m.Alias != "" && next != b.at && tree.links[next-1].Digest == digest {
			tree.links[next-1].Alias = m.Alias // hosts may renumber between runs
		}
		b.at = next
		return
	}
	if origin, ok := tree.made[digest]; ok {
		m.Origin = origin // our own text gains no authority by a trip through the host
	}
	if m.Time.IsZero() {
		m.Time = b.thread.now()
	}
	m.ID, m.Parent, m.Parts = tree.last()+transcript.ID(len(b.fresh))+1, b.at, slices.Clone(m.Parts)
	b.at, b.fresh = m.ID, append(b.fresh, m)
	b.links = append(b.links, store.Link{
		ID: m.ID, Parent: m.Parent, Digest: digest, Role: m.Role, Alias: m.Alias, Target: m.Target, Empty: len(m.Parts) == 0,
	})
}

func (b *batch) write(tx store.Tx, info *store.Session) error {
	switch t := b.thread; {
	case len(b.fresh) > 0:
		return t.archive.Append(tx, info, b.fresh, t.now())
	case b.at != info.Head:
		return t.archive.SetHead(tx, info, b.at)
	}
	return nil
}

// apply brings the thread's memory in line with a committed batch.
func (b *batch) apply() {
	t := b.thread
	t.tree.add(b.links...)
	if len(b.fresh) == 0 {
		t.moveTo(b.at)
		return
	}
	t.moveTo(b.fresh[0].Parent)
	for _, m := range b.fresh {
		t.branch.Extend(t.tree.links, m.ID)
		t.count(m.ID)
		switch {
		case m.ID <= t.tree.lead():
			if !t.hostSystem {
				t.system = append(t.system, m)
			}
			t.stale = true
		default:
			t.tail = append(t.tail, m)
			t.stale = t.stale || m.Role == transcript.RoleEdit
		}
	}
}

func leadingSystem(messages []transcript.Message) int {
	n := 0
	for n < len(messages) && messages[n].Role == transcript.RoleSystem {
		n++
	}
	return n
}

func sameContent(a, b transcript.Message) bool {
	return a.Role == b.Role && slices.Equal(a.Parts, b.Parts)
}

// own copies messages deeply enough that the host cannot change them.
func own(messages []transcript.Message) []transcript.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Parts = slices.Clone(messages[i].Parts)
	}
	return messages
}
