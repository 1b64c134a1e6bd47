package checkpoint_test

import (
	"fmt"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

func ExampleLedger() {
	var state checkpoint.State
	state.Fold(nil, transcripttest.Number([]transcript.Message{
		transcript.Assistant("", transcript.Call("1", "bash", `{"command":"cd /shop && go test ./... 2>&1 | tail -5"}`)),
		transcript.Result("1", "--- FAIL: TestSplit\n    split_test.go:12: got 333, want 334\nFAIL", transcript.OutcomeOK),
		transcript.Assistant("", transcript.Call("2", "bash", `{"command":"git mv split.go amounts.go"}`)),
		transcript.Result("2", "", transcript.OutcomeOK),
	})...)

	ledger := &state.Ledger
	for _, f := range ledger.Files {
		fmt.Println(ledger.Rel(f.Path), "was", ledger.Rel(f.From))
	}
	for _, c := range ledger.Rerun() {
		fmt.Println(c.Verdict, c.Command, "|", c.Evidence, "| stale:", c.Stale)
	}
	// Output:
	// amounts.go was split.go
	// FAIL go test ./... | --- FAIL: TestSplit: split_test.go:12: got 333, want 334 | stale: true
}

func ExampleTools() {
	tools := checkpoint.Tools{
		"run_in_sandbox": checkpoint.EffectShell,
		"lookup_ticket":  checkpoint.EffectNone,
	}
	action := tools.Classify(transcript.Call("1", "run_in_sandbox", `{"cmd":"sed -n 10,40p split.go","cwd":"/shop"}`))
	fmt.Println(action.Effect, action.Reads, action.From, action.To)
	// Output: read [/shop/split.go] 10 40
}

func ExampleDeclared_Apply() {
	request := transcript.User("Add refunds. Never touch api/gen.")
	request.ID = 1

	update := checkpoint.Update{
		Objective: "Partial refunds",
		Pins:      []string{"touch api/gen"},
		Tasks: []checkpoint.Task{
			{ID: "split", Text: "Round once, after summing"},
			{ID: "ship", Text: "Open the pull request", After: []string{"split"}, NeedsPass: []string{"go test ./..."}},
		},
		Rejected: []checkpoint.Finding{{Text: "Floats lose the cent", Why: "amounts are integers"}},
	}
	declared, err := checkpoint.Declared{}.Apply(update, nil, []transcript.Message{request})
	if err != nil {
		fmt.Println(err)
	}
	fmt.Println(strings.Join(declared.Lines(nil), "\n"))
	// Output:
	// - Objective: Partial refunds
	// - Pin p1, the user in #1: "Never touch api/gen."
	// - Task split (ready): Round once, after summing
	// - Task ship (waiting): Open the pull request | after split | needs `go test ./...` (no fresh pass)
	// - Ruled out r2: Floats lose the cent | why: amounts are integers
	// - To change these, call save_distill_handoff with base 1.
}
