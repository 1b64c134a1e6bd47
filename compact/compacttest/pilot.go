package compacttest

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

const window = 200_000

// A pilot is the Pilot under test.
type pilot struct{ compact.Pilot }

func (p pilot) rules() []rule {
	return []rule{
		{"offers well-formed tools", "Providers refuse a request whose tools lack a plain name or an object schema.", p.wellFormed},
		{"offers the same tools each time", "A change of tools throws away the provider's whole cache.", p.stable},
		{"refuses malformed calls", "Models write broken arguments, and need an error to correct them by.", p.refuses},
		{"does not repeat a hint", "Hints stay in the view, so a retried request must not add another.", p.throttled},
		{"rests after a compaction", "Asking again with nothing new would compact for ever.", p.rests},
		{"gives each session its own advisor", "What one session was told must not change what another is told.", p.separate},
	}
}

func situation(tokens int) compact.Situation {
	return compact.Situation{Recent: task("invoices").request(compact.Budget{}).Messages, Tokens: tokens, Window: window}
}

func (p pilot) wellFormed(context.Context) error {
	for _, tool := range p.Advisor().Tools() {
		var schema struct{ Type string }
		switch {
		case !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(tool.Name):
			return fmt.Errorf("a tool is named %q", tool.Name)
		case tool.Description == "" || tool.Run == nil:
			return fmt.Errorf("%s lacks a Description or a Run function", tool.Name)
		case json.Unmarshal(tool.Schema, &schema) != nil || schema.Type != "object":
			return fmt.Errorf("the schema of %s is %s", tool.Name, tool.Schema)
		}
	}
	return nil
}

func (p pilot) stable(context.Context) error {
	advisor := p.Advisor()
	before := advisor.Tools()
	advisor.Advise(situation(window * 9 / 10))
	return unless(slices.EqualFunc(before, advisor.Tools(), func(a, b transcript.Tool) bool {
		return a.Name == b.Name && a.Description == b.Description && slices.Equal(a.Schema, b.Schema)
	}), "the tools changed as the window filled")
}

func (p pilot) refuses(ctx context.Context) error {
	for _, tool := range p.Advisor().Tools() {
		for _, args := range []string{`{"cut`, `[1]`} {
			if _, err := tool.Run(ctx, json.RawMessage(args)); err == nil {
				return fmt.Errorf("%s accepted the arguments %s", tool.Name, args)
			}
		}
	}
	return nil
}

func (p pilot) throttled(context.Context) error {
	advisor := p.Advisor()
	for tokens := window / 10; tokens < window; tokens += window / 10 {
		advisor.Advise(situation(tokens))
		if hint := advisor.Advise(situation(tokens)).Hint; hint != "" {
			return fmt.Errorf("asked twice at %d tokens, it gave the hint %q the second time", tokens, hint)
		}
	}
	return nil
}

func (p pilot) rests(context.Context) error {
	advisor := p.Advisor()
	advisor.Advise(situation(window * 9 / 10))
	return unless(!advisor.Advise(compact.Situation{Epoch: 1, Tokens: window / 20, Window: window}).Compact,
		"it asked to compact when no message had arrived since the last compaction")
}

func (p pilot) separate(context.Context) error {
	one, another := p.Advisor(), p.Advisor()
	for tokens := window / 10; tokens < window; tokens += window / 10 {
		if a, b := one.Advise(situation(tokens)), another.Advise(situation(tokens)); a != b {
			return fmt.Errorf("at %d tokens one advisor said %+v and another %+v", tokens, a, b)
		}
	}
	return nil
}
