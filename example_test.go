package recap_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

// exampleSession returns a session that lives in memory.
func exampleSession(ctx context.Context) *recap.Session {
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		log.Fatal(err)
	}
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "refunds"})
	if err != nil {
		log.Fatal(err)
	}
	return session
}

func Example() {
	ctx := context.Background()
	session := exampleSession(ctx)

	history := []transcript.Message{transcript.User("Never touch api/gen.")}
	for turn := range 100 {
		view, err := session.Prepare(ctx, history, recap.Limits{Window: 16_000})
		if err != nil {
			log.Fatal(err)
		}
		if turn == 99 {
			fmt.Println("fits:", view.Tokens < 16_000)
			fmt.Println("remembers:", strings.Contains(view.Messages[0].Text(), "Never touch api/gen."))
		}
		history = append(history, transcript.Assistant(strings.Repeat("A long reply. ", 200)), transcript.User("Go on."))
	}
	// Output:
	// fits: true
	// remembers: true
}

// A host that knows what is new need not pass its whole history.
func ExampleSession_Append() {
	ctx := context.Background()
	session := exampleSession(ctx)

	if err := session.Append(ctx, transcript.User("Add partial refunds.")); err != nil {
		log.Fatal(err)
	}
	view, err := session.View(ctx, recap.Limits{Window: 200_000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(view.Messages[0].ID, view.Messages[0].Text(), view.Decision.Reason)
	// Output: #1 Add partial refunds. below threshold
}

func ExampleSession_Compact() {
	ctx := context.Background()
	session := exampleSession(ctx)
	err := session.Append(ctx,
		transcript.User("Which lock should refunds take?"), transcript.Assistant("A row lock on the order."), transcript.User("Write it."))
	if err != nil {
		log.Fatal(err)
	}

	outcome, err := session.Compact(ctx, recap.CompactOptions{Focus: "locking"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Applied, outcome.Path, strings.Contains(outcome.Summary, "Which lock should refunds take?"))
	// Output: true distill true
}

func ExampleSession_Recover() {
	ctx := context.Background()
	session := exampleSession(ctx)
	callModel := func(view recap.View) (transcript.Message, error) {
		if view.Tokens > 8000 { // the real window is smaller than the host thought
			return transcript.Message{}, errors.New("prompt is too long")
		}
		return transcript.Assistant("It fits now."), nil
	}
	view, err := session.Prepare(ctx, []transcript.Message{transcript.User(strings.Repeat("A long paste. ", 4000))}, recap.Limits{})
	if err != nil {
		log.Fatal(err)
	}

	reply, err := callModel(view)
	for transcript.Overflow(err) {
		if view, err = session.Recover(ctx, err); err == nil {
			reply, err = callModel(view)
		}
	}
	fmt.Println(reply.Text(), err)
	// Output: It fits now. <nil>
}
