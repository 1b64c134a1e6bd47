package recap

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/recap/recap/memory"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// MemoryOptions configure memory. The zero value is the default.
type MemoryOptions struct {
	// NoReview turns automatic review off. Memories can still be saved, and
	// [Engine.ReviewMemories] still reviews.
	NoReview bool

	// Interval is the number of the user's turns from one review to the next; 10 by
	// default. It shrinks to a fifth as the view nears compaction.
	Interval int

	// Reviewer, if set, is consulted in the background after each review.
	Reviewer memory.Reviewer

	// NoHints keeps memories out of the view, and Limits cap what they take of it.
	NoHints bool
	Limits  memory.Limits
}

type memoryState struct {
	*memory.Bank
	consulting *consultant // nil without a Reviewer
}

func (e *Engine) openMemory() (feature, error) {
	o := &e.options.Memory
	if min(o.Interval, o.Limits.PerNote, o.Limits.InView, o.Limits.Length) < 0 {
		return feature{}, errors.New("recap: the interval and the limits of memory cannot be negative")
	}
	o.Interval = cmp.Or(o.Interval, 10)
	bank := memory.New(e.store, e.archive, e.options.Now)
	e.memory.Bank = bank
	f := feature{name: "memory", hint: e.memoryHint, verify: bank.Verify, reset: bank.Reset}
	f.forget = func(tx store.Tx, info store.Session) error {
		gone, err := bank.Drop(tx, info)
		if err != nil {
			return err
		}
		return e.eraseNotes(tx, info.Project, gone)
	}
	if o.NoReview {
		return f, nil
	}
	review := func(reading *memory.Reading) func(store.Tx, store.Session) error {
		return func(tx store.Tx, info store.Session) error {
			_, err := bank.CatchUp(tx, info, reading)
			return err
		}
	}
	f.catchUp = review(nil)
	f.preload = func(ms []transcript.Message) func(store.Tx, store.Session) error { return review(memory.Read(ms)) }
	if o.Reviewer != nil {
		c := newConsultant(e)
		e.memory.consulting, f.archived, f.stop = c, func(info store.Session) { c.add(info.Key) }, c.stop
	}
	return f, nil
}

// Memories lists or searches memories. It only reads: what was said since the last
// review is not among them until [Engine.ReviewMemories] or the next review.
func (e *Engine) Memories(ctx context.Context, q memory.Query) ([]memory.Memory, error) {
	return e.memory.Find(ctx, q)
}

// SaveMemory keeps a text for a project's later sessions, as if the user had said
// it, so offer it to the user and not to the agent. An empty kind is told from the
// wording.
func (e *Engine) SaveMemory(ctx context.Context, project string, kind memory.Kind, text string) (memory.Memory, error) {
	m, err := e.memory.Save(ctx, project, kind, text)
	if err == nil {
		e.memoryEvent(Key{Project: project}, "saved", 1)
	}
	return m, err
}

// ForgetMemories removes memories of a project and their repeats for good, and
// returns them. Review never adds their sentences again. The messages that they
// quote stay until their sessions are deleted.
func (e *Engine) ForgetMemories(ctx context.Context, project string, ids ...int) (gone []memory.Memory, _ error) {
	err := e.store.Update(ctx, func(tx store.Tx) (err error) {
		if gone, err = e.memory.Forget(tx, project, ids...); err != nil {
			return err
		}
		return e.eraseNotes(tx, project, gone)
	})
	if err != nil || len(gone) == 0 {
		return nil, err
	}
	e.memoryEvent(Key{Project: project}, "forgotten", len(gone))
	return gone, e.purge(ctx)
}

// ConsolidateMemories merges a project's memories that say the same in other
// words, and returns those that it merged away.
func (e *Engine) ConsolidateMemories(ctx context.Context, project string) ([]memory.Memory, error) {
	merged, err := e.memory.Consolidate(ctx, project)
	e.memoryEvent(Key{Project: project}, "merged", len(merged))
	return merged, err
}

// ReviewMemories reviews what is new in a project's sessions now, waits for the
// Reviewer if there is one, and returns the number of statements added.
func (e *Engine) ReviewMemories(ctx context.Context, project string) (added int, err error) {
	added, err = e.memory.Review(ctx, project)
	e.memoryEvent(Key{Project: project}, "found", added)
	if r := e.options.Memory.Reviewer; r != nil && err == nil {
		proposed, err := e.consult(ctx, Key{Project: project})
		return added + proposed, err
	}
	return added, err
}

func (e *Engine) memoryEvent(key Key, what string, n int) {
	if n > 0 {
		e.publish(Event{Kind: EventMemory, Session: key, Detail: fmt.Sprint(n, " ", what)})
	}
}
