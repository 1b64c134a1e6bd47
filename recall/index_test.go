package recall_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

func (f *fixture) problems() (problems []string) {
	check(f.t, f.store.View(f.t.Context(), func(tx store.Tx) (err error) {
		problems, err = f.Verify(tx)
		return err
	}))
	return problems
}

func TestIndexingInStepsEqualsIndexingAtOnce(t *testing.T) {
	base, run := openFixture(t, t.TempDir(), recall.Options{}), 0
	words := rapid.SampledFrom(strings.Fields("refund ledger splitAmount amount cent 连接池 a.go the why? \n"))
	texts := rapid.Map(rapid.SliceOfN(words, 0, 12), func(ws []string) string { return strings.Join(ws, " ") })
	rapid.Check(t, func(rt *rapid.T) {
		run++
		stepwise, atOnce := base.as(fmt.Sprint("/a", run), "s"), base.as(fmt.Sprint("/b", run), "s")
		last := 0
		for range rapid.IntRange(1, 8).Draw(rt, "steps") {
			ms := users(rapid.SliceOfN(texts, 1, 6).Draw(rt, "texts")...)
			ms[0].Parts[0].Text = strings.Repeat(ms[0].Parts[0].Text, rapid.SampledFrom([]int{1, 1, 90}).Draw(rt, "times"))
			head := transcript.ID(rapid.IntRange(max(0, last-2), last).Draw(rt, "head"))
			for _, f := range []*fixture{stepwise, atOnce} {
				f.rewind(head)
				f.add(ms...)
			}
			last += len(ms)
			stepwise.find("refund")
		}
		q := recall.Query{Text: "cent " + texts.Draw(rt, "query"), Limit: 100}
		got, want := stepwise.search(q), atOnce.search(q)
		for i := range min(len(got.Hits), len(want.Hits)) {
			got.Hits[i].Project, got.Hits[i].Num = want.Hits[i].Project, want.Hits[i].Num
		}
		if !reflect.DeepEqual(got, want) {
			rt.Fatalf("in steps: %+v\nat once: %+v", got, want)
		}
	})
	if problems := base.problems(); problems != nil {
		t.Error(problems)
	}
}

func TestWritersOnOneFolderSeeEachOthersMessages(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	const writers, turns = 3, 25
	for w := range writers {
		f := openFixture(t, dir, recall.Options{}) // shares nothing but the file
		for reader := range 2 {
			wg.Go(func() {
				for turn := range turns {
					name := fmt.Sprint(1000*w + 100*reader + turn)
					if f.add(transcript.User("refund " + name)); len(f.find(name)) != 1 {
						t.Errorf("message %s was not found once", name)
					}
				}
			})
		}
	}
	wg.Wait()
	f := openFixture(t, dir, recall.Options{})
	if n := len(f.search(recall.Query{Text: "refund", Limit: 1000}).Hits); n != 2*writers*turns || f.problems() != nil {
		t.Errorf("got %d hits and problems %v", n, f.problems())
	}
}

// A faultyStore fails the nth write, and counts the rows read from the index.
type faultyStore struct {
	store.Store
	failAt, reads int
}

type faultyTx struct {
	store.Tx
	*faultyStore
}

var errDisk = errors.New("disk full")

func (s *faultyStore) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.View(ctx, func(tx store.Tx) error { return fn(faultyTx{tx, s}) })
}

func (s *faultyStore) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Update(ctx, func(tx store.Tx) error { return fn(faultyTx{tx, s}) })
}

func (tx faultyTx) Get(bucket string, key []byte) ([]byte, error) {
	if bucket == postings.Bucket {
		tx.reads++
	}
	return tx.Tx.Get(bucket, key)
}

func (tx faultyTx) Put(bucket string, key, value []byte) error {
	if tx.failAt--; tx.failAt == 0 {
		return errDisk
	}
	return tx.Tx.Put(bucket, key, value)
}

func TestAFailedUpdateLeavesTheIndexAsItWas(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("zebra one")...)
	f.catchUp()
	f.add(append(invented(10), transcript.User("zebra two"))...)
	faulty := &faultyStore{Store: f.store}
	f.History = recall.New(faulty, f.archive, recall.Options{})
	for n := 1; ; n++ {
		faulty.failAt = n
		results := f.search(recall.Query{Text: "zebra"})
		if problems := f.problems(); problems != nil {
			t.Fatalf("after failing write %d: %v", n, problems)
		}
		if faulty.failAt > 0 {
			wantIDs(t, "once writing works", sorted(ids(results.Hits)), 1, 12)
			return
		}
		if wantIDs(t, "meanwhile", ids(results.Hits), 1); !strings.Contains(fmt.Sprint(results.Notes), "disk full") {
			t.Fatalf("notes %q do not admit the fault", results.Notes)
		}
	}
}

func TestAFirstSearchReadsAFewRows(t *testing.T) {
	f := newFixture(t, recall.Options{}, append(invented(500), transcript.User("zebra"))...)
	f.catchUp()
	counting := &faultyStore{Store: f.store}
	f.History = recall.New(counting, f.archive, recall.Options{})
	if counting.reads != 0 {
		t.Errorf("opening read %d rows", counting.reads)
	}
	if wantIDs(t, "zebra", f.find("zebra"), 501); counting.reads > 4 {
		t.Errorf("one term read %d rows", counting.reads)
	}
}

func TestForgettingASessionLeavesNoRowOfIt(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("zebra")...)
	f.catchUp()
	want := f.indexRows()
	doomed := f.as("/shop", "doomed")
	for range 5 {
		doomed.add(invented(7)...)
		doomed.catchUp()
	}
	var gone store.Session
	doomed.update(func(tx store.Tx, s *store.Session) error {
		gone = *s
		return f.archive.Delete(tx, gone)
	})
	if len(f.problems()) != 1 {
		t.Errorf("an index without its session: got problems %q", f.problems())
	}
	check(t, f.store.Update(t.Context(), func(tx store.Tx) error { return f.Forget(tx, gone) }))
	if f.indexRows() != want {
		t.Error("the index differs from before the session")
	}
}

func TestDamageIsReportedAndRebuildingMendsIt(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("zebra crossing", "a zebra herd of zebras", "okapi")...)
	f.catchUp()
	rows := map[string][]byte{}
	check(t, f.store.View(t.Context(), func(tx store.Tx) error {
		return tx.Scan(postings.Bucket, nil, nil, func(key, value []byte) bool {
			rows[string(key)] = []byte(string(value))
			return true
		})
	}))
	for key, value := range rows {
		for i := range value {
			for _, bit := range []byte{0x01, 0x02, 0x80} {
				damaged := []byte(string(value))
				damaged[i] ^= bit
				f.update(func(tx store.Tx, _ *store.Session) error { return tx.Put(postings.Bucket, []byte(key), damaged) })
				f.History = recall.New(f.store, f.archive, recall.Options{})
				if f.problems() == nil {
					t.Errorf("row %x: flipping bit %#x of byte %d went unnoticed", key, bit, i)
				}
				if _, err := f.Search(t.Context(), f.key, recall.Query{Text: "zebra okapi herd"}); err != nil && !errors.Is(err, postings.ErrCorrupt) {
					t.Errorf("row %x, byte %d: %v", key, i, err)
				}
				check(t, f.store.Update(t.Context(), f.Reset))
				wantIDs(t, "after a rebuild", sorted(f.find("zebra")), 1, 2)
			}
		}
	}
}
