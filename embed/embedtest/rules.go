package embedtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/conform"
)

// sameVector is the least cosine between two vectors of one text. Models round
// differently in batches of different sizes.
const sameVector = 0.995

func rules() []rule {
	return []rule{
		{"space", "Space is constant and not empty, because stored vectors are filed under it", checkSpace},
		{"count", "Embed returns one vector for each text, whether there are none or hundreds", checkCount},
		{"width", "all vectors have one width, of at most embed.MaxDimension", checkWidth},
		{"length", "vectors are finite and of unit length, so that a dot product is a cosine", checkLength},
		{"order", "a vector is in its text's place and does not depend on the rest of the batch", checkOrder},
		{"blank", "a blank text does not fail its batch or shift the other vectors", checkBlank},
		{"any text", "any chunk can be embedded, in any script and even if it is not valid UTF-8", checkAnyText},
		{"ownership", "the texts and the returned vectors belong to the caller", checkOwnership},
		{"similarity", "texts that say nearly the same are closer than unrelated ones", checkSimilarity},
		{"cancellation", "Embed returns the context's error once it is done, so that it cannot hold up a search", checkCancellation},
		{"concurrency", "an Embedder is safe for concurrent use", checkConcurrency},
	}
}

func samples() []string {
	return []string{
		"The refund test fails because the amount is rounded twice.",
		"Our cat sleeps on the warm windowsill all afternoon.",
		"func (s *Server) Close() error { return s.listener.Close() }",
		"The refund test is failing because the amount gets rounded twice.",
	}
}

// vectorsOf embeds a copy of the texts and checks the count.
func vectorsOf(ctx context.Context, e embed.Embedder, texts ...string) ([][]float32, error) {
	vectors, err := e.Embed(ctx, slices.Clone(texts))
	if err == nil && len(vectors) != len(texts) {
		err = fmt.Errorf("got %d vectors for %d texts", len(vectors), len(texts))
	}
	return vectors, err
}

func checkSpace(ctx context.Context, e embed.Embedder) error {
	before := e.Space()
	if before == "" {
		return errors.New("the name is empty")
	}
	if _, err := e.Embed(ctx, samples()); err != nil {
		return err
	}
	if after := e.Space(); after != before {
		return fmt.Errorf("the name changed from %q to %q", before, after)
	}
	return nil
}

func checkCount(ctx context.Context, e embed.Embedder) error {
	for _, n := range []int{0, 1, 130} {
		texts := make([]string, n)
		for i := range texts {
			texts[i] = fmt.Sprint("note ", i%100) // some texts repeat
		}
		if _, err := vectorsOf(ctx, e, texts...); err != nil {
			return fmt.Errorf("a batch of %d: %w", n, err)
		}
	}
	return nil
}

func checkWidth(ctx context.Context, e embed.Embedder) error {
	batch, err := vectorsOf(ctx, e, samples()...)
	if err != nil {
		return err
	}
	alone, err := vectorsOf(ctx, e, "short")
	if err != nil {
		return err
	}
	for _, v := range batch {
		if len(v) != len(alone[0]) || len(v) == 0 || len(v) > embed.MaxDimension {
			return fmt.Errorf("got widths %d and %d", len(v), len(alone[0]))
		}
	}
	return nil
}

func checkLength(ctx context.Context, e embed.Embedder) error {
	return unitVectors(ctx, e, samples()...)
}

func checkAnyText(ctx context.Context, e embed.Embedder) error {
	return unitVectors(ctx, e, "退款测试失败了", "тест не прошёл", "bad \xff\xfe bytes \x00 here", "ship it 🚀", strings.Repeat("a.", embed.ChunkBytes/2))
}

func unitVectors(ctx context.Context, e embed.Embedder, texts ...string) error {
	vectors, err := vectorsOf(ctx, e, texts...)
	if err != nil {
		return err
	}
	for i, v := range vectors {
		if length := math.Sqrt(float64(embed.Cosine(v, v))); math.IsNaN(length) || math.Abs(length-1) > 0.01 {
			return fmt.Errorf("the vector of %.30q has length %.3f", texts[i], length)
		}
	}
	return nil
}

// sameAsAlone compares the vectors of a batch with those of its texts one by one.
func sameAsAlone(ctx context.Context, e embed.Embedder, texts ...string) error {
	batch, err := vectorsOf(ctx, e, texts...)
	if err != nil {
		return err
	}
	for i, text := range texts {
		got := slices.Clone(batch[i])
		if length := embed.Normalize(got); math.IsNaN(float64(length)) {
			return fmt.Errorf("the vector of %q is not finite", text)
		}
		if strings.TrimSpace(text) == "" {
			continue
		}
		alone, err := vectorsOf(ctx, e, text)
		if err != nil {
			return err
		}
		if c := embed.Cosine(got, embed.Mean(alone)); c < sameVector {
			return fmt.Errorf("text %d of a batch has cosine %.3f with itself embedded alone", i, c)
		}
	}
	return nil
}

func checkOrder(ctx context.Context, e embed.Embedder) error {
	return sameAsAlone(ctx, e, samples()...)
}

func checkBlank(ctx context.Context, e embed.Embedder) error {
	return sameAsAlone(ctx, e, "", samples()[0], " \n", samples()[1])
}

func checkOwnership(ctx context.Context, e embed.Embedder) error {
	texts := samples()
	first, err := e.Embed(ctx, texts)
	if err != nil || len(first) == 0 {
		return err
	}
	if !slices.Equal(texts, samples()) {
		return errors.New("the texts were changed")
	}
	kept := slices.Clone(first[0])
	if _, err := vectorsOf(ctx, e, texts[1:]...); err != nil {
		return err
	}
	if !slices.Equal(first[0], kept) {
		return errors.New("a later call changed a vector")
	}
	clear(first[0])
	again, err := vectorsOf(ctx, e, texts[0])
	if err == nil && embed.Cosine(again[0], again[0]) == 0 {
		return errors.New("clearing a returned vector changed a later result")
	}
	return err
}

func checkSimilarity(ctx context.Context, e embed.Embedder) error {
	v, err := embed.Checked(ctx, e, samples())
	if err != nil {
		return err
	}
	if near, far := embed.Cosine(v[0], v[3]), embed.Cosine(v[0], v[1]); near < far+0.01 {
		return fmt.Errorf("a rewording has cosine %.3f and an unrelated text %.3f", near, far)
	}
	return nil
}

func checkCancellation(ctx context.Context, e embed.Embedder) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := e.Embed(ctx, samples()); !errors.Is(err, context.Canceled) {
		return fmt.Errorf("with a cancelled context the error is %q", fmt.Sprint(err))
	}
	return nil
}

func checkConcurrency(ctx context.Context, e embed.Embedder) error {
	errs := make([]error, 8)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			errs[i] = conform.Guard(func() error { return sameAsAlone(ctx, e, samples()[i%3:]...) })
		})
	}
	wg.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
