package recap_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

var errDisk = errors.New("the disk failed")

// A flakyStore fails one call, and outlives its Engine.
type flakyStore struct {
	store.Store
	countdown int // to the call that fails
	syncs     int // those that succeeded
}

func (s *flakyStore) call(do func() error) error {
	if s.countdown--; s.countdown == 0 {
		return errDisk
	}
	return do()
}

func (s *flakyStore) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.call(func() error { return s.Store.View(ctx, fn) })
}

// Update fails at the commit, when fn has done all its work.
func (s *flakyStore) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Update(ctx, func(tx store.Tx) error {
		err := fn(tx)
		return s.call(func() error { return err })
	})
}

func (s *flakyStore) Sync(context.Context) error {
	return s.call(func() error { s.syncs++; return nil })
}

func (*flakyStore) Close() error { return nil }

func TestRetryAfterAnyFailureOfTheStoreGivesADurableView(t *testing.T) {
	for name, tokens := range map[string]int{"preview": 6000, "compaction": 3500} {
		for _, restarts := range []bool{false, true} {
			for nth, done := 1, false; !done; nth++ {
				disk := &flakyStore{Store: memstore.New()}
				options := &recap.Options{Store: disk}
				h := newHost(t, "", 16_000, options)
				h.send(transcript.User("Start."))
				if name == "compaction" {
					h.work(3, 3000)
				}
				h.add(h.round("bash", filler(0, tokens), "command", "make")...)

				disk.countdown, disk.syncs = nth, 0
				view, err := h.session.Prepare(t.Context(), h.history, h.limits)
				done, disk.countdown = disk.countdown > 0, 0
				if errors.Is(err, errDisk) {
					if h.rewound = restarts; restarts {
						h.reopen("", options)
					}
					view, err = h.session.Prepare(t.Context(), h.history, h.limits)
				}
				ok(t, err)
				h.accept(view)
				if wantText(t, dump(view.Messages), "history_expand"); disk.syncs == 0 || h.stored() != len(h.history) {
					t.Errorf("%s, call %d failed, restarts=%v: %d syncs, %d of %d messages stored", name, nth, restarts, disk.syncs, h.stored(), len(h.history))
				}
				disk.syncs = 0
				if h.send(h.round("bash", "ok", "command", "true")...); disk.syncs > 0 {
					t.Errorf("%s: an ordinary turn waited for the disk", name)
				}
			}
		}
	}
}

func TestAdoptedSummaryWaitsForTheDisk(t *testing.T) {
	disk := &flakyStore{Store: memstore.New()}
	h := newHost(t, "", 16_000, &recap.Options{Store: disk})
	h.send(transcript.User("One."), transcript.Assistant("Done."), transcript.User("Two."))
	if ok(t, h.session.Adopt(t.Context(), "One is done.", 2)); disk.syncs == 0 {
		t.Error("the originals left the view before they were on the disk")
	}
}

func TestCompactionOfAnotherBranchDoesNotVoidOurs(t *testing.T) {
	var meanwhile func()
	h := newHost(t, "", 16_000, &recap.Options{Store: memstore.New(), Compactor: compactorFunc(func(context.Context, compact.Request) (compact.Result, error) {
		meanwhile()
		return compact.Result{Text: "Our story."}, nil
	})})
	meanwhile = func() {
		other := must(h.engine.Session(t.Context(), testKey))(t)
		ok(t, other.Sync(t.Context(), []transcript.Message{transcript.User("Elsewhere."), transcript.Assistant("Yes."), transcript.User("More.")}))
		must(other.Compact(t.Context(), recap.CompactOptions{Summary: "Their story."}))(t)
	}
	h.add(transcript.User("One."), transcript.Assistant("Done."), transcript.User("Two."))
	wantText(t, h.compact(recap.CompactOptions{Through: 2}).Summary, "Our story.")
}

func TestOpenNamesAnOptionThatIsOutOfRange(t *testing.T) {
	for _, c := range []struct {
		name    string
		options recap.Options
	}{
		{"Trigger.Fraction", recap.Options{Trigger: compact.Trigger{Fraction: 85}}},
		{"Trigger.Fraction", recap.Options{Trigger: compact.Trigger{Fraction: math.NaN()}}},
		{"Trigger.Threshold", recap.Options{Trigger: compact.Trigger{Threshold: -1}}},
		{"Trigger.Growth", recap.Options{Trigger: compact.Trigger{Growth: -1}}},
		{"Keep.Tokens", recap.Options{Keep: compact.Keep{Tokens: -1}}},
		{"Prune.Recent", recap.Options{Prune: compact.Pruner{Recent: -1}}},
		{"Prune.Bulky", recap.Options{Prune: compact.Pruner{Bulky: -1}}},
		{"Prune.CacheRead", recap.Options{Prune: compact.Pruner{CacheRead: -0.1}}},
		{"Prune.CacheWrite", recap.Options{Prune: compact.Pruner{CacheWrite: math.Inf(1)}}},
		{"SummaryLength", recap.Options{SummaryLength: -1}},
		{"SummaryLength", recap.Options{SummaryLength: 20}},
	} {
		c.options.Store = memstore.New()
		if _, err := recap.Open(t.Context(), "", &c.options); err == nil || !strings.Contains(err.Error(), c.name) {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestLargestLimitsMeanNoLimit(t *testing.T) {
	for length, limits := range map[int]recap.Limits{math.MaxInt: {Window: 16_000, Bytes: math.MaxInt}, 0: {Window: math.MaxInt}} {
		h := newHost(t, "", 0, &recap.Options{
			Store: memstore.New(), SummaryLength: length, Keep: compact.Keep{Tokens: math.MaxInt}, Trigger: compact.Trigger{Threshold: 20_000},
		})
		h.limits = limits
		h.send(transcript.User("Port the billing module."))
		for h.view.Compaction.Seq == 0 && h.calls < 50 {
			h.work(1, 500)
		}
		if wantText(t, h.view.Compaction.Summary, "Port the billing module."); len(h.view.Messages) < 5 || len(h.view.Edited) > 0 {
			t.Errorf("%+v left %d messages and shortened %v", limits, len(h.view.Messages), h.view.Edited)
		}
	}
}

func TestTinyWindowGivesAViewOrSaysWhatIsTooLarge(t *testing.T) {
	history := longHistory(7)
	for window := 1; window < 2000; window += 37 {
		h := newHost(t, "", window, inMemory())
		view, err := h.session.Prepare(t.Context(), history, h.limits)
		if _, typed := errors.AsType[*recap.TooLargeError](err); err == nil {
			h.accept(view)
		} else if !typed {
			t.Errorf("a window of %d: %v", window, err)
		}
	}
}

func TestSessionServesManyGoroutinesUntilTheEngineCloses(t *testing.T) {
	h := newHost(t, t.TempDir(), 8000, nil)
	h.send(transcript.User("Start."))
	s, ctx, tools := h.session, t.Context(), h.session.Tools()
	recall := tools[slices.IndexFunc(tools, func(tool transcript.Tool) bool { return tool.Name == "history_recall" })]
	turns := make(chan struct{})
	var group sync.WaitGroup
	for _, call := range []func() error{
		func() error { _, err := s.Status(ctx, recap.Limits{Window: 1_000_000}); return err },
		func() error { _, err := s.Checkpoint(ctx); return err },
		func() error { _, err := s.Compact(ctx, recap.CompactOptions{}); return err },
		func() error { _, err := recall.Run(ctx, []byte(`{"query":"listing"}`)); return err },
		func() error { return s.Warm(ctx) },
	} {
		group.Go(func() {
			for range turns {
				if err := call(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for n := range 40 {
		turns <- struct{}{}
		ok(t, s.Append(ctx, exchange(n)...))
		h.rewound = true
		h.accept(must(s.View(ctx, h.limits))(t))
	}
	close(turns)
	group.Wait()
	ok(t, h.engine.Close())
	if _, err := s.View(ctx, h.limits); err == nil {
		t.Error("a closed Engine made a view")
	}
}
