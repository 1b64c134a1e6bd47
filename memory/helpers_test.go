package memory_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

const project = "/home/dev/shop"

// tester is what testing.TB and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
	Context() context.Context
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		t.Helper()
		check(t, err)
		return value
	}
}

// A desk is an Engine whose clock moves a second each time that it is read.
type desk struct {
	tester
	*recap.Engine
}

// newDesk keeps its store in dir, or in memory if that is empty.
func newDesk(t tester, dir string, o recap.MemoryOptions) desk {
	var seconds atomic.Int64
	options := &recap.Options{Memory: o, Now: func() time.Time { return time.Unix(1_773_478_800+seconds.Add(1), 0) }}
	if dir == "" {
		options.Store = memstore.New()
	}
	engine := must(recap.Open(t.Context(), dir, options))(t)
	t.Cleanup(func() { engine.Close() })
	return desk{t, engine}
}

func key(session string) recap.Key { return recap.Key{Project: project, ID: session} }

func (d desk) open(k recap.Key) *chat {
	return &chat{desk: d, session: must(d.Session(d.Context(), k))(d), limits: recap.Limits{Window: 100_000}}
}

// archive adds a session's prompts without asking for a view.
func (d desk) archive(session string, prompts ...string) {
	s := d.open(key(session)).session
	for _, prompt := range prompts {
		check(d, s.Append(d.Context(), transcript.User(prompt), transcript.Assistant("Done.")))
	}
}

func (d desk) review(session string, prompts ...string) {
	d.archive(session, prompts...)
	must(d.ReviewMemories(d.Context(), project))(d)
}

func (d desk) all() []memory.Memory {
	all := must(d.Memories(d.Context(), memory.Query{Project: project, History: true}))(d)
	slices.Reverse(all)
	return all
}

// want checks all memories, oldest first. One that is not current follows its status.
func (d desk) want(want ...string) {
	d.Helper()
	var got []string
	for _, m := range d.all() {
		got = append(got, strings.TrimPrefix(fmt.Sprint(m.Status, ": ", m.Text), "current: "))
	}
	if !slices.Equal(got, want) {
		d.Fatalf("the memories are %q, want %q", got, want)
	}
}

// A chat is a session whose host sends its whole history each time.
type chat struct {
	desk
	session *recap.Session
	limits  recap.Limits
	history []transcript.Message
	view    recap.View
}

// say returns the note of memories that a prompt brings, if any.
func (c *chat) say(prompt string) string {
	c.Helper()
	c.history = append(c.history, transcript.User(prompt))
	c.view = must(c.session.Prepare(c.Context(), c.history, c.limits))(c)
	if c.history = append(c.history, transcript.Assistant("Done.")); len(c.view.Faults) > 0 {
		c.Fatalf("faults: %q", c.view.Faults)
	}
	for _, hint := range c.view.Hints {
		if strings.HasPrefix(hint, "<project-memory>") {
			return hint
		}
	}
	return ""
}
