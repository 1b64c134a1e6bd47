package storetest_test

import (
	"context"
	"fmt"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/storetest"
)

// careless lets its views write.
type careless struct{ store.Store }

func (c careless) View(ctx context.Context, fn func(store.Tx) error) error { return c.Update(ctx, fn) }

func ExampleCheck() {
	fmt.Println(storetest.Check(context.Background(), func() (store.Store, error) {
		return careless{memstore.New()}, nil
	}))
	// Output:
	// read only: Put in a view succeeded, and should have failed
	// 	rule: Writes in View fail and have no effect.
}
