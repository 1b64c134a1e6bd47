package recall_test

import (
	"context"
	"fmt"
	"log"

	"github.com/recap/recap"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

func Example() {
	ctx := context.Background()
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	key := recap.Key{Project: "/home/dev/shop", ID: "refunds"}
	session, err := engine.Session(ctx, key)
	if err == nil {
		err = session.Append(ctx,
			transcript.User("The totals are off by a cent."),
			transcript.Assistant("splitAmount rounds each line before summing."))
	}
	if err != nil {
		fmt.Println(err)
		return
	}

	results, err := engine.Search(ctx, key, recall.Query{Text: "split amount"})
	for _, hit := range results.Hits {
		fmt.Println(hit.ID, hit.Role, hit.Snippet)
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output: #2 assistant splitAmount rounds each line before summing.
}
