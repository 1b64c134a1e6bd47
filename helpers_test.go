package recap_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

// tester is what testing.TB and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
	Context() context.Context
}

var testKey = recap.Key{Project: "/home/dev/shop", ID: "refunds"}

func fixedClock() time.Time { return time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC) }

// must fails the test if the call that gave its arguments did: must(f())(t).
func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func ok(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// openEngine opens an Engine that is closed when the test ends.
func openEngine(t tester, dir string, options *recap.Options) *recap.Engine {
	t.Helper()
	engine := must(recap.Open(t.Context(), dir, options))(t)
	t.Cleanup(func() { engine.Close() })
	return engine
}

// A host is an agent that checks every view that it gets.
type host struct {
	tester
	engine  *recap.Engine
	session *recap.Session
	limits  recap.Limits
	adopts  bool // it takes each view as its history

	history []transcript.Message
	view    recap.View
	calls   int
	rewound bool // the next view need not extend the last
}

func newHost(t tester, dir string, window int, options *recap.Options) *host {
	t.Helper()
	h := &host{tester: t, engine: openEngine(t, dir, options), limits: recap.Limits{Window: window}}
	h.session = must(h.engine.Session(t.Context(), testKey))(t)
	return h
}

// reopen restarts the host's process.
func (h *host) reopen(dir string, options *recap.Options) {
	h.Helper()
	ok(h, h.engine.Close())
	h.engine = openEngine(h.tester, dir, options)
	h.session = must(h.engine.Session(h.Context(), testKey))(h)
}

// add extends the history and asks for no view.
func (h *host) add(messages ...transcript.Message) { h.history = append(h.history, messages...) }

// send extends the history and returns the next view.
func (h *host) send(messages ...transcript.Message) recap.View {
	h.Helper()
	h.add(messages...)
	h.accept(must(h.session.Prepare(h.Context(), h.history, h.limits))(h))
	return h.view
}

func (h *host) accept(view recap.View) {
	h.Helper()
	if err := transcript.Validate(view.Messages); err != nil {
		h.Fatalf("%v\n%s", err, dump(view.Messages))
	}
	if size := weigh(view.Messages); view.Tokens > h.limits.Window || h.limits.Bytes > 0 && size.Bytes > h.limits.Bytes {
		h.Fatalf("a view of %d tokens and %d bytes exceeds %+v", view.Tokens, size.Bytes, h.limits)
	}
	if !view.Compacted && !view.Pruned && !h.rewound && !extends(view.Messages, h.view.Messages) {
		h.Fatalf("the view does not extend the last, and gives no reason\n--- last\n%s\n--- this\n%s", dump(h.view.Messages), dump(view.Messages))
	}
	h.view, h.rewound = view, false
	if h.adopts {
		h.history = slices.Clone(view.Messages)
	}
}

// round returns a call of a tool, whose arguments alternate names and values, and its result.
func (h *host) round(tool, result string, args ...string) []transcript.Message {
	h.calls++
	id, object := fmt.Sprint("call_", h.calls), map[string]string{}
	for pair := range slices.Chunk(args, 2) {
		object[pair[0]] = pair[1]
	}
	encoded := must(json.Marshal(object))(h)
	return []transcript.Message{
		transcript.Assistant("", transcript.Call(id, tool, string(encoded))),
		transcript.Result(id, result, transcript.OutcomeOK),
	}
}

// work runs tool rounds of about the given number of tokens each.
func (h *host) work(rounds, tokens int) {
	h.Helper()
	for range rounds {
		h.send(h.round("bash", filler(h.calls, tokens), "command", fmt.Sprint("ls dir", h.calls))...)
	}
}

// workUntilCompacted runs tool rounds until that many more compactions have happened.
func (h *host) workUntilCompacted(times int) {
	h.Helper()
	for limit := 200 * times; times > 0; limit-- {
		if h.work(1, h.limits.Window/20); h.view.Compacted {
			times--
		}
		if limit == 0 {
			h.Fatalf("no compaction in 200 rounds")
		}
	}
}

// compact archives the history and compacts it by hand.
func (h *host) compact(options recap.CompactOptions) recap.Outcome {
	h.Helper()
	ok(h, h.session.Sync(h.Context(), h.history))
	options.Limits, h.rewound = h.limits, true
	return must(h.session.Compact(h.Context(), options))(h)
}

// compactAll returns the summary of the whole history.
func (h *host) compactAll() string {
	h.Helper()
	ok(h, h.session.Sync(h.Context(), h.history))
	return h.compact(recap.CompactOptions{Through: must(h.engine.Lookup(h.Context(), testKey))(h).Head}).Summary
}

// tool calls one of the session's tools.
func (h *host) tool(name, args string) (string, error) {
	h.Helper()
	for _, tool := range h.session.Tools() {
		if tool.Name == name {
			return tool.Run(h.Context(), json.RawMessage(args))
		}
	}
	h.Fatalf("the session has no tool %s", name)
	return "", nil
}

// filler returns lines of about the given number of tokens, which differ by seed.
func filler(seed, tokens int) string {
	line := func(n int) string {
		return fmt.Sprintf("entry %d of listing %d is an ordinary line of output\n", n, seed)
	}
	var b strings.Builder
	for n := range max(1, tokens/transcript.EstimateText(line(10))) {
		b.WriteString(line(n))
	}
	return b.String()
}

func weigh(messages []transcript.Message) (w compact.Weight) {
	for _, m := range messages {
		w = w.Plus(compact.Weigh(m))
	}
	return w
}

func sameContent(a, b transcript.Message) bool {
	return a.Role == b.Role && slices.Equal(a.Parts, b.Parts)
}

func extends(list, prefix []transcript.Message) bool {
	return len(list) >= len(prefix) && slices.EqualFunc(list[:len(prefix)], prefix, sameContent)
}

// dump renders a list, for searching it and for reports of failure.
func dump(messages []transcript.Message) string {
	var b strings.Builder
	for _, m := range messages {
		fmt.Fprintf(&b, "%v %s: %s\n", m.ID, m.Role, transcript.Render(m))
	}
	return b.String()
}

func wantText(t tester, text string, present ...string) {
	t.Helper()
	for _, want := range present {
		if !strings.Contains(text, want) {
			t.Fatalf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func wantNoText(t tester, text string, absent ...string) {
	t.Helper()
	for _, unwanted := range absent {
		if strings.Contains(text, unwanted) {
			t.Fatalf("%q should not be in:\n%.3000s", unwanted, text)
		}
	}
}

// compactorFunc makes a Compactor of a function.
type compactorFunc func(context.Context, compact.Request) (compact.Result, error)

func (f compactorFunc) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	return f(ctx, req)
}
