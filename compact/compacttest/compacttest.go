// Package compacttest checks a [compact.Compactor] against the rules that the
// Engine relies on. If it is a [compact.Pilot], its advisors are checked too.
//
//	func TestCompactor(t *testing.T) {
//		compacttest.Run(t, MyCompactor{})
//	}
//
// The checks make about a hundred requests, so give a Compactor that calls a
// model a scripted one. Run them with -race.
package compacttest

import (
	"context"
	"errors"
	"testing"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/conform"
)

// Run checks each rule in a subtest of its own.
func Run(t *testing.T, c compact.Compactor) {
	t.Helper()
	for _, r := range rulesFor(c) {
		t.Run(r.name, func(t *testing.T) {
			if err := r.apply(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}

// Check is [Run] outside a test. Its error explains every rule that c breaks.
func Check(ctx context.Context, c compact.Compactor) error {
	var broken []error
	for _, r := range rulesFor(c) {
		broken = append(broken, r.apply(ctx))
	}
	return errors.Join(broken...)
}

type rule struct {
	name, reason string
	check        func(context.Context) error
}

func rulesFor(c compact.Compactor) []rule {
	rules := subject{c}.rules()
	if p, ok := c.(compact.Pilot); ok {
		rules = append(rules, pilot{p}.rules()...)
	}
	return rules
}

func (r rule) apply(ctx context.Context) error {
	return conform.Try(r.name, r.reason, func() error { return r.check(ctx) })
}
