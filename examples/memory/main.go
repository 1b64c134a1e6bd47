// Memory carries what a user said in one session into a second, and shows a
// change of mind. It calls no model.
//
//	go run ./examples/memory
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

const project = "/home/dev/shop"

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		return err
	}
	defer engine.Close()

	for _, turn := range []struct{ session, prompt string }{
		{"monday", "Add a refunds endpoint. Always use npm, please."},
		{"monday", "The staging database runs on port 5433. Don't commit yet."},
		{"tuesday", "Run the migrations against staging."},
		{"tuesday", "From now on use pnpm."},
	} {
		session, err := engine.Session(ctx, recap.Key{Project: project, ID: turn.session})
		if err != nil {
			return err
		}
		if err := session.Append(ctx, transcript.User(turn.prompt)); err != nil {
			return err
		}
		view, err := session.View(ctx, recap.Limits{Window: 32_000})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s: %s\n", turn.session, turn.prompt)
		for _, hint := range view.Hints {
			fmt.Fprintf(out, "\n%s\n\n", hint)
		}
		if err := session.Append(ctx, transcript.Assistant("Done.")); err != nil {
			return err
		}
	}

	memories, err := engine.Memories(ctx, memory.Query{Project: project, History: true})
	fmt.Fprintln(out, "\nThe project's memories:")
	for _, m := range memories {
		fmt.Fprintln(out, m)
	}
	return err
}
