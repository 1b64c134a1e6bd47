package memory_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

func Example() {
	ctx := context.Background()
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		panic(err)
	}
	defer engine.Close()

	for _, text := range []string{"Always use npm.", "Never push to main.", "From now on use pnpm."} {
		if _, err := engine.SaveMemory(ctx, "/home/dev/shop", memory.Preference, text); err != nil {
			panic(err)
		}
	}
	memories, err := engine.Memories(ctx, memory.Query{Project: "/home/dev/shop", History: true})
	if err != nil {
		panic(err)
	}
	for _, m := range memories {
		fmt.Println(m.Status, m.Text)
	}
	// Output:
	// current From now on use pnpm.
	// current Never push to main.
	// superseded Always use npm.
}

// A real reviewer would put the turns to a model as JSON, and decode its proposals.
func ExampleReviewer() {
	reviewer := memory.ReviewerFunc(func(_ context.Context, turns []memory.Turn) (proposals []memory.Proposal, _ error) {
		for _, turn := range turns {
			for _, sentence := range turn.Sentences {
				if strings.Contains(sentence, "belong to") {
					proposals = append(proposals, memory.Proposal{Message: turn.Message, Quote: sentence, Kind: memory.Fact})
				}
			}
		}
		return proposals, nil
	})
	options := &recap.Options{Store: memstore.New(), Memory: recap.MemoryOptions{Reviewer: reviewer}}

	ctx := context.Background()
	engine, err := recap.Open(ctx, "", options)
	if err != nil {
		panic(err)
	}
	defer engine.Close()
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "monday"})
	if err == nil {
		err = session.Append(ctx, transcript.User("Add refunds. Invoices belong to the finance team."))
	}
	if err == nil {
		_, err = engine.ReviewMemories(ctx, "/home/dev/shop")
	}
	if err != nil {
		panic(err)
	}
	memories, err := engine.Memories(ctx, memory.Query{Project: "/home/dev/shop"})
	fmt.Println(memories[0].Source(), memories[0].Text, err)
	// Output: monday#1 Invoices belong to the finance team. <nil>
}
