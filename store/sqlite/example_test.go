package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/sqlite"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "recap")
	defer os.RemoveAll(dir)

	db, err := sqlite.Open(ctx, dir, nil)
	if err != nil {
		log.Println(err)
		return
	}
	defer db.Close()

	err = db.Update(ctx, func(tx store.Tx) error {
		return tx.Put("notes", []byte("greeting"), []byte("hello"))
	})
	fmt.Println(err, db.Sync(ctx))

	_ = db.View(ctx, func(tx store.Tx) error {
		return tx.Scan("notes", nil, nil, func(key, value []byte) bool {
			fmt.Printf("%s: %s\n", key, value)
			return true
		})
	})
	// Output:
	// <nil> <nil>
	// greeting: hello
}
