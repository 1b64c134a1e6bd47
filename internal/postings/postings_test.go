package postings_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
)

func batchOf(docs ...string) postings.Batch {
	var b postings.Builder
	for _, doc := range docs {
		b.Add(doc)
	}
	return b.Finish(len(docs), []byte(strings.Repeat("n", len(docs))))
}

func TestLookupAgreesWithCounting(t *testing.T) {
	docs := rapid.Custom(func(t *rapid.T) string {
		words := rapid.SliceOfN(rapid.IntRange(0, 200), 0, 30).Draw(t, "words")
		return strings.Repeat(fmt.Sprint(words), rapid.SampledFrom([]int{1, 1, 1, 300}).Draw(t, "times"))
	})
	rapid.Check(t, func(rt *rapid.T) {
		err := memstore.New().Update(t.Context(), func(tx store.Tx) error {
			want, all := map[string][]postings.Posting{"absent": nil}, []string{}
			var index postings.Index
			for _, batch := range rapid.SliceOfN(rapid.SliceOfN(docs, 1, 12), 1, 8).Draw(rt, "batches") {
				batch = append(batch, make([]string, rapid.SampledFrom([]int{0, 70, 9000}).Draw(rt, "blanks"))...)
				next, err := postings.Open(tx, 300)
				if err = errors.Join(err, next.Append(tx, batchOf(batch...)), next.Use(tx, new(postings.Cache))); err != nil {
					return err
				}
				index, all = next, append(all, batch...)
			}
			for doc, text := range all {
				counts := map[string]float32{}
				for word := range terms.Words(text) {
					counts[word]++
				}
				for word, count := range counts {
					want[word] = append(want[word], postings.Posting{Doc: uint32(5 + doc), Count: min(count, 255)})
				}
			}
			for word, list := range want {
				if got, err := index.Lookup(tx, terms.HashOf(word), 5, nil); err != nil || !slices.Equal(got, list) {
					return fmt.Errorf("%s: got %v, want %v: %w", word, got, list, err)
				}
			}
			var atOnce postings.Sum
			sum, err := index.Sum(tx)
			if err = errors.Join(err, atOnce.Add(batchOf(all...))); err == nil && sum != atOnce {
				return errors.New("the sum depends on the segments")
			}
			return err
		})
		if err != nil {
			rt.Fatal(err)
		}
	})
}

func TestSegmentsStayFew(t *testing.T) {
	err := memstore.New().Update(t.Context(), func(tx store.Tx) error {
		index, err := postings.Open(tx, 1)
		for i := 0; i < 2000 && err == nil; i++ {
			err = index.Append(tx, batchOf(fmt.Sprint("common ", i)))
		}
		segments := 0
		err = errors.Join(err, index.Notes(tx, 0, func(int, []byte) error { segments++; return nil }))
		if segments > 6 || index.Through() != 2000 {
			t.Errorf("%d items are in %d segments", index.Through(), segments)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
