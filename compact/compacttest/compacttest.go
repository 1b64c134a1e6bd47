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
	"fmt"
	"testing"

	"github.com/recap/recap/compact"
)

// A Violation is a rule that a Compactor broke.
type Violation struct {
	Rule   string // also the name of the subtest
	Reason string // why the rule exists
	Err    error  // what was seen
}

func (v *Violation) Error() string { return fmt.Sprintf("%s: %v\n\t%s", v.Rule, v.Err, v.Reason) }
func (v *Violation) Unwrap() error { return v.Err }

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

// Check is like [Run] for use outside a test. It returns a [*Violation] for each
// broken rule, joined, or nil.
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
	if err := guard(func() error { return r.check(ctx) }); err != nil {
		return &Violation{r.name, r.reason, err}
	}
	return nil
}

// guard turns a panic into an error, so that the other rules are still checked.
func guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it panicked: %v", r)
		}
	}()
	return f()
}
