// Distill summarises a session in 2,000 characters, with a focus. It calls no
// model, and gives the same bytes each time.
//
//	go run ./examples/distill
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/recap/recap"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/transcript/sessionfile"
)

func main() {
	file, err := sessionfile.Read(sessions.Refunds)
	if err != nil {
		log.Fatal(err)
	}
	options := &recap.Options{Compactor: distill.Compactor{}, SummaryLength: 2000}
	summary, err := recap.Summarize(context.Background(), file.Active(), "the refund timeout on staging", options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
}
