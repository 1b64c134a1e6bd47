// Package storetest checks that an implementation of [store.Store] keeps the
// interface's promises.
//
// Call [Run] from a test. A failure names the rule that was broken and says why
// recap depends on it.
package storetest

import (
	"context"
	"errors"
	"testing"

	"github.com/recap/recap/internal/conform"
	"github.com/recap/recap/store"
)

// Run checks each rule in a subtest of its own. open returns a new, empty store,
// which Run closes. The optional interfaces [store.Checker], [store.Purger] and
// [store.Sizer] are checked if the store has them.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	t.Helper()
	for _, r := range rules() {
		t.Run(r.name, func(t *testing.T) {
			if err := r.apply(t.Context(), open(t)); err != nil {
				t.Error(err)
			}
		})
	}
}

// Check is [Run] outside a test. Its error explains every rule that the stores break.
func Check(ctx context.Context, open func() (store.Store, error)) error {
	var failures []error
	for _, r := range rules() {
		s, err := open()
		if err != nil {
			return err
		}
		failures = append(failures, r.apply(ctx, s))
	}
	return errors.Join(failures...)
}

type rule struct {
	name, reason string
	check        func(*probe)
}

func (r rule) apply(ctx context.Context, s store.Store) error {
	p := &probe{ctx: ctx, store: s}
	p.run(r.check)
	if !p.closed {
		p.run(func(p *probe) { p.ok("Close", s.Close()) })
	}
	return conform.Try(r.name, r.reason, func() error { return p.failure })
}
