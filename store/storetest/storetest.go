// Package storetest checks that an implementation of [store.Store] keeps the
// interface's promises.
//
// Call [Run] from a test. A failure names the rule that was broken and says why
// recap depends on it.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"testing"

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

// Check is [Run] without a test: it returns the failures of all rules, joined.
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
	name        string
	explanation string
	check       func(*probe)
}

func (r rule) apply(ctx context.Context, s store.Store) error {
	p := &probe{ctx: ctx, store: s}
	p.run(r.check)
	if !p.closed {
		p.run(func(p *probe) { p.ok("Close", s.Close()) })
	}
	if p.failure == nil {
		return nil
	}
	return fmt.Errorf("%s: %w\n\trule: %s", r.name, p.failure, r.explanation)
}
