// Agent runs an agent loop whose work is many times the size of its window. A
// script stands in for the model, so it runs offline.
//
//	go run ./examples/agent
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/recap/recap"
	"github.com/recap/recap/transcript"
)

func main() {
	dir, err := os.MkdirTemp("", "recap-agent")
	if err != nil {
		log.Fatal(err)
	}
	err = run(context.Background(), dir)
	os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string) error {
	engine, err := recap.Open(ctx, dir, nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "migration"})
	if err != nil {
		return err
	}

	model := &scriptedModel{handlers: 60}
	history := []transcript.Message{transcript.User("Move every handler to the new client. Never touch api/gen.")}
	for {
		view, err := session.Prepare(ctx, history, recap.Limits{Window: 16_000})
		if err != nil {
			return err
		}
		reply := model.call(view.Messages, session.Tools())
		history = append(history, reply)
		if !reply.Has(transcript.KindCall) {
			report(view, history)
			return session.Sync(ctx, history)
		}
		history = append(history, runTools(ctx, reply, session.Tools())...)
	}
}

func report(view recap.View, history []transcript.Message) {
	tokens := 0
	for _, m := range history {
		tokens += transcript.Estimate(m)
	}
	fmt.Printf("%d messages of %d tokens went through a window of 16000, with %d compactions.\n", len(history), tokens, view.Compaction.Seq)
	fmt.Printf("The last request took %d tokens and began with this summary:\n\n%s\n\n", view.Tokens, view.Compaction.Summary)
	fmt.Println("The agent's answer:", history[len(history)-1].Text())
}
