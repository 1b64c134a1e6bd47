package recap_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/store/memstore"
)

func ExampleEngine_GC() {
	ctx, now := context.Background(), time.Now()
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New(), Now: func() time.Time { return now }})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	_, _ = engine.Session(ctx, recap.Key{Project: "shop", ID: "refunds"})
	now = now.AddDate(1, 0, 0)

	report, err := engine.GC(ctx, recap.GCOptions{Retention: 90 * 24 * time.Hour, DryRun: true})
	for _, session := range report.Expired {
		fmt.Println("would delete", session.ID)
	}
	fmt.Println(err)
	// Output:
	// would delete refunds
	// <nil>
}
