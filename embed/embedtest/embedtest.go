// Package embedtest checks an implementation of [embed.Embedder].
//
//	func TestEmbedder(t *testing.T) { embedtest.Run(t, myEmbedder) }
package embedtest

import (
	"context"
	"errors"
	"testing"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/conform"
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
	name, reason string
	check        func(context.Context, embed.Embedder) error
}

func (r rule) apply(ctx context.Context, e embed.Embedder) error {
	return conform.Try(r.name, r.reason, func() error { return r.check(ctx, e) })
}
