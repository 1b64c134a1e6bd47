package main

import (
	"fmt"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

// compactorFlags defines the flags that choose a compactor, for a command that
// calls chooseCompactor. There is none for the key, which others could read.
func (c *call) compactorFlags() {
	for _, f := range [...]struct{ name, setting, usage string }{
		{"compactor", "compactor", "the `name` of what writes summaries: distill (the default), twophase or self"},
		{"models", "models", "the `names` of twophase's models, with commas between, to try in order"},
		{"chat-url", "chatUrl", "the `URL` of the OpenAI-compatible server that has --models; its key is $RECAP_CHAT_KEY"},
		{"chat-window", "chatWindow", "the context window of --models in `tokens` (default 32000)"},
	} {
		c.flags.Func(f.name, f.usage, func(text string) error { return c.config.Set("--"+f.name, f.setting, text) })
	}
}

// chooseCompactor applies the parsed flags over the environment.
func (c *call) chooseCompactor() (err error) {
	if c.options.Compactor, err = c.config.Compactor(nil); err != nil {
		return usageError(err.Error())
	}
	return nil
}

// reportStory tells what went wrong, and what ran if that had a cost or a fault.
func (c *call) reportStory(story compact.Result) {
	for _, fault := range story.Faults {
		fmt.Fprintf(c.stderr, "recap %s: %s\n", c.name, fault)
	}
	if len(story.Faults) > 0 || story.Usage != (transcript.Usage{}) {
		fmt.Fprintf(c.stderr, "recap %s: ran %s; models read %d tokens and wrote %d\n", c.name, story.Path, story.Usage.Prompt(), story.Usage.Output)
	}
}
