package recall_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

func TestGrepPagesThroughALongSessionInOrder(t *testing.T) {
	var ms []transcript.Message
	var want, got []transcript.ID
	for id := transcript.ID(1); id <= 5000; id++ {
		ms = append(ms, transcript.User(fmt.Sprint("remainder ", int(id)%128, ".")))
		if id%128 <= 1 {
			want = append(want, id)
		}
	}
	engine := open(t, nil)
	key := imported(t, engine, "long", transcripttest.Number(ms))
	for pattern := (recall.Pattern{Expr: `remainder [01]\.`, Limit: 16}); ; {
		page := must(engine.Grep(t.Context(), key, pattern))
		for _, hit := range page.Hits {
			got = append(got, hit.ID)
		}
		if pattern.Offset = page.Next; page.Next == 0 {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
