// Minimal prints the summary of a session file. It calls no model and stores nothing.
//
//	go run ./examples/minimal
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/recap/recap"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/transcript/sessionfile"
)

func main() {
	file, err := sessionfile.Read(sessions.Refunds)
	if err != nil {
		log.Fatal(err)
	}
	summary, err := recap.Summarize(context.Background(), file.Active(), "", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
}
