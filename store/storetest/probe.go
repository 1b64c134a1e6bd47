package storetest

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/recap/recap/internal/conform"
	"github.com/recap/recap/store"
)

const bucket = "storetest"

// A probe works a store for one rule and keeps the first failure. Its checks carry
// on after one, so that a rule reads as a plain sequence of steps.
type probe struct {
	ctx    context.Context
	store  store.Store
	closed bool // by the rule

	mu      sync.Mutex
	failure error
}

// run reports a panic as a failure.
func (p *probe) run(check func(*probe)) {
	if err := conform.Guard(func() error { check(p); return nil }); err != nil {
		p.fail("%w", err)
	}
}

func (p *probe) fail(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil {
		p.failure = fmt.Errorf(format, args...)
	}
}

func (p *probe) ok(what string, err error) {
	if err != nil {
		p.fail("%s failed: %w", what, err)
	}
}

func (p *probe) refused(what string, err error) {
	if err == nil {
		p.fail("%s succeeded, and should have failed", what)
	}
}

func (p *probe) view(fn func(store.Tx)) {
	p.ok("View", p.store.View(p.ctx, func(tx store.Tx) error { fn(tx); return nil }))
}

func (p *probe) update(fn func(store.Tx)) {
	p.ok("Update", p.store.Update(p.ctx, func(tx store.Tx) error { fn(tx); return nil }))
}

// put sets keys and values, which alternate.
func (p *probe) put(tx store.Tx, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		p.ok("Put", tx.Put(bucket, []byte(pair[0]), []byte(pair[1])))
	}
}

// commit is put in an update of its own.
func (p *probe) commit(pairs ...string) {
	p.update(func(tx store.Tx) { p.put(tx, pairs...) })
}

func (p *probe) get(tx store.Tx, key string) []byte {
	value, err := tx.Get(bucket, []byte(key))
	p.ok("Get", err)
	return value
}

func (p *probe) has(tx store.Tx, key, want string) {
	switch got := p.get(tx, key); {
	case got == nil:
		p.fail("Get(%q) is nil, want %.40q", key, want)
	case string(got) != want:
		p.fail("Get(%q) is %.40q of %d bytes, want %.40q of %d", key, got, len(got), want, len(want))
	}
}

func (p *probe) lacks(tx store.Tx, key string) {
	if got := p.get(tx, key); got != nil {
		p.fail("Get(%q) is %.40q, want nil", key, got)
	}
}

// scans checks that a range holds the given keys and values, which alternate.
func (p *probe) scans(tx store.Tx, name string, from, to []byte, want ...string) {
	var got []string
	p.ok("Scan", tx.Scan(name, from, to, func(key, value []byte) bool {
		got = append(got, string(key), string(value))
		return true
	}))
	if !slices.Equal(got, want) {
		p.fail("Scan(%q, %q, %q) yields the keys and values %.40q, want %.40q", name, from, to, got, want)
	}
}
