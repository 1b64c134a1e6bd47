package self_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/compacttest"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/transcript"
)

func TestCompactor(t *testing.T) { compacttest.Run(t, self.Compactor{}) }

func TestInnerWritesTheStoryWithTheFocus(t *testing.T) {
	var asked string
	inner := twophase.Compactor{Models: []twophase.Model{{Ask: func(_ context.Context, p transcript.Prompt) (transcript.Message, error) {
		asked = p.User
		return transcript.Assistant("none"), nil
	}}}}
	r, err := self.Compactor{Inner: inner}.Compact(t.Context(), compact.Request{
		Messages: []transcript.Message{transcript.User("Hello")}, Focus: "the lease", Budget: compact.BudgetFor(0),
	})
	if err != nil || r.Path != "twophase" || !strings.Contains(asked, "the lease") {
		t.Errorf("error %v, path %q, prompt %q", err, r.Path, asked)
	}
}

func TestHints(t *testing.T) {
	type step struct {
		epoch, tokens, window int
		hint                  string
	}
	for name, tc := range map[string]struct {
		first int
		steps []step
	}{
		"from half of a small window, at each 5%": {steps: []step{
			{0, 15_999, 32_000, ""}, {0, 16_000, 32_000, "[ctx 16k/32k]"}, {0, 17_599, 32_000, ""}, {0, 17_600, 32_000, "[ctx 18k/32k]"},
		}},
		"from 128k of a large window, at each 2.5%": {steps: []step{
			{0, 127_999, 1e6, ""}, {0, 128_000, 1e6, "[ctx 128k/1m]"}, {0, 152_999, 1e6, ""}, {0, 199_999, 1e6, "[ctx 200k/1m]"},
			{0, 225_000, 1e6, "[ctx 225k/1m] [>200k]"},
		}},
		"at each 10,000 tokens": {steps: []step{{0, 128_000, 272_000, "[ctx 128k/272k]"}, {0, 137_999, 272_000, ""}, {0, 138_000, 272_000, "[ctx 138k/272k]"}}},
		"afresh after a fall, a new epoch or a new window": {steps: []step{
			{0, 120_000, 200_000, "[ctx 120k/200k]"}, {0, 110_000, 200_000, "[ctx 110k/200k]"}, {1, 110_000, 200_000, "[ctx 110k/200k]"},
			{1, 110_000, 128_000, "[ctx 110k/128k]"}, {2, 9000, 128_000, ""},
		}},
		"from a chosen size":     {first: 500, steps: []step{{0, 499, 1_048_576, ""}, {0, 950, 1_048_576, "[ctx 950/1m]"}, {1, 999_600, 1_500_000, "[ctx 1m/1.5m] [>200k]"}}},
		"never without a window": {steps: []step{{0, 300_000, 0, ""}}},
	} {
		t.Run(name, func(t *testing.T) {
			advisor := self.Compactor{FirstHint: tc.first}.Advisor()
			for _, s := range tc.steps {
				if got := advisor.Advise(compact.Situation{Epoch: s.epoch, Tokens: s.tokens, Window: s.window}); got != (compact.Advice{Hint: s.hint}) {
					t.Errorf("at %+v: %+v", s, got)
				}
			}
		})
	}
}

// call runs the tool, and returns the round as a host that knows no outcomes records it.
func call(ctx context.Context, advisor compact.Advisor, args string) ([]transcript.Message, error) {
	text, err := advisor.Tools()[0].Run(ctx, json.RawMessage(args))
	if err != nil {
		text = err.Error()
	}
	return []transcript.Message{transcript.Assistant("", transcript.Call("c", self.ToolName, args)), transcript.Result("c", text, transcript.OutcomeUnknown)}, err
}

func TestRequestIsReadFromTheConversation(t *testing.T) {
	round, err := call(t.Context(), self.Compactor{}.Advisor(), `{"instructions":"the lease","summary":"Done.","continueAfterCompaction":true}`)
	if err != nil {
		t.Fatal(err)
	}
	asked, result := round[0], round[1]
	imitation := transcript.Assistant("", transcript.Call("c", "bash", asked.Parts[0].Args))
	want := compact.Advice{Compact: true, Focus: "the lease", Summary: "Done.", Continue: true}
	for name, tc := range map[string]struct {
		recent []transcript.Message
		want   compact.Advice
	}{
		"answered":                 {round, want},
		"and then the user spoke":  {[]transcript.Message{asked, result, transcript.User("Hello")}, want},
		"not yet answered":         {recent: round[:1]},
		"aborted":                  {recent: []transcript.Message{asked, transcript.Result("c", "aborted", transcript.OutcomeUnknown)}},
		"and then the agent spoke": {recent: []transcript.Message{asked, result, transcript.Assistant("On we go.")}},
		"another tool's answer":    {recent: []transcript.Message{imitation, result}},
	} {
		// Each advisor is new, as after a restart.
		if got := (self.Compactor{}).Advisor().Advise(compact.Situation{Recent: tc.recent, Tokens: 10, Window: 200_000}); got != tc.want {
			t.Errorf("%s: %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestCallsThatWouldFailLaterAreRefusedNow(t *testing.T) {
	for args, want := range map[string]string{
		`{}`:                                `"continueAfterCompaction" is required`,
		`{"continueAfterCompaction":"yes"}`: "cannot be a JSON string",
		`{"continue":true}`:                 `unknown field "continue"`,
		`{"continueAfterCompaction":true,"instructions":"` + strings.Repeat("x", 2049) + `"}`: "at most 2048",
		`{"continueAfterCompaction":true,"summary":"` + strings.Repeat("退", 1500) + `"}`:      "has 1500 characters",
	} {
		advisor := self.Compactor{}.Advisor()
		advisor.Advise(compact.Situation{Window: 8000})
		round, err := call(t.Context(), advisor, args)
		if err == nil || !strings.Contains(err.Error(), want) || advisor.Advise(compact.Situation{Recent: round}).Compact {
			t.Errorf("%.60s: error %v, want %q and no compaction", args, err, want)
		}
	}
}

func TestSecondCallBeforeTheNextRequestIsAnError(t *testing.T) {
	const args = `{"continueAfterCompaction":false,"summary":" "}`
	advisor := self.Compactor{}.Advisor()
	round, first := call(t.Context(), advisor, args)
	_, second := call(t.Context(), advisor, args)
	advice := advisor.Advise(compact.Situation{Recent: round})
	_, third := call(t.Context(), advisor, args)
	if first != nil || second == nil || third != nil || advice != (compact.Advice{Compact: true}) {
		t.Errorf("errors %v, %v, %v; advice %+v", first, second, third, advice)
	}
}

// FuzzArguments checks that the tool and the advisor agree on every call.
func FuzzArguments(f *testing.F) {
	f.Add(`{"continueAfterCompaction":true,"summary":"s","instructions":"i"}`)
	f.Add(`{"continueAfterCompaction":null}`)
	f.Fuzz(func(t *testing.T, args string) {
		advisor := self.Compactor{}.Advisor()
		round, err := call(t.Context(), advisor, args)
		if advice := advisor.Advise(compact.Situation{Recent: round}); advice.Compact != (err == nil) {
			t.Errorf("error %v, advice %+v", err, advice)
		}
	})
}

func BenchmarkAdvise(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n, " rounds"), func(b *testing.B) {
			s, advisor := compact.Situation{Tokens: 150_000, Window: 200_000}, self.Compactor{}.Advisor()
			for range n {
				s.Recent = append(s.Recent, transcript.Assistant("", transcript.Call("c", "bash", "{}")), transcript.Result("c", "ok", transcript.OutcomeOK))
			}
			b.ReportAllocs()
			for b.Loop() {
				advisor.Advise(s)
			}
		})
	}
}

func Example() {
	// The Engine does all this for each session once Options.Compactor is set.
	advisor := self.Compactor{}.Advisor()
	fmt.Println(advisor.Advise(compact.Situation{Tokens: 230_000, Window: 1_000_000}).Hint)

	round, _ := call(context.Background(), advisor, `{"instructions":"keep the failing test","continueAfterCompaction":true}`)
	advice := advisor.Advise(compact.Situation{Recent: round, Tokens: 230_100, Window: 1_000_000})
	fmt.Println(advice.Compact, advice.Focus)
	// Output:
	// [ctx 230k/1m] [>200k]
	// true keep the failing test
}
