package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/transcript"
)

// A scriptedModel reads and edits one handler after another, runs the tests,
// and then looks up a detail that left its view long ago.
type scriptedModel struct {
	handlers int
	step     int
}

func (m *scriptedModel) call(view []transcript.Message, _ []transcript.Tool) transcript.Message {
	step, id := m.step, fmt.Sprint("call_", m.step)
	m.step++
	path := fmt.Sprintf("internal/handlers/route%02d.go", step/2)
	switch after := step - 2*m.handlers; {
	case after < 0 && step%2 == 0:
		return transcript.Assistant("", transcript.Call(id, "read", fmt.Sprintf(`{"path":%q}`, path)))
	case after < 0:
		return transcript.Assistant("", transcript.Call(id, "edit", fmt.Sprintf(`{"path":%q,"oldText":"legacy.Do","newText":"client.Send"}`, path)))
	case after == 0:
		return transcript.Assistant("All handlers are moved.", transcript.Call(id, "bash", `{"command":"go test ./..."}`))
	case after == 1:
		return transcript.Assistant("One of them had a note for later.", transcript.Call(id, "history_grep", `{"pattern":"TODO.*"}`))
	}
	_, found, _ := strings.Cut(transcript.Render(view[len(view)-1]), "TODO(payments): ")
	note, _, _ := strings.Cut(found, ".")
	return transcript.Assistant("Done, and the tests pass. Still open: " + note + ".")
}

// runTools answers a reply's calls, with recap's tools or with a pretended workspace.
func runTools(ctx context.Context, reply transcript.Message, tools []transcript.Tool) (results []transcript.Message) {
	for _, call := range reply.Parts {
		if call.Kind != transcript.KindCall {
			continue
		}
		text, outcome := workspace(call), transcript.OutcomeOK
		if i := slices.IndexFunc(tools, func(t transcript.Tool) bool { return t.Name == call.Tool }); i >= 0 {
			var err error
			if text, err = tools[i].Run(ctx, json.RawMessage(call.Args)); err != nil {
				text, outcome = err.Error(), transcript.OutcomeFailed
			}
		}
		results = append(results, transcript.Result(call.CallID, text, outcome))
	}
	return results
}

func workspace(call transcript.Part) string {
	switch call.Tool {
	case "read":
		source := "package handlers\n\n" + strings.Repeat("func serve(w http.ResponseWriter, r *http.Request) { legacy.Do(w, r) }\n", 40)
		if strings.Contains(call.Args, "route03") {
			source += "// TODO(payments): route03 retries a refund without an idempotency key.\n"
		}
		return source
	case "bash":
		return "ok  \tshop/internal/handlers\t0.41s"
	}
	return "Edited."
}
