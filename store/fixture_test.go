package store_test

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/transcript"
)

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)

// tester is what testing.TB and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// A fixture is an Archive on a store, with helpers that expect success.
type fixture struct {
	*store.Archive
	t  tester
	db store.Store
}

func inMemory(t tester) *fixture { return &fixture{store.NewArchive(), t, memstore.New()} }

func onDisk(t testing.TB, dir string) *fixture {
	db, err := sqlite.Open(t.Context(), dir, nil)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return &fixture{store.NewArchive(), t, db}
}

func (f *fixture) try(fn func(store.Tx) error) error { return f.db.Update(f.t.Context(), fn) }

func (f *fixture) update(fn func(store.Tx) error) {
	f.t.Helper()
	must(f.t, f.try(fn))
}

// read returns the result of a view.
func read[T any](f *fixture, fn func(store.Tx) (T, error)) (result T) {
	f.t.Helper()
	must(f.t, f.db.View(f.t.Context(), func(tx store.Tx) (err error) {
		result, err = fn(tx)
		return err
	}))
	return result
}

func collect[T any](seq iter.Seq2[T, error]) (list []T, _ error) {
	for item, err := range seq {
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func (f *fixture) create(id string) (s store.Session) {
	f.update(func(tx store.Tx) (err error) {
		s, err = f.Create(tx, store.Key{Project: "shop", ID: id}, epoch)
		return err
	})
	return s
}

// add appends messages to the head of s.
func (f *fixture) add(s *store.Session, ms ...transcript.Message) {
	f.t.Helper()
	f.update(func(tx store.Tx) error { return f.Append(tx, s, numbered(*s, ms), epoch) })
}

func numbered(s store.Session, ms []transcript.Message) []transcript.Message {
	for i := range ms {
		s.Last++
		ms[i].ID, ms[i].Parent, s.Head = s.Last, s.Head, s.Last
	}
	return ms
}

func (f *fixture) messages(s store.Session) []transcript.Message {
	return read(f, func(tx store.Tx) ([]transcript.Message, error) { return collect(f.Messages(tx, s, 1, s.Last)) })
}

func (f *fixture) records(s store.Session) [][]byte {
	return read(f, func(tx store.Tx) ([][]byte, error) { return collect(f.Records(tx, s)) })
}

func (f *fixture) verify() {
	f.t.Helper()
	if faults := read(f, f.Verify); len(faults) > 0 {
		f.t.Fatalf("faults: %q", faults)
	}
}

// stored returns the number of bytes in the given buckets' values.
func (f *fixture) stored(buckets ...string) (size int) {
	for _, bucket := range buckets {
		must(f.t, f.db.View(f.t.Context(), func(tx store.Tx) error {
			return tx.Scan(bucket, nil, nil, func(_, value []byte) bool { size += len(value); return true })
		}))
	}
	return size
}

// prose returns lines that compress about as well as source code does.
func prose(seed, size int) string {
	words := strings.Fields(`return err if nil := func( ) { } order refund amount "total" ledger.Post(ctx, for range items test the to of`)
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	var b strings.Builder
	for b.Len() < size {
		b.WriteByte('\t')
		for range 6 {
			b.WriteString(words[r.IntN(len(words))] + " ")
		}
		fmt.Fprintf(&b, "v%d\n", r.IntN(1000))
	}
	return b.String()[:size]
}

// conversation returns calls and results of about a kilobyte a message.
func conversation(seed, n int) []transcript.Message {
	ms := make([]transcript.Message, n)
	for i := range ms {
		id := fmt.Sprintf("call_%012d_%06d", seed, i/2)
		ms[i] = transcript.Assistant(prose(seed+i, 300), transcript.Call(id, "read", `{"path":"internal/refund/service.go"}`))
		if i%2 == 1 {
			ms[i] = transcript.Result(id, prose(seed+i, 1600), transcript.OutcomeOK)
		}
		ms[i].Alias, ms[i].Time = fmt.Sprintf("%08x", seed+i), epoch.Add(time.Duration(i)*time.Second)
	}
	return ms
}
