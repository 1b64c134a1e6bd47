package faults_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/transcript"
)

var shared = recap.Key{Project: "shop", ID: "refunds"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scale returns the first number in an ordinary run and the second in a soak.
func scale(short, full int) int {
	if os.Getenv("RECAP_SOAK") != "" {
		return full
	}
	return short
}

// textOf returns the text of the message with the given name. Sizes vary, so that
// messages are stored in each of the ways that there are.
func textOf(name string) string {
	h := fnv.New64()
	h.Write([]byte(name))
	r := rand.New(rand.NewPCG(h.Sum64(), 0))
	var b strings.Builder
	b.WriteString(name)
	for size := []int{50, 300, 2000, 6000, 12000}[r.IntN(5)]; b.Len() < size; {
		fmt.Fprintf(&b, " order%d", r.IntN(500))
	}
	return b.String()
}

// A writer adds messages to the shared session, and does other work between them.
type writer struct {
	engine  *recap.Engine
	session *recap.Session
	name    string

	// ack is told the name of each message that was archived, and durable whenever
	// the Engine has promised that all of them are on the disk.
	ack     func(name string)
	durable func()
}

func (w *writer) step(ctx context.Context, n int) (err error) {
	if w.session == nil {
		if w.session, err = w.engine.Session(ctx, shared); err != nil {
			return err
		}
	}
	name := fmt.Sprintf("%s-%d", w.name, n)
	m := transcript.User(textOf(name))
	if n%2 == 1 {
		m = transcript.Assistant(textOf(name))
	}
	if err := w.session.Append(ctx, m); err != nil {
		return err
	}
	w.ack(name)

	switch n % 12 {
	case 5:
		var outcome recap.Outcome
		if outcome, err = w.session.Compact(ctx, recap.CompactOptions{Limits: recap.Limits{Window: 8000}}); err != nil || !outcome.Applied {
			return err
		}
	case 9:
		scratch := recap.Key{Project: shared.Project, ID: name}
		if _, err = w.engine.Fork(ctx, shared, scratch, 0); err == nil {
			err = w.engine.Delete(ctx, scratch)
		}
	default:
		return nil
	}
	if err == nil {
		w.durable()
	}
	return err
}

// audit opens the store in dir and checks that it is sound, that each message is
// whole and is there once, and that the acknowledged ones are among them. It
// returns the messages.
func audit(t *testing.T, dir string, acknowledged []string) []transcript.Message {
	t.Helper()
	engine, err := recap.Open(t.Context(), dir, nil)
	must(t, err)
	defer func() { must(t, engine.Close()) }()
	if faults, err := engine.Check(t.Context()); len(faults) > 0 || err != nil {
		t.Fatalf("Check: %q, %v", faults, err)
	}
	_, err = engine.Session(t.Context(), shared)
	must(t, err)
	info, err := engine.Lookup(t.Context(), shared)
	must(t, err)
	var messages []transcript.Message
	if info.Last > 0 {
		messages, err = engine.Messages(t.Context(), shared, 1, info.Last)
		must(t, err)
	}
	found := map[string]bool{}
	for _, m := range messages {
		name, _, _ := strings.Cut(m.Text(), " ")
		if found[name] || m.Text() != textOf(name) {
			t.Fatalf("message %v, %s, is repeated or damaged", m.ID, name)
		}
		found[name] = true
	}
	for _, name := range acknowledged {
		if !found[name] {
			t.Fatalf("%s was acknowledged and is lost", name)
		}
	}
	return messages
}
