package store_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

func ExampleArchive() {
	db, archive := memstore.New(), store.NewArchive()
	err := db.Update(context.Background(), func(tx store.Tx) error {
		session, err := archive.Create(tx, store.Key{Project: "shop", ID: "refunds"}, time.Now())
		if err != nil {
			return err
		}
		request, reply := transcript.User("Add partial refunds."), transcript.Assistant("Done.")
		request.ID = 1
		reply.ID, reply.Parent = 2, 1
		if err := archive.Append(tx, &session, []transcript.Message{request, reply}, time.Now()); err != nil {
			return err
		}
		for m, err := range archive.Messages(tx, session, 1, session.Last) {
			if err != nil {
				return err
			}
			fmt.Println(m.ID, m.Role, m.Text())
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// #1 user Add partial refunds.
	// #2 assistant Done.
}
