package vectors_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/viterin/vek/vek32"
	"pgregory.net/rapid"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/internal/vectors"
)

func trigrams(texts ...string) [][]float32 {
	v, _ := embed.Trigram{}.Embed(context.Background(), texts)
	return v
}

// invented returns texts of made-up words, twenty on each topic.
func invented(n int) []string {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range texts {
		for range 20 {
			word := rand.New(rand.NewPCG(uint64(i/20), random.Uint64N(30))).Uint32()
			texts[i] += fmt.Sprintf("%x ", word)
		}
	}
	return texts
}

// A corpus is vectors both in an index and side by side for a full scan.
type corpus struct {
	indexes []*vectors.Index
	flat    []float32
}

func newCorpus(tb testing.TB, all [][]float32) *corpus {
	c := &corpus{indexes: []*vectors.Index{{}}, flat: slices.Concat(all...)}
	for id, v := range all {
		if err := c.indexes[0].Add(id, 0, v); err != nil {
			tb.Fatal(err)
		}
	}
	return c
}

// scan returns the ten best cosines, in ascending order.
func (c *corpus) scan(q []float32) (best [10]float32) {
	for v := range slices.Chunk(c.flat, len(q)) {
		if cosine := vek32.Dot(q, v); cosine > best[0] {
			best[0] = cosine
			slices.Sort(best[:])
		}
	}
	return best
}

// recall returns the share of the search's ten hits that are among the scan's, or tie with them.
func (c *corpus) recall(queries [][]float32) float64 {
	found := 0
	for _, q := range queries {
		least := c.scan(q)[0]
		for _, m := range vectors.NewQuery(q).Search(c.indexes, 10) {
			if vek32.Dot(q, c.flat[m.ID*len(q):][:len(q)]) >= least {
				found++
			}
		}
	}
	return float64(found) / float64(10*len(queries))
}

func TestSearchAgreesWithAFullScan(t *testing.T) {
	all := trigrams(invented(6000)...)
	var queries [][]float32
	for i := 0; i < len(all); i += 199 {
		queries = append(queries, embed.Mean(all[i:i+2]))
	}
	if recall := newCorpus(t, all).recall(queries); recall < 0.95 {
		t.Errorf("recall@10 is %.3f", recall)
	}
}

// unit generates vectors that are dense or sparse.
func unit(width int) *rapid.Generator[[]float32] {
	return rapid.Custom(func(t *rapid.T) []float32 {
		random, v := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), make([]float32, width)
		for range rapid.IntRange(1, 2*width).Draw(t, "filled") {
			v[random.IntN(width)] = float32(random.NormFloat64())
		}
		embed.Normalize(v)
		return v
	})
}

func TestEachIDHasItsBestCosineAlsoAfterEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.SampledFrom([]int{3, 384, 512, 770}).Draw(t, "width")
		q, want := unit(width).Draw(t, "query"), map[int]float32{}
		var x, loaded, other vectors.Index
		for i, v := range rapid.SliceOf(unit(width)).Draw(t, "vectors") {
			if best, ok := want[i/3]; !ok || embed.Cosine(q, v) > best {
				want[i/3] = embed.Cosine(q, v)
			}
			if err := x.Add(i/3, 0, v); err != nil {
				t.Fatal(err)
			}
		}
		if err := cmp.Or(loaded.Load(x.Encode()), other.Add(0, 0, []float32{1})); err != nil {
			t.Fatal(err)
		}
		query := vectors.NewQuery(q)
		matches := query.Search([]*vectors.Index{&other, &loaded}, 1000)
		if len(matches) != len(want) || !slices.IsSortedFunc(matches, func(a, b vectors.Match) int { return cmp.Compare(b.Cosine, a.Cosine) }) {
			t.Fatalf("got %v for %d ids", matches, len(want))
		}
		for _, m := range matches {
			if off := m.Cosine - want[m.ID]; m.Index != 1 || off < -0.02 || off > 0.02 || query.Best(&x, m.ID) != max(0, m.Cosine) {
				t.Fatalf("got %v, want %v", m, want[m.ID])
			}
		}
	})
}

func TestIndexRefusesWhatDoesNotBelong(t *testing.T) {
	var x vectors.Index
	if err := cmp.Or(x.Add(5, 0, []float32{1, 0}), x.Add(6, 0, []float32{0, 0}), x.Add(7, 0, nil)); err != nil || x.Len() != 1 {
		t.Fatalf("%d vectors, %v", x.Len(), err)
	}
	if x.Add(6, 0, []float32{1, 0, 0}) == nil || x.Add(4, 0, []float32{1, 0}) == nil || x.Load(x.Encode()[:70]) == nil {
		t.Error("another width, a lower id or half a row was accepted")
	}
}

func TestSplitTellsTheGroupFromTheSubject(t *testing.T) {
	var x vectors.Index
	for i, text := range invented(80) {
		prefix := []string{"compiler error output ", "kindly polite request "}[i%2]
		if err := x.Add(i, uint8(i%2), trigrams(prefix + text[:40])[0]); err != nil {
			t.Fatal(err)
		}
	}
	whole := vectors.NewQuery(trigrams("compiler error output " + invented(80)[7][:30])[0])
	rest, affinity := whole.Split([]*vectors.Index{&x})
	if affinity[0] < 0.2 || affinity[1] > -0.2 || affinity[2] != 0 {
		t.Errorf("the affinity is %v", affinity)
	}
	if before, after := whole.Search([]*vectors.Index{&x}, 1), rest.Search([]*vectors.Index{&x}, 1); before[0].ID == 7 || after[0].ID != 7 {
		t.Errorf("found %v with the whole query and %v with the rest", before, after)
	}
}

func FuzzLoad(f *testing.F) {
	var x vectors.Index
	_ = x.Add(1, 0, []float32{0.6, 0.8})
	f.Add(x.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		var x vectors.Index
		if x.Load(data) == nil && len(x.Encode()) != len(data) {
			t.Error("the encoding has changed its size")
		}
		vectors.NewQuery([]float32{1, 0}).Search([]*vectors.Index{&x}, 3)
	})
}

func TestDiversityLiftsTheUnlike(t *testing.T) {
	points, relevance := trigrams("refund rounding", "refund roundings", "log rotation"), []float64{1, 0.95, 0.7}
	if plain, diverse := vectors.Diversify(relevance, points, 0, 9), vectors.Diversify(relevance, points, 0.5, 2); fmt.Sprint(plain, diverse) != "[0 1 2] [0 2]" {
		t.Error(plain, diverse)
	}
}

func TestClustersFollowTopics(t *testing.T) {
	points := trigrams(invented(60)...)
	groups := vectors.Cluster(points, 3)
	for _, g := range groups {
		if len(g) != 20 || g[19]-g[0] != 19 {
			t.Errorf("got %v", groups)
		}
	}
	if !reflect.DeepEqual(groups, vectors.Cluster(points, 3)) {
		t.Error("a second run differs")
	}
	if same := vectors.Cluster(trigrams("a", "a", "a"), 5); len(same) != 1 {
		t.Errorf("equal vectors gave %v", same)
	}
}

// BenchmarkSearch asks the real sessions' chunks for the start of their prompts.
func BenchmarkSearch(b *testing.B) {
	var prompts []string
	for _, file := range realsessions.Load(b) {
		for _, m := range file.Messages {
			if words := strings.Fields(m.Text()); m.Human() && len(words) >= 6 {
				prompts = append(prompts, strings.Join(words[:min(len(words), 30)], " "))
			}
		}
	}
	queries := trigrams(prompts...)
	for _, n := range []int{10_000, 100_000} {
		chunks := realsessions.Chunks(b, n, 200)
		c := newCorpus(b, trigrams(chunks...))
		recall := c.recall(queries)
		b.Run(fmt.Sprintf("%d/shortlist", len(chunks)), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				vectors.NewQuery(queries[i%len(queries)]).Search(c.indexes, 10)
			}
			b.ReportMetric(recall, "recall@10")
		})
		b.Run(fmt.Sprintf("%d/vek scan", len(chunks)), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				c.scan(queries[i%len(queries)])
			}
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	all := trigrams(invented(1000)...)
	for _, n := range []int{100, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			var x vectors.Index
			for i := 0; b.Loop(); i++ {
				if i%n == 0 { // the index holds from n to 2n vectors
					b.StopTimer()
					x = vectors.Index{}
					for j := range n {
						_ = x.Add(0, 0, all[j%len(all)])
					}
					b.StartTimer()
				}
				_ = x.Add(i, 0, all[i%len(all)])
			}
		})
	}
}
