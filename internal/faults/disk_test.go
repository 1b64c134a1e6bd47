package faults_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/recap/recap"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/sqlite"
)

const steps = 16

// A run is the life of a store on the test's disk, from its creation on.
type run struct {
	acknowledged []string
	durable      int // how many of them were promised to be on the disk
	errs         []error
}

// work carries on after errors, as a host would, and calls failed on each.
func (r *run) work(t *testing.T, dir string, failed func()) {
	note := func(err error) {
		if errors.Is(err, store.ErrCorrupt) {
			t.Errorf("a failing disk is taken for corruption: %v", err)
		}
		if err != nil {
			r.errs = append(r.errs, err)
			failed()
		}
	}
	db, err := sqlite.Open(t.Context(), dir, &sqlite.Options{VFS: t.Name()})
	if note(err); err != nil {
		return
	}
	engine, err := recap.Open(t.Context(), "", &recap.Options{Store: db})
	if note(err); err != nil {
		return
	}
	w := writer{
		engine: engine, name: "w",
		ack:     func(name string) { r.acknowledged = append(r.acknowledged, name) },
		durable: func() { r.durable = len(r.acknowledged) },
	}
	for n := range steps {
		note(w.step(t.Context(), n))
	}
	_ = engine.Close() // may fail with the disk; the audit shows what that has cost
}

// atEachCall runs a subtest for each call of the given kinds in an undisturbed
// run, or for a sample of them. due reports whether that call has been reached.
func atEachCall(t *testing.T, kinds op, test func(t *testing.T, moment int, due func(op) bool)) {
	calls := 0
	newDisk(t, func(kind op) error {
		if kind&kinds != 0 {
			calls++
		}
		return nil
	})
	var calm run
	if calm.work(t, t.TempDir(), func() {}); len(calm.errs) > 0 || calm.durable == 0 {
		t.Fatalf("without a fault: %v, and %d durable messages", calm.errs, calm.durable)
	}
	for moment := 0; moment < calls; moment += scale(calls/8+1, 1) {
		t.Run(fmt.Sprint(moment), func(t *testing.T) {
			seen := 0
			test(t, moment, func(kind op) bool {
				if kind&kinds != 0 {
					seen++
				}
				return kind&kinds != 0 && seen > moment
			})
		})
	}
}

// After a fault that passes, the same Engine carries on.
func TestAPassingFault(t *testing.T) {
	tests := []struct {
		name  string
		kinds op
		err   error
		once  bool // or else until an error has reached the host
	}{
		{"read error", opRead, sqlite3.IOERR_READ, true},
		{"write error", opWrite | opTruncate, sqlite3.IOERR_WRITE, true},
		{"sync error", opSync, sqlite3.IOERR_FSYNC, true},
		{"full disk", opWrite, sqlite3.FULL, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			atEachCall(t, tt.kinds, func(t *testing.T, _ int, due func(op) bool) {
				over := false
				d := newDisk(t, func(kind op) error {
					if !due(kind) || over {
						return nil
					}
					over = tt.once
					return tt.err
				})
				var r run
				dir := t.TempDir()
				r.work(t, dir, func() {
					d.mu.Lock()
					defer d.mu.Unlock()
					over = true
				})
				if len(r.errs) > 1 {
					t.Errorf("one fault caused %q", r.errs)
				}
				audit(t, dir, r.acknowledged)
			})
		})
	}
}

func TestATornWriteAndThenNoMore(t *testing.T) {
	atEachCall(t, opWrite, func(t *testing.T, _ int, due func(op) bool) {
		dead := false
		newDisk(t, func(kind op) error {
			if dead = due(kind) || dead; dead {
				return sqlite3.IOERR_WRITE
			}
			return nil
		})
		var r run
		dir := t.TempDir()
		r.work(t, dir, func() {})
		audit(t, dir, r.acknowledged)
	})
}

func TestALossOfPowerSparesWhatWasSynced(t *testing.T) {
	atEachCall(t, opWrite|opSync|opTruncate, func(t *testing.T, moment int, due func(op) bool) {
		var (
			r       run
			d       *disk
			wreck   string
			durable []string
		)
		d = newDisk(t, func(kind op) error {
			if due(kind) && wreck == "" {
				wreck, durable = t.TempDir(), r.acknowledged[:r.durable]
				d.wreck(t, wreck, rand.New(rand.NewPCG(uint64(moment), 0)))
			}
			return nil
		})
		if r.work(t, t.TempDir(), func() {}); wreck == "" {
			t.Skip("this run made fewer calls")
		}
		audit(t, wreck, durable)
	})
}
