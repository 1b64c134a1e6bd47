package dedup

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/transcript"
)

func randomWords(random *rand.Rand, n int) (words []string) {
	for range n {
		words = append(words, fmt.Sprintf("w%x", random.IntN(50_000)))
	}
	return words
}

// Short texts leave most bins empty, which is where one-permutation hashing can go wrong.
func TestMinHashEstimatesJaccardAtAnyLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{6, 30, 1000} {
		const trials = 200
		bias, found := 0.0, 0
		for range trials {
			words := randomWords(random, n)
			a, b := strings.Join(words, " "), strings.Join(slices.Concat(words[:n-n/6], randomWords(random, n/6)), " ")
			s, u := sketch(a), sketch(b)
			for i := range s {
				if s[i] == u[i] {
					bias += 1.0 / bins / trials
				}
			}
			bias -= jaccard(shingleSet(a), shingleSet(b)) / trials
			if keys := u.bandKeys(0); slices.ContainsFunc(keys[:], func(k uint32) bool { other := s.bandKeys(0); return slices.Contains(other[:], k) }) {
				found++
			}
		}
		if math.Abs(bias) > 0.02 || found < trials*90/100 {
			t.Errorf("%d words: the bias is %.3f, and %d of %d pairs share a band", n, bias, found, trials)
		}
	}
}

// BenchmarkThroughput runs over the same bytes three times: as the chunks and
// messages of the real sessions, and as their JSON.
func BenchmarkThroughput(b *testing.B) {
	var texts []string
	size := 0
	for _, file := range realsessions.Load(b) {
		for _, m := range file.Messages {
			texts = append(texts, transcript.Render(m))
			size += len(texts[len(texts)-1])
		}
	}
	encoded, _ := json.Marshal(texts)
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"encoding-json", func() { _ = json.Unmarshal(encoded, new([]string)) }},
		{"MinHash", func() {
			for _, text := range texts {
				s := sketch(text)
				s.bandKeys(0)
			}
		}},
		{"trigram", func() {
			for _, text := range texts {
				_, _ = embed.Trigram{}.Embed(b.Context(), slices.Collect(embed.Chunks(text)))
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				c.run()
			}
		})
	}
}

func BenchmarkIndexAdd(b *testing.B) {
	for _, n := range []int{100, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			random := rand.New(rand.NewPCG(1, 1))
			messages := make([]transcript.Message, 2*n)
			for i := range messages {
				messages[i] = transcript.User(strings.Join(randomWords(random, 80), " "))
				messages[i].ID = transcript.ID(i + 1)
			}
			load := func(id transcript.ID) (transcript.Message, error) { return messages[id-1], nil }
			cascade, _ := New(nil, Options{})
			var x *Index
			for i := 0; b.Loop(); i++ {
				if i%n == 0 { // the index holds from n to 2n messages
					b.StopTimer()
					x = cascade.NewIndex()
					for _, m := range messages[:n] {
						_, _, _ = x.Add(b.Context(), m, load)
					}
					b.StartTimer()
				}
				_, _, _ = x.Add(b.Context(), messages[n+i%n], load)
			}
		})
	}
}
