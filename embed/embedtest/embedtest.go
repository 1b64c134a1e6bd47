// Package embedtest checks an implementation of [embed.Embedder].
//
//	func TestEmbedder(t *testing.T) { embedtest.Run(t, myEmbedder) }
package embedtest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/recap/recap/embed"
)

// Run checks each rule of [embed.Embedder] in a subtest of its own.
func Run(t *testing.T, e embed.Embedder) {
	t.Helper()
	for _, r := range rules() {
		t.Run(r.name, func(t *testing.T) {
			if err := r.apply(t.Context(), e); err != nil {
				t.Error(err)
			}
		})
	}
}

// Check is [Run] outside a test. Its error explains every rule that e breaks.
func Check(ctx context.Context, e embed.Embedder) error {
	var errs []error
	for _, r := range rules() {
		errs = append(errs, r.apply(ctx, e))
	}
	return errors.Join(errs...)
}

type rule struct {
	name, explanation string
	check             func(context.Context, embed.Embedder) error
}

func (r rule) apply(ctx context.Context, e embed.Embedder) error {
	if err := guarded(func() error { return r.check(ctx, e) }); err != nil {
		return fmt.Errorf("%s: %w\n\trule: %s", r.name, err, r.explanation)
	}
	return nil
}

func guarded(fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return fn()
}
