package compacttest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/compacttest"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/transcript"
)

// diary is a correct Compactor, which the tests break in one way at a time.
type diary struct{}

func (diary) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	story := req.Previous
	for _, m := range req.Messages {
		story += fmt.Sprintf("%v %s\n", m.ID, transcript.Render(m))
	}
	return compact.Result{Text: req.Budget.Clip(story), Path: "diary"}, ctx.Err()
}

type compactorFunc func(context.Context, compact.Request) (compact.Result, error)

func (f compactorFunc) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	return f(ctx, req)
}

// before spoils the request that diary gets, and after spoils its result.
func before(spoil func(*compact.Request)) compactorFunc {
	return func(ctx context.Context, req compact.Request) (compact.Result, error) {
		spoil(&req)
		return diary{}.Compact(ctx, req)
	}
}

func after(spoil func(compact.Request, *compact.Result)) compactorFunc {
	return func(ctx context.Context, req compact.Request) (compact.Result, error) {
		r, err := diary{}.Compact(ctx, req)
		spoil(req, &r)
		return r, err
	}
}

// brokenPilot is self, with its tools or its advice spoilt.
type brokenPilot struct {
	diary
	inner  compact.Advisor
	shared bool
	tool   func(*transcript.Tool)
	advice func(*compact.Advice)
}

func (p brokenPilot) Advisor() compact.Advisor {
	if !p.shared {
		p.inner = self.Compactor{}.Advisor()
	}
	return p
}

func (p brokenPilot) Tools() []transcript.Tool {
	tools := p.inner.Tools()
	if p.tool != nil {
		p.tool(&tools[0])
	}
	return tools
}

func (p brokenPilot) Advise(s compact.Situation) compact.Advice {
	a := p.inner.Advise(s)
	if p.advice != nil {
		p.advice(&a)
	}
	return a
}

func TestCorrectCompactorsPass(t *testing.T) {
	t.Run("diary", func(t *testing.T) { compacttest.Run(t, diary{}) })
	t.Run("pilot", func(t *testing.T) { compacttest.Run(t, brokenPilot{}) })
	t.Run("distill", func(t *testing.T) { compacttest.Run(t, distill.Compactor{}) })
}

func TestBrokenCompactorsAreCaught(t *testing.T) {
	var mu sync.Mutex
	var remembered string
	var offers int
	for name, tc := range map[string]struct {
		rule string
		c    compact.Compactor
	}{
		"blank": {"writes a story", after(func(_ compact.Request, r *compact.Result) { r.Text = " \n" })},
		"assumes that every message has a part": {"writes a story", before(func(req *compact.Request) {
			for _, m := range req.Messages {
				req.Focus += m.Parts[0].Text
			}
		})},
		"no path":            {"names its path", after(func(_ compact.Request, r *compact.Result) { r.Path = "" })},
		"ignores the budget": {"fits the budget", before(func(req *compact.Request) { req.Budget = compact.BudgetFor(0) })},
		"ignores tokens":     {"fits the budget", before(func(req *compact.Request) { req.Budget.Tokens = 1 << 20 })},
		"cuts bytes": {"writes valid UTF-8", after(func(_ compact.Request, r *compact.Result) {
			r.Text = r.Text[:len(r.Text)-1]
		})},
		"cites an index": {"cites only real messages", after(func(req compact.Request, r *compact.Result) {
			r.Text = strings.Replace(r.Text, req.Messages[0].ID.String(), "#0", 1)
		})},
		"dumps JSON": {"leaves out provider data", after(func(req compact.Request, r *compact.Result) {
			dump, _ := json.Marshal(req.Messages)
			r.Text = req.Budget.Clip(req.Previous + string(dump))
		})},
		"reorders messages": {"leaves the request unchanged", before(func(req *compact.Request) { slices.Reverse(req.Messages) })},
		"edits the state":   {"leaves the request unchanged", before(func(req *compact.Request) { req.State.Ledger.Branch = "mine" })},
		"ignores the context": {"honours cancellation", compactorFunc(func(ctx context.Context, req compact.Request) (compact.Result, error) {
			return diary{}.Compact(context.WithoutCancel(ctx), req)
		})},
		"remembers": {"keeps sessions apart", after(func(req compact.Request, r *compact.Result) {
			mu.Lock()
			defer mu.Unlock()
			remembered, r.Text = r.Text, req.Budget.Clip(r.Text+remembered)
		})},
		"forgets": {"carries the story on", before(func(req *compact.Request) { req.Previous = "" })},
		"grows": {"lasts fifty rounds", compactorFunc(func(ctx context.Context, req compact.Request) (compact.Result, error) {
			previous := req.Previous
			req.Previous = ""
			r, err := diary{}.Compact(ctx, req)
			r.Text = previous + r.Text
			return r, err
		})},

		"a name with a space": {"offers well-formed tools", brokenPilot{tool: func(t *transcript.Tool) { t.Name = "compact now" }}},
		"no schema":           {"offers well-formed tools", brokenPilot{tool: func(t *transcript.Tool) { t.Schema = nil }}},
		"a changing tool": {"offers the same tools each time", brokenPilot{tool: func(t *transcript.Tool) {
			offers++
			t.Description += fmt.Sprint(offers)
		}}},
		"accepts anything": {"refuses malformed calls", brokenPilot{tool: func(t *transcript.Tool) {
			t.Run = func(context.Context, json.RawMessage) (string, error) { return "ok", nil }
		}}},
		"always hints":    {"does not repeat a hint", brokenPilot{advice: func(a *compact.Advice) { a.Hint = "[ctx]" }}},
		"always compacts": {"rests after a compaction", brokenPilot{advice: func(a *compact.Advice) { a.Compact = true }}},
		"one advisor":     {"gives each session its own advisor", brokenPilot{inner: self.Compactor{}.Advisor(), shared: true}},
	} {
		t.Run(name, func(t *testing.T) {
			err := compacttest.Check(t.Context(), tc.c)
			if report := fmt.Sprint(err); !strings.Contains(report, tc.rule+": ") || !strings.Contains(report, "\n\trule: ") {
				t.Errorf("want a violation of %q, got: %v", tc.rule, err)
			}
		})
	}
}

func ExampleCheck() {
	forgetful := before(func(req *compact.Request) { req.Previous = "" })
	fmt.Println(compacttest.Check(context.Background(), forgetful))
	// Output:
	// carries the story on: the first story spoke of quetzal, and with room to spare the second does not
	// 	rule: Messages holds only what leaves the view now. The rest is in Previous and State.
}
