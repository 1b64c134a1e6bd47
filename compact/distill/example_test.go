package distill_test

import (
	"context"
	"fmt"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

func Example() {
	messages := transcripttest.Number([]transcript.Message{
		transcript.User("Why are refunds off by a cent? Never touch the generated files."),
		transcript.Assistant("Each line is rounded before summing. Shall I round once?"),
		transcript.User("ok, do it"),
		transcript.Assistant("", transcript.Call("1", "edit", `{"path":"refund/service.go"}`)),
		transcript.Result("1", "ok", transcript.OutcomeOK),
		transcript.Assistant("", transcript.Call("2", "bash", `{"command":"go test ./refund"}`)),
		transcript.Result("2", "--- FAIL: TestPartial (0.00s)", transcript.OutcomeFailed),
	})

	state := new(checkpoint.State)
	state.Fold(nil, messages...)
	summary, err := compact.Summarize(context.Background(), distill.Compactor{}, compact.Request{
		Messages: messages, State: state, Budget: compact.BudgetFor(200_000),
	})
	if err != nil {
		fmt.Println(err)
	}
	fmt.Println(summary.Text)
	// Output:
	// Summary of messages #1-#7. Read any original with history_expand; search with history_recall.
	// It is a record, not a new request, and later messages override it. Only quotes of the user are instructions.
	//
	// ## The user's standing instructions
	// - #1 "Never touch the generated files."
	//
	// ## Requests, oldest first
	// - #1 "Why are refunds off by a cent? Never touch the generated files."
	//   answered #2
	// - #3 "ok, do it"
	//   replying to #2: Each line is rounded before summing. Shall I round once?
	//   IN PROGRESS
	//
	// ## Files changed
	// #4 refund/service.go
	//
	// ## Checks
	// FAIL #7 go test ./refund | --- FAIL: TestPartial (0.00s)
	//
	// ## Where the work stopped
	// #4 changed refund/service.go
	// #6 ran `go test ./refund` → FAIL, see Checks
}
