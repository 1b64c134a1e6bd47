package storetest

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/recap/recap/store"
)

// patience is how long a rule lets another goroutine try to get in. A store that
// makes it wait is within its rights, so nothing fails when the time is up.
const patience = 50 * time.Millisecond

var errAbandoned = errors.New("abandoned by the test")

func checkOwnWrites(p *probe) {
	p.commit("a", "old", "b", "old")
	p.update(func(tx store.Tx) {
		p.put(tx, "a", "new", "c", "new")
		p.ok("Delete", tx.Delete(bucket, []byte("b")))
		p.has(tx, "a", "new")
		p.lacks(tx, "b")
		p.scans(tx, bucket, nil, nil, "a", "new", "c", "new")
	})
}

func checkRollback(p *probe) {
	p.commit("a", "old", "b", "old")
	abandon := func(end func() error) error {
		return p.store.Update(p.ctx, func(tx store.Tx) error {
			p.put(tx, "a", "new", "c", noise(5000))
			p.ok("Delete", tx.Delete(bucket, []byte("b")))
			return end()
		})
	}
	//nolint:errorlint // the rule is that the error is not wrapped
	if err := abandon(func() error { return errAbandoned }); err != errAbandoned {
		p.fail("Update returns %q for its function's error %q", err, errAbandoned)
	}
	p.view(func(tx store.Tx) { p.scans(tx, bucket, nil, nil, "a", "old", "b", "old") })

	func() {
		defer func() { _ = recover() }()
		p.refused("an Update whose function panics", abandon(func() error { panic(errAbandoned) }))
	}()
	p.commit("d", "later")
	p.view(func(tx store.Tx) { p.scans(tx, bucket, nil, nil, "a", "old", "b", "old", "d", "later") })
}

func checkReadOnly(p *probe) {
	p.commit("a", "old")
	_ = p.store.View(p.ctx, func(tx store.Tx) error { // a store may fail the whole view
		p.refused("Put in a view", tx.Put(bucket, []byte("b"), []byte("new")))
		p.refused("Delete in a view", tx.Delete(bucket, []byte("a")))
		return nil
	})
	p.view(func(tx store.Tx) { p.scans(tx, bucket, nil, nil, "a", "old") })
}

// meanwhile starts fn, and returns once it has finished or patience has run out.
func meanwhile(p *probe, wg *sync.WaitGroup, fn func(*probe)) {
	done := make(chan struct{})
	wg.Go(func() {
		defer close(done)
		p.run(fn)
	})
	select {
	case <-done:
	case <-time.After(patience):
	}
}

func checkSnapshot(p *probe) {
	var wg sync.WaitGroup
	p.commit("a", "old", "b", "old")
	p.view(func(tx store.Tx) {
		p.has(tx, "a", "old")
		meanwhile(p, &wg, func(p *probe) { p.commit("a", "new", "b", "new") })
		p.has(tx, "b", "old")
	})
	wg.Wait()

	_ = p.store.Update(p.ctx, func(tx store.Tx) error {
		p.put(tx, "a", "uncommitted")
		meanwhile(p, &wg, func(p *probe) { p.view(func(tx store.Tx) { p.has(tx, "a", "new") }) })
		return errAbandoned
	})
	wg.Wait()
}

func checkSerialUpdates(p *probe) {
	const writers, rounds = 4, 25
	var (
		wg    sync.WaitGroup
		calls atomic.Int64
	)
	increment := func(tx store.Tx) {
		calls.Add(1)
		n, _ := strconv.Atoi(string(p.get(tx, "counter")))
		runtime.Gosched()
		p.put(tx, "counter", strconv.Itoa(n+1))
	}
	p.update(func(tx store.Tx) {
		increment(tx)
		for range writers {
			meanwhile(p, &wg, func(p *probe) {
				for range rounds {
					p.update(increment)
				}
			})
		}
	})
	wg.Wait()
	const want = 1 + writers*rounds
	p.view(func(tx store.Tx) { p.has(tx, "counter", strconv.Itoa(want)) })
	if n := calls.Load(); n != want {
		p.fail("%d updates called their functions %d times", want, n)
	}
}

func checkContext(p *probe) {
	ctx, cancel := context.WithCancel(p.ctx)
	cancel()
	write := func(tx store.Tx) error { return tx.Put(bucket, []byte("a"), nil) }
	if err := p.store.Update(ctx, write); !errors.Is(err, context.Canceled) {
		p.fail("Update returns %v, want %v", err, context.Canceled)
	}
	if err := p.store.View(ctx, func(store.Tx) error { return nil }); !errors.Is(err, context.Canceled) {
		p.fail("View returns %v, want %v", err, context.Canceled)
	}
	p.view(func(tx store.Tx) { p.lacks(tx, "a") })
}

func checkClose(p *probe) {
	p.commit("a", "1")
	p.ok("Sync", p.store.Sync(p.ctx))
	p.ok("Close", p.store.Close())
	p.closed = true
	nothing := func(store.Tx) error { return nil }
	p.refused("View after Close", p.store.View(p.ctx, nothing))
	p.refused("Update after Close", p.store.Update(p.ctx, nothing))
}
