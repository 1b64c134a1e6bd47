package recap_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

// A thesaurus is a model that knows that a car is an automobile.
type thesaurus struct {
	mu       sync.Mutex
	name     string
	reversed bool                        // it is another model, whatever its name
	before   func(context.Context) error // runs at each call
	seen     []string
}

func (m *thesaurus) Space() string { return "thesaurus/" + m.name }

func (m *thesaurus) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	m.mu.Lock()
	before, reversed := m.before, m.reversed
	m.mu.Unlock()
	if before != nil {
		if err := before(ctx); err != nil {
			return nil, err
		}
	}
	m.set(func() { m.seen = append(m.seen, texts...) })
	known := make([]string, len(texts))
	for i, text := range texts {
		known[i] = strings.ReplaceAll(text, "automobile", "car")
	}
	vectors, err := embed.Trigram{}.Embed(ctx, known)
	for i := 0; i < len(vectors) && reversed; i++ {
		slices.Reverse(vectors[i])
	}
	return vectors, err
}

func (m *thesaurus) set(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *thesaurus) saw(part string) (n int) {
	m.set(func() { n = strings.Count(strings.Join(m.seen, "\n"), part) })
	return n
}

// archiveTexts appends a user's messages to a session, which starts no background work.
func archiveTexts(t *testing.T, e *recap.Engine, key recap.Key, texts ...string) {
	t.Helper()
	session := must(e.Session(t.Context(), key))(t)
	for _, text := range texts {
		ok(t, session.Append(t.Context(), transcript.User(text)))
	}
}

// hitList returns the hits' ids, each with its repeats, and then the notes.
func hitList(t *testing.T, e *recap.Engine, query string) string {
	t.Helper()
	results := must(e.Search(t.Context(), testKey, recall.Query{Text: query, Scope: recall.ScopeProject}))(t)
	var list []string
	for _, hit := range results.Hits {
		entry := hit.ID.String()
		for _, repeat := range hit.Repeats {
			entry += "=" + repeat.ID.String()
		}
		list = append(list, entry)
	}
	return strings.Join(append(list, results.Notes...), " ")
}

func wantHits(t *testing.T, e *recap.Engine, query, want string) {
	t.Helper()
	if got := hitList(t, e, query); got != want {
		t.Fatalf("%q found %q, want %q", query, got, want)
	}
}

func errands() []string {
	return []string{"water the plants", "buy some bread", "sell my car", "phone the dentist"}
}

func TestEmbedderFindsWhatKeywordsMiss(t *testing.T) {
	plain, helped := openEngine(t, t.TempDir(), nil), openEngine(t, t.TempDir(), &recap.Options{Embedder: &thesaurus{}})
	archiveTexts(t, plain, testKey, errands()...)
	archiveTexts(t, helped, testKey, errands()...)
	ok(t, helped.Embed(t.Context()))
	wantHits(t, plain, "automobile", "")
	wantHits(t, helped, "automobile", "#3")
	wantHits(t, helped, "zzzz", "")
	if err := plain.Embed(t.Context()); !errors.Is(err, recap.ErrNoEmbedder) {
		t.Fatalf("got %v", err)
	}
}

func TestTrigramSearchForgivesSpellingAndStoresNothing(t *testing.T) {
	e := openEngine(t, t.TempDir(), &recap.Options{Semantic: recap.SemanticOptions{Trigram: true}})
	archiveTexts(t, e, testKey, errands()...)
	wantHits(t, e, "dentsist", "#4")
	archiveTexts(t, e, testKey, "restart the scheduler")
	wantHits(t, e, "schedular", "#5")
	if stored := must(e.Embeddings(t.Context()))(t); len(stored) > 0 {
		t.Fatalf("got %+v", stored)
	}
}

func TestDiversityLiftsAnUnlikeHit(t *testing.T) {
	texts := []string{"The cache of compiled templates must be dropped whenever the theme changes.", "a", "b", "c"}
	for i := range 4 {
		texts = append(texts, fmt.Sprint("cache miss in worker ", i), "x", "y", "z")
	}
	for diversity, place := range map[float64]int{0: 4, 0.5: 1} {
		e := openEngine(t, t.TempDir(), &recap.Options{Semantic: recap.SemanticOptions{Diversity: diversity}})
		archiveTexts(t, e, testKey, texts...)
		if hits := strings.Fields(hitList(t, e, "cache")); slices.Index(hits, "#1") < place || place == 1 && hits[1] != "#1" {
			t.Errorf("diversity %v: got %v", diversity, hits)
		}
	}
}

func TestOnlyRedactedTextReachesTheEmbedder(t *testing.T) {
	secret, model := "ghp_"+strings.Repeat("aB3d", 9), &thesaurus{}
	h := newHost(t, t.TempDir(), 8000, &recap.Options{Embedder: model})
	// The second copy lies across the end of a chunk.
	h.send(transcript.User("deploy with " + secret + strings.Repeat(".", embed.ChunkBytes-70) + "=" + secret))
	h.send(h.round("bash", "TOKEN="+secret, "command", "echo "+secret)...)
	ok(t, h.session.Adopt(t.Context(), "The deployment uses the token "+secret, 3))
	ok(t, h.engine.Embed(t.Context()))
	hitList(t, h.engine, "where is "+secret)
	must(h.session.Related(t.Context(), "where is "+secret, true))(t)
	if model.saw("aB3d") > 0 || model.saw("The deployment uses") == 0 || model.saw("where is") == 0 {
		t.Fatalf("the embedder saw %q", model.seen)
	}
}

func TestStalledEmbedderHoldsUpNothing(t *testing.T) {
	model := &thesaurus{before: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}
	dir, options := t.TempDir(), &recap.Options{Embedder: model, Semantic: recap.SemanticOptions{Timeout: time.Millisecond}}
	h := newHost(t, dir, 8000, options)
	h.send(transcript.User("sell my car"))
	h.workUntilCompacted(2)
	wantText(t, hitList(t, h.engine, "car"), "#1 ", "keywords only", "no answer within 1ms")
	h.reopen(dir, options)
	h.send(transcript.Assistant("Done."), transcript.User("what about the car?"))
}

func TestBrokenEmbedderFallsBackToKeywords(t *testing.T) {
	for cause, before := range map[string]func(context.Context) error{
		"refused":  func(context.Context) error { return errors.New("refused") },
		"panicked": func(context.Context) error { panic("oops") },
	} {
		e := openEngine(t, t.TempDir(), &recap.Options{Embedder: &thesaurus{before: before}})
		archiveTexts(t, e, testKey, errands()...)
		wantText(t, hitList(t, e, "bread"), "#2 ", "keywords only", cause)
		wantText(t, fmt.Sprint(e.Embed(t.Context())), cause)
	}
}

func TestSearchTellsOfMissingVectorsAndHasThemMade(t *testing.T) {
	e := openEngine(t, t.TempDir(), &recap.Options{Embedder: &thesaurus{}})
	archiveTexts(t, e, testKey, errands()...)
	wantHits(t, e, "automobile", "4 messages are not embedded yet, and were searched by keywords only.")
	for hitList(t, e, "automobile") != "#3" {
		time.Sleep(time.Millisecond)
	}
}

func TestEmbeddingGoesOnWhereItStopped(t *testing.T) {
	calls, dir := 0, t.TempDir()
	model := &thesaurus{before: func(context.Context) error {
		if calls++; calls == 3 {
			return errors.New("restarting")
		}
		return nil
	}}
	e := openEngine(t, dir, &recap.Options{Embedder: model})
	for i := range 300 {
		archiveTexts(t, e, testKey, fmt.Sprint("note ", i))
	}
	wantText(t, fmt.Sprint(e.Embed(t.Context())), "restarting")
	part := must(e.Embeddings(t.Context()))(t)[0]
	ok(t, e.Close())
	e = openEngine(t, dir, &recap.Options{Embedder: model})
	ok(t, e.Embed(t.Context()))
	whole := must(e.Embeddings(t.Context()))(t)[0]
	if part.Messages == 0 || part.Messages == 300 || whole.Vectors != 300 || model.saw("note ") != 300 {
		t.Fatalf("first %+v, then %+v, from %d texts", part, whole, model.saw("note "))
	}
}

func TestVectorsOfDifferentModelsNeverMeet(t *testing.T) {
	for change, next := range map[string]*thesaurus{"name": {name: "second", reversed: true}, "weights alone": {reversed: true}} {
		t.Run(change, func(t *testing.T) {
			dir := t.TempDir()
			e := openEngine(t, dir, &recap.Options{Embedder: &thesaurus{}})
			archiveTexts(t, e, testKey, errands()...)
			ok(t, e.Embed(t.Context()))
			ok(t, e.Close())

			e = openEngine(t, dir, &recap.Options{Embedder: next})
			wantText(t, hitList(t, e, "automobile"), "4 messages are not embedded yet")
			ok(t, e.Embed(t.Context(), testKey))
			wantHits(t, e, "automobile", "#3")
			both := must(e.Embeddings(t.Context()))(t)
			ok(t, e.Embed(t.Context()))
			if one := must(e.Embeddings(t.Context()))(t); len(both) != 2 || len(one) != 1 || one[0].Vectors != 4 {
				t.Fatalf("first %+v, then %+v", both, one)
			}
			wantHits(t, e, "automobile", "#3")
		})
	}
}

// derivedRows counts the rows that hold vectors, fingerprints or decisions.
func derivedRows(t *testing.T, s store.Store) (n int) {
	ok(t, s.View(t.Context(), func(tx store.Tx) (err error) {
		for _, bucket := range []string{"vectors", "vectors.progress", "dedup.prints", "dedup.within", "dedup.across", "dedup.kept"} {
			err = errors.Join(err, tx.Scan(bucket, nil, nil, func(_, _ []byte) bool { n++; return true }))
		}
		return err
	}))
	return n
}

func TestDeletingASessionRemovesItsVectorsAndFingerprints(t *testing.T) {
	s, model, other := memstore.New(), &thesaurus{}, recap.Key{Project: testKey.Project, ID: "other"}
	e := openEngine(t, "", &recap.Options{Store: s, Embedder: model})
	archiveTexts(t, e, testKey, "sell my car")
	ok(t, e.Embed(t.Context()))
	before := derivedRows(t, s)

	archiveTexts(t, e, other, "sell my car", "Sell my car.", "buy some bread", "buy some bread")
	ok(t, e.Embed(t.Context()))
	ok(t, e.NotDuplicate(t.Context(), other, 3))
	wantText(t, hitList(t, e, "automobile"), "=") // a decision across the two
	ok(t, e.Delete(t.Context(), other))
	wantHits(t, e, "automobile", "#1")

	// Nor do the vectors of a batch that was with the model at the time come back.
	archiveTexts(t, e, other, "phone the dentist")
	calls := 0
	model.set(func() {
		model.before = func(ctx context.Context) error {
			if calls++; calls == 2 {
				return e.Delete(ctx, other)
			}
			return nil
		}
	})
	ok(t, e.Embed(t.Context(), other))
	if after := derivedRows(t, s); after != before || calls != 2 {
		t.Fatalf("%d rows before, %d after", before, after)
	}
}

func TestDefaultsDeriveNothing(t *testing.T) {
	s := memstore.New()
	h := newHost(t, "", 8000, &recap.Options{Store: s})
	h.send(transcript.User("sell my car"))
	h.workUntilCompacted(1)
	if hitList(t, h.engine, "car"); derivedRows(t, s) > 0 {
		t.Fatal("vectors or fingerprints were stored")
	}
}

func TestBadSemanticOptionsAreRefused(t *testing.T) {
	for _, o := range []recap.SemanticOptions{{Tree: "oak"}, {Diversity: 2}, {Floor: 0.9, CrossProjectFloor: 0.5}, {Timeout: -1}} {
		if _, err := recap.Open(t.Context(), t.TempDir(), &recap.Options{Semantic: o}); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func TestAnExactNameStaysAheadOfLookalikes(t *testing.T) {
	e := openEngine(t, t.TempDir(), &recap.Options{Semantic: recap.SemanticOptions{Trigram: true}})
	archiveTexts(t, e, testKey, filler(1, 80)+"panic in ledgerize")
	archiveTexts(t, e, recap.Key{Project: testKey.Project, ID: "other"}, "ok", "what about the ledgerizr?")
	for _, query := range []string{"ledgerize", "what about the ledgerize?"} {
		wantHits(t, e, query, "#1 #2")
	}
}
