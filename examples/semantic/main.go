// Semantic shows repeats folded while a correction is not, a search that needs
// vectors, and an earlier session's summary recalled. It runs offline with
// trigrams, or with the embedding server that RECAP_EMBEDDING_URL names.
//
//	go run ./examples/semantic
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/recap/recap"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

func main() {
	if err := run(context.Background(), os.Stdout, os.Getenv("RECAP_EMBEDDING_URL")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, url string) error {
	options := &recap.Options{Store: memstore.New(), Semantic: recap.SemanticOptions{Trigram: true}}
	if url != "" {
		embedder, err := embed.NewHTTP(url, nil)
		if err != nil {
			return err
		}
		options.Embedder = embedder
	}
	engine, err := recap.Open(ctx, "", options)
	if err != nil {
		return err
	}
	defer engine.Close()

	monday := recap.Key{Project: "shop", ID: "monday"}
	if err := converse(ctx, engine, monday); err != nil {
		return err
	}
	// The Engine embeds in the background; a short program has to wait for it.
	if err := engine.Embed(ctx); err != nil && !errors.Is(err, recap.ErrNoEmbedder) {
		return err
	}
	for _, query := range []string{"timeout", "idempotancy"} {
		results, err := engine.Search(ctx, monday, recall.Query{Text: query})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "Search for %q:\n", query)
		for _, hit := range results.Hits {
			fmt.Fprintln(out, " ", hit.ID, hit.Snippet, hit.Repeats)
		}
	}

	report, err := engine.Duplicates(ctx, monday)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Decisions:")
	for _, d := range report.Decisions {
		fmt.Fprintf(out, "  %v and %v: %s by %s at %.2f %s\n", d.Earlier.ID, d.Later.ID, d.Outcome, d.Tier, d.Score, d.Difference)
	}

	tuesday, err := engine.Session(ctx, recap.Key{Project: "shop", ID: "tuesday"})
	if err != nil {
		return err
	}
	related, err := tuesday.Related(ctx, "the timeout of the payment client", false)
	for _, r := range related {
		fmt.Fprintln(out, r)
	}
	return err
}

// converse archives a few requests, and compacts them.
func converse(ctx context.Context, engine *recap.Engine, key recap.Key) error {
	session, err := engine.Session(ctx, key)
	if err != nil {
		return err
	}
	err = session.Append(ctx,
		transcript.User("Set the timeout of the payment client to 30 seconds."),
		transcript.User("Please set the timeout of the payment client to 30 seconds."),
		transcript.User("Set the timeout of the payment client to 60 seconds."),
		transcript.User("Refunds need idempotency keys."),
		transcript.Assistant("Both are done."),
	)
	if err != nil {
		return err
	}
	_, err = session.Compact(ctx, recap.CompactOptions{Through: 5, Limits: recap.Limits{Window: 32_000}})
	return err
}
