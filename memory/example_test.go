package memory_test

import (
	"context"
	"fmt"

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

func ExampleAskModel() {
	// A real host would call its provider here.
	model := func(_ context.Context, prompt transcript.Prompt) (transcript.Message, error) {
		fmt.Println(prompt.User)
		return transcript.Assistant("2 fact"), nil
	}
	options := &recap.Options{Store: memstore.New()}
	options.Memory.Reviewer = memory.AskModel(model)

	ctx := context.Background()
	engine, err := recap.Open(ctx, "", options)
	if err != nil {
		panic(err)
	}
	defer engine.Close()
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "monday"})
	if err == nil {
		err = session.Append(ctx, transcript.User("Add refunds. Ann signs off."))
	}
	if err == nil {
		_, err = engine.ReviewMemories(ctx, "/home/dev/shop")
	}
	if err != nil {
		panic(err)
	}
	memories, err := engine.Memories(ctx, memory.Query{Project: "/home/dev/shop"})
	fmt.Println(memories[0].Source(), memories[0].Text, err)
	// Output:
	// {"1": "Add refunds.", "2": "Ann signs off."}
	// monday#1 Ann signs off. <nil>
}
