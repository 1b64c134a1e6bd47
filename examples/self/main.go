// Self runs an agent that watches its own context and compacts between two
// tasks, with a summary of its own. A script stands in for the model.
//
//	go run ./examples/self
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	engine, err := recap.Open(ctx, "", &recap.Options{Compactor: self.Compactor{}, Store: memstore.New()})
	if err != nil {
		return err
	}
	defer engine.Close()
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "audit"})
	if err != nil {
		return err
	}
	tools := append(session.Tools(), transcript.Tool{Name: "audit", Run: audit})

	history := []transcript.Message{transcript.User("Audit the 32 services, then write the report. Never restart a service.")}
	for step := 1; ; step++ {
		view, err := session.Prepare(ctx, history, recap.Limits{Window: 32_000})
		if err != nil {
			return err
		}
		for _, hint := range view.Hints {
			fmt.Printf("step %d: the agent sees %s\n", step, hint)
		}
		if view.Compacted {
			c := view.Compaction
			fmt.Printf("step %d: compacted (%s) from %d tokens to %d; the agent goes on: %t\n\n%s\n", step, c.Reason, c.TokensBefore, c.TokensAfter, view.Unfinished, c.Summary)
			return nil
		}
		call := model(step)
		tool := tools[slices.IndexFunc(tools, func(t transcript.Tool) bool { return t.Name == call.Tool })]
		result, err := tool.Run(ctx, json.RawMessage(call.Args))
		if err != nil {
			return err
		}
		history = append(history, transcript.Assistant("", call), transcript.Result(call.CallID, result, transcript.OutcomeOK))
	}
}

// model finishes the audit whatever the hints say, and compacts before the report.
func model(step int) transcript.Part {
	id := fmt.Sprint("call_", step)
	if step <= 32 {
		return transcript.Call(id, "audit", fmt.Sprintf(`{"service":%d}`, step))
	}
	return transcript.Call(id, self.ToolName, `{
		"summary": "All 32 services are audited and healthy. Next: write the report.",
		"continueAfterCompaction": true
	}`)
}

func audit(_ context.Context, args json.RawMessage) (string, error) {
	return strings.Repeat("a health check passed for "+string(args)+"\n", 36), nil
}
