package embedtest_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/embed/embedtest"
)

// broken is the trigram embedder with one fault.
type broken struct {
	space func() string
	spoil func(texts []string, vectors [][]float32) ([][]float32, error)
	deaf  bool // to its context
}

func (b broken) Space() string {
	if b.space != nil {
		return b.space()
	}
	return "broken"
}

func (b broken) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if b.deaf {
		ctx = context.WithoutCancel(ctx)
	}
	vectors, err := embed.Trigram{}.Embed(ctx, texts)
	if err != nil || b.spoil == nil {
		return vectors, err
	}
	return b.spoil(texts, vectors)
}

// each returns an embedder that passes every vector through change.
func each(change func(text string, v []float32) []float32) broken {
	return broken{spoil: func(texts []string, vectors [][]float32) ([][]float32, error) {
		for i := range vectors {
			vectors[i] = change(texts[i], vectors[i])
		}
		return vectors, nil
	}}
}

func TestEachFaultIsCaughtAndExplained(t *testing.T) {
	var calls, inside atomic.Int32
	var cache sync.Map
	for _, c := range []struct {
		fault, rule string
		embedder    broken
	}{
		{"no name", "space", broken{space: func() string { return "" }}},
		{"changing name", "space", broken{space: func() string { return fmt.Sprint(calls.Add(1)) }}},
		{"cuts large batches", "count", broken{spoil: func(_ []string, v [][]float32) ([][]float32, error) { return v[:min(len(v), 32)], nil }}},
		{"panics on an empty batch", "count", broken{spoil: func(_ []string, v [][]float32) ([][]float32, error) { return append(v[:1], v[1:]...), nil }}},
		{"ragged", "width", each(func(text string, v []float32) []float32 { return append(v, make([]float32, len(text))...) })},
		{"not normalised", "length", each(func(_ string, v []float32) []float32 { v[0] += 2; return v })},
		{"not finite", "length", each(func(_ string, v []float32) []float32 { v[0] = float32(math.NaN()); return v })},
		{"reversed", "order", broken{spoil: func(_ []string, v [][]float32) ([][]float32, error) { slices.Reverse(v); return v, nil }}},
		{"refuses blanks", "blank", broken{spoil: func(texts []string, v [][]float32) ([][]float32, error) {
			if slices.Contains(texts, "") {
				return nil, errors.New("empty input")
			}
			return v, nil
		}}},
		{"needs valid UTF-8", "any text", each(func(text string, v []float32) []float32 {
			if !utf8.ValidString(text) {
				clear(v)
			}
			return v
		})},
		{"changes its input", "ownership", broken{spoil: func(texts []string, v [][]float32) ([][]float32, error) { clear(texts); return v, nil }}},
		{"hands out its cache", "ownership", each(func(text string, v []float32) []float32 {
			kept, _ := cache.LoadOrStore(text, v)
			return kept.([]float32)
		})},
		{"constant", "similarity", each(func(string, []float32) []float32 { return []float32{1, 0} })},
		{"ignores its context", "cancellation", broken{deaf: true}},
		{"one caller at a time", "concurrency", broken{spoil: func(_ []string, v [][]float32) ([][]float32, error) {
			defer inside.Add(-1)
			if inside.Add(1) > 1 {
				return nil, errors.New("busy")
			}
			time.Sleep(2 * time.Millisecond)
			return v, nil
		}}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			report := "\n" + fmt.Sprint(embedtest.Check(t.Context(), c.embedder))
			_, found, ok := strings.Cut(report, "\n"+c.rule+": ")
			if !ok || !strings.Contains(found, "\n\trule: ") {
				t.Errorf("want the rule %q explained, got:%s", c.rule, report)
			}
		})
	}
}

func TestSoundEmbedderPasses(t *testing.T) { embedtest.Run(t, broken{}) }

func ExampleCheck() {
	fmt.Println(embedtest.Check(context.Background(), broken{deaf: true}))
	// Output:
	// cancellation: with a cancelled context the error is "<nil>"
	// 	rule: Embed returns the context's error once it is done, so that it cannot hold up a search
}
