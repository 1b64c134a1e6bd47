package config

import (
	"cmp"
	"context"
	"errors"

	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/transcript"
)

func (c *Config) memorySettings() []setting {
	o := &c.options.Memory
	return []setting{
		{"memoryReview", negated(&o.NoReview)},
		{"memoryInterval", count(&o.Interval)},
		{"memoryModel", verbatim(&c.memoryModel)},
		{"memoryHints", negated(&o.NoHints)},
		{"memoryCount", count(&o.Limits.PerNote)},
		{"memoryInView", count(&o.Limits.InView)},
		{"memoryLength", count(&o.Limits.Length)},
	}
}

// Reviews reports whether sessions are reviewed for memories unasked.
func (c *Config) Reviews() bool { return !c.options.Memory.NoReview }

// Reviewer returns the reviewer that asks memoryModel, or nil if none is named.
// Without a host, the model is one of the server that the chatUrl setting names.
func (c *Config) Reviewer(host Host) (memory.Reviewer, error) {
	switch {
	case c.memoryModel == "":
		return nil, nil
	case host == nil && c.chat.URL == "":
		return nil, errors.New("memoryModel needs a chat server: set RECAP_CHAT_URL")
	case host == nil:
		host = c.served
	}
	return memory.AskModel(func(ctx context.Context, p transcript.Prompt) (transcript.Message, error) {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.twophase.Timeout, twophase.DefaultTimeout))
		defer cancel()
		return host(ctx, c.memoryModel).Ask(ctx, p)
	}), nil
}
