package recall_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/transcript"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, errs ...error) {
	if err := errors.Join(errs...); err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func open(t testing.TB, options *recap.Options) *recap.Engine {
	engine := must(recap.Open(t.Context(), t.TempDir(), options))
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine
}

// monday is the time of the tests' clock.
var monday = time.Date(2026, 3, 16, 9, 30, 0, 0, time.UTC)

// A fixture is a History over SQLite, and a session that asks it.
type fixture struct {
	*recall.History
	t       testing.TB
	dir     string
	store   store.Store
	archive *store.Archive
	key     store.Key
}

func newFixture(t testing.TB, opts recall.Options, ms ...transcript.Message) *fixture {
	f := openFixture(t, t.TempDir(), opts)
	f.add(ms...)
	return f
}

func openFixture(t testing.TB, dir string, opts recall.Options) *fixture {
	db := must(sqlite.Open(t.Context(), dir, nil))
	t.Cleanup(func() { check(t, db.Close()) })
	f := &fixture{t: t, dir: dir, store: db, archive: store.NewArchive(), key: store.Key{Project: "/shop", ID: "refunds"}}
	opts.Now = func() time.Time { return monday }
	f.History = recall.New(db, f.archive, opts)
	return f
}

// as returns the fixture for another session of the same store.
func (f *fixture) as(project, id string) *fixture {
	other := *f
	other.key = store.Key{Project: project, ID: id}
	return &other
}

func (f *fixture) update(change func(store.Tx, *store.Session) error) {
	check(f.t, f.store.Update(f.t.Context(), func(tx store.Tx) error {
		s, err := f.archive.Session(tx, f.key)
		if errors.Is(err, store.ErrNotFound) {
			s, err = f.archive.Create(tx, f.key, monday)
		}
		if err != nil {
			return err
		}
		return change(tx, &s)
	}))
}

// add appends messages to the head. Message n has the alias "m<n>".
func (f *fixture) add(ms ...transcript.Message) {
	f.update(func(tx store.Tx, s *store.Session) error {
		ms, parent := slices.Clone(ms), s.Head
		for i := range ms {
			m := &ms[i]
			m.ID, m.Parent = s.Last+transcript.ID(i)+1, parent
			if m.Alias, parent = fmt.Sprintf("m%d", m.ID), m.ID; m.Time.IsZero() {
				m.Time = monday
			}
		}
		return f.archive.Append(tx, s, ms, monday)
	})
}

func (f *fixture) rewind(to transcript.ID) {
	f.update(func(tx store.Tx, s *store.Session) error { return f.archive.SetHead(tx, s, to) })
}

func (f *fixture) search(q recall.Query) recall.Results {
	return must(f.Search(f.t.Context(), f.key, q))
}

func (f *fixture) find(text string) []int { return ids(f.search(recall.Query{Text: text}).Hits) }

func (f *fixture) grep(p recall.Pattern) recall.Results { return must(f.Grep(f.t.Context(), f.key, p)) }

func (f *fixture) call(tool, args string) (string, error) {
	tools := f.Tools(f.key, nil)
	i := slices.IndexFunc(tools, func(t transcript.Tool) bool { return t.Name == tool })
	return tools[i].Run(f.t.Context(), json.RawMessage(args))
}

func ids(hits []recall.Hit) (found []int) {
	for _, hit := range hits {
		found = append(found, int(hit.ID))
	}
	return found
}

func wantIDs(t testing.TB, what string, got []int, want ...int) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got messages %v, want %v", what, got, want)
	}
}

func sorted(ids []int) []int { return slices.Sorted(slices.Values(ids)) }

// users returns a user's message for each text.
func users(texts ...string) (ms []transcript.Message) {
	for _, text := range texts {
		ms = append(ms, transcript.User(text))
	}
	return ms
}

func at(t time.Time, m transcript.Message) transcript.Message {
	m.Time = t
	return m
}

func edit(target int, parts ...transcript.Part) transcript.Message {
	return transcript.Message{Role: transcript.RoleEdit, Target: fmt.Sprintf("m%d", target), Parts: parts}
}

func (f *fixture) catchUp() {
	f.update(func(tx store.Tx, s *store.Session) error { return f.CatchUp(tx, *s) })
}
