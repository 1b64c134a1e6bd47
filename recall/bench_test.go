package recall_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// sample returns the real sessions' messages, or invented ones without $RECAP_SESSIONS.
func sample(b *testing.B) (ms []transcript.Message) {
	if os.Getenv("RECAP_SESSIONS") == "" {
		return invented(10_000)
	}
	for _, path := range realsessions.Paths(b) {
		ms = append(ms, must(sessionfile.Open(path)).Active()...)
	}
	return ms
}

// invented returns requests, replies and logs whose words follow Zipf's law.
func invented(n int) (ms []transcript.Message) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 8, 50_000)
	text := func(words int) string {
		var b strings.Builder
		for i := range words {
			for w := zipf.Uint64() + 1; w > 0; w /= 24 {
				b.WriteString("bakelimonupadirosutavezicofegahujixyqustrenoalim"[w%24*2:][:2])
			}
			b.WriteByte("         \n"[i%10])
		}
		return b.String()
	}
	for i := range n {
		switch {
		case i%20 == 0:
			ms = append(ms, transcript.User(text(25)))
		case i%2 == 1:
			ms = append(ms, transcript.Assistant(text(15), transcript.Call("c", "bash", text(20))))
		default:
			ms = append(ms, transcript.Result("c", text(1+random.IntN(600)), transcript.OutcomeOK))
		}
	}
	return ms
}

// grown repeats a sample to n messages. Each copy has names of its own in place
// of a third of the long words, and no two messages are the same.
func grown(sample []transcript.Message, n int) []transcript.Message {
	ms := make([]transcript.Message, n)
	for i := range ms {
		m, suffix := sample[i%len(sample)], strconv.Itoa(i/len(sample))
		m.Time, m.Alias, m.Parts = monday.Add(time.Duration(i)*10*time.Second), "", slices.Clone(m.Parts)
		for j := range m.Parts {
			p := &m.Parts[j]
			if p.Opaque, p.Data = "", ""; p.Text != "" {
				p.Text = renamed(p.Text, suffix) + " n" + strconv.Itoa(i)
			}
		}
		ms[i] = m
	}
	return number(ms)
}

func renamed(s, suffix string) string {
	if suffix == "0" {
		return s
	}
	var b strings.Builder
	done := 0
	for start, end := terms.Next(s, 0); start < end; start, end = terms.Next(s, end) {
		if end-start >= 8 && crc32.ChecksumIEEE([]byte(s[start:end]))%3 == 0 {
			b.WriteString(s[done:end] + suffix)
			done = end
		}
	}
	return b.String() + s[done:]
}

func number(ms []transcript.Message) []transcript.Message {
	for i := range ms {
		ms[i].ID, ms[i].Parent = transcript.ID(i+1), transcript.ID(i)
	}
	return ms
}

// prompts returns the first ten words of substance of each longer request.
func prompts(ms []transcript.Message) (queries []string) {
	for _, m := range ms {
		words := slices.DeleteFunc(slices.Collect(terms.Words(m.Text())), func(w string) bool { return terms.Stop(strings.ToLower(w)) })
		if query := strings.Join(words[:min(len(words), 10)], " "); m.Human() && len(words) >= 6 && len(query) < 200 {
			queries = append(queries, query)
		}
	}
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	return queries[:min(len(queries), 100)]
}

func imported(b testing.TB, engine *recap.Engine, id string, ms []transcript.Message) recap.Key {
	return must(engine.Import(b.Context(), &transcript.File{ID: id, Dir: "/shop", Messages: ms, Head: transcript.ID(len(ms))}))
}

// BenchmarkSearch times a top-ten search with snippets. One operation is one of
// a hundred queries, so give -benchtime a multiple of 100x to compare like with like.
func BenchmarkSearch(b *testing.B) {
	source := sample(b)
	queries, sizes := prompts(source), []int{10_000, 100_000}
	if os.Getenv("RECAP_SOAK") != "" {
		sizes = append(sizes, 1_000_000)
	}
	each := func(b *testing.B, search func(string) int) {
		b.ReportAllocs()
		for _, query := range queries[:min(len(queries), 5)] {
			search(query)
		}
		for i := 0; b.Loop(); i++ {
			if query := queries[i%len(queries)]; search(query) == 0 {
				b.Fatalf("no hit for %q", query)
			}
		}
	}
	for _, n := range sizes {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ms := grown(source, n)
			b.Run("recap", func(b *testing.B) {
				engine := open(b, nil)
				key := imported(b, engine, "long", ms)
				each(b, func(query string) int {
					return len(must(engine.Search(b.Context(), key, recall.Query{Text: query})).Hits)
				})
			})
			b.Run("recap-in-sessions-of-1000", func(b *testing.B) {
				engine := open(b, nil)
				for i := 0; i < n; i += 1000 {
					imported(b, engine, fmt.Sprint(i), number(slices.Clone(ms[i:i+1000])))
				}
				each(b, func(query string) int {
					return len(must(engine.Search(b.Context(), recap.Key{}, recall.Query{Text: query, Scope: recall.ScopeAll})).Hits)
				})
			})
			b.Run("fts5", func(b *testing.B) {
				baseline := newFTS(b, ms, asWritten)
				each(b, func(query string) int { return len(baseline.search(query)) })
			})
		})
	}
}

// BenchmarkGrep compares a scan of the stored archive with Go's regexp on the
// same text, which the baseline is handed rendered and in memory.
func BenchmarkGrep(b *testing.B) {
	source := sample(b)
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ms, engine := grown(source, n), open(b, &recap.Options{Recall: recap.RecallOptions{Lite: true}})
			key := imported(b, engine, "long", ms)
			var texts []string
			var size int64
			for _, m := range ms {
				texts = append(texts, transcript.Render(m))
				size += int64(len(texts[len(texts)-1]))
			}
			for _, expr := range []string{`cannot find module`, `\w+Selector\(\d`, `segfault|deadlock|out of memory`} {
				b.Run(expr+"/recap", func(b *testing.B) {
					b.ReportAllocs()
					b.SetBytes(size)
					for b.Loop() {
						if must(engine.Grep(b.Context(), key, recall.Pattern{Expr: expr, Limit: recall.MaxLimit})).Next != 0 {
							b.Fatal("the scan stopped early")
						}
					}
				})
				b.Run(expr+"/regexp", func(b *testing.B) {
					re := regexp.MustCompile("(?i)" + expr)
					b.SetBytes(size)
					for b.Loop() {
						for _, text := range texts {
							re.MatchString(text)
						}
					}
				})
			}
		})
	}
}

// BenchmarkIndex times redacting and inverting messages, beside FTS5 storing them.
func BenchmarkIndex(b *testing.B) {
	source := sample(b)
	for _, n := range []int{1000, 10_000} {
		ms := grown(source[max(0, len(source)-n):], n)
		b.Run(fmt.Sprint(n, "/recap"), func(b *testing.B) {
			b.ReportAllocs()
			f := newFixture(b, recall.Options{}, ms...)
			for b.Loop() {
				check(b, f.store.Update(b.Context(), f.Reset))
				f.catchUp()
			}
		})
		b.Run(fmt.Sprint(n, "/fts5"), func(b *testing.B) {
			for b.Loop() {
				newFTS(b, ms, asWritten)
			}
		})
	}
}

// BenchmarkHints times the hint for a prompt once all messages have left the view.
func BenchmarkHints(b *testing.B) {
	source := sample(b)
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			ms := grown(source[max(0, len(source)-n):], n)
			f, queries := newFixture(b, recall.Options{}, ms...), prompts(ms)
			f.catchUp()
			for i := 0; b.Loop(); i++ {
				f.hint(recall.Prompt{Text: queries[i%len(queries)]})
			}
		})
	}
}
