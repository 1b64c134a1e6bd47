package sidecar

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/recap/recap/internal/memorycmd"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/memory"
)

func (s *session) memory(ctx context.Context, in invocation) (string, error) {
	cmd := memorycmd.Command{Project: s.Key().Project, Words: strings.Fields(in.args)}
	cmd.Review = s.config.Reviews() && s.reviewer.model == nil // a list should not wait for a model
	if len(cmd.Words) == 0 || cmd.Words[0] != "save" {         // what is saved may name any flag
		cmd.All, cmd.History = slices.Contains(cmd.Words, "--all"), slices.Contains(cmd.Words, "--history")
		cmd.Words = slices.DeleteFunc(cmd.Words, func(word string) bool { return word == "--all" || word == "--history" })
	}
	result, err := cmd.Run(ctx, s.engine)
	return result.String(), err
}

// A reviewer keeps its model's failure for the next call, since it runs between calls.
type reviewer struct {
	model   memory.Reviewer // nil if none is named
	failure atomic.Pointer[error]
	told    bool
}

func (r *reviewer) Review(ctx context.Context, turns []memory.Turn) ([]memory.Proposal, error) {
	proposals, err := r.model.Review(ctx, turns)
	if ctx.Err() == nil {
		r.failure.Store(&err)
	}
	return proposals, err
}

// report warns once of a run of failures.
func (r *reviewer) report(out *effects) {
	last := r.failure.Load()
	failing := last != nil && *last != nil
	if failing && !r.told {
		out.warn("recap's memoryModel failed, and will be asked again: " + redact.String((*last).Error()))
	}
	r.told = failing
}
