// Custom plugs in a Compactor of its own, which keeps a log of what the
// assistant said. The user's rules and the ledger of files and checks are set
// around it all the same. Its test runs the conformance kit.
//
//	go run ./examples/custom
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// Logbook keeps the first sentence of each reply, and lets the oldest go.
type Logbook struct{}

// Compact implements compact.Compactor.
func (Logbook) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	story := req.Previous
	for _, m := range req.Messages {
		if sentence, _, _ := strings.Cut(m.Text(), ". "); m.Role == transcript.RoleAssistant && sentence != "" {
			story += fmt.Sprintf("\n%v %s", m.ID, strings.Join(strings.Fields(sentence), " "))
		}
	}
	for !req.Budget.Fits(story) {
		_, story, _ = strings.Cut(story, "\n")
	}
	return compact.Result{Text: cmp.Or(strings.TrimSpace(story), "No replies."), Path: "logbook"}, ctx.Err()
}

func main() {
	file, err := sessionfile.Read(sessions.Refunds)
	if err != nil {
		log.Fatal(err)
	}
	summary, err := recap.Summarize(context.Background(), file.Active(), "", &recap.Options{Compactor: Logbook{}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
}
