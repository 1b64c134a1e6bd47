// Package outsider_test uses recap as a module elsewhere would. .ci/install runs it.
package outsider_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/compacttest"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/embed/embedtest"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/storetest"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

// requests is a Compactor that lists what the user asked for, newest first.
type requests struct{}

func (requests) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	story := req.Previous
	for _, m := range req.Messages {
		if m.Human() {
			story = fmt.Sprintf("%v %q\n%s", m.ID, m.Text(), story)
		}
	}
	return compact.Result{Text: req.Budget.Clip("Asked:\n" + story), Path: "requests"}, ctx.Err()
}

// counted is a Store that counts its updates.
type counted struct {
	store.Store
	updates atomic.Int64
}

func (c *counted) Update(ctx context.Context, fn func(store.Tx) error) error {
	c.updates.Add(1)
	return c.Store.Update(ctx, fn)
}

// renamed is an Embedder with a vector space of its own.
type renamed struct{ embed.Trigram }

func (renamed) Space() string { return "outsider/1" }

func TestCompactor(t *testing.T) { compacttest.Run(t, requests{}) }

func TestEmbedder(t *testing.T) { embedtest.Run(t, renamed{}) }

func TestStore(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return &counted{Store: memstore.New()} })
}

func TestViewsAreValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := transcripttest.Conversation(transcripttest.Options{Broken: true}).Draw(t, "history")
		engine, err := recap.Open(t.Context(), "", &recap.Options{Store: memstore.New(), Compactor: requests{}})
		if err != nil {
			t.Fatal(err)
		}
		defer engine.Close()
		session, err := engine.Session(t.Context(), recap.Key{ID: "test"})
		if err != nil {
			t.Fatal(err)
		}
		view, err := session.Prepare(t.Context(), history, recap.Limits{Window: 4000})
		if err == nil {
			err = transcript.Validate(view.Messages)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestSessionIsCompactedOnDisk(t *testing.T) {
	engine, err := recap.Open(t.Context(), t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	session, err := engine.Session(t.Context(), recap.Key{ID: "test"})
	if err != nil {
		t.Fatal(err)
	}
	history := []transcript.Message{transcript.User("Never touch api/gen.")}
	for range 50 {
		history = append(history, transcript.Assistant(strings.Repeat("A long reply. ", 200)), transcript.User("Go on."))
	}
	view, err := session.Prepare(t.Context(), history, recap.Limits{Window: 16_000})
	if err != nil || !strings.Contains(view.Compaction.Summary, "Never touch api/gen.") {
		t.Errorf("%v, with the summary\n%s", err, view.Compaction.Summary)
	}
}
