package memstore_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/storetest"
)

func TestStore(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return memstore.New() })
}

func Example() {
	ctx, db := context.Background(), memstore.New()
	_ = db.Update(ctx, func(tx store.Tx) error {
		return tx.Put("notes", []byte("greeting"), []byte("hello"))
	})
	_ = db.View(ctx, func(tx store.Tx) error {
		value, err := tx.Get("notes", []byte("greeting"))
		fmt.Printf("%s\n", value)
		return err
	})
	// Output: hello
}
