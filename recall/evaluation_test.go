package recall_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// An item is a query with the messages that answer it.
type item struct {
	kind, query string
	answers     []transcript.ID
}

const itemsPerKind = 30 // from each session

// TestKnownItemsRankAboveFTS5 looks for things known to be in real sessions. Run
// it with -v for the mean reciprocal rank and the share found in the top ten.
func TestKnownItemsRankAboveFTS5(t *testing.T) {
	type tally struct{ reciprocal, found [3]float64 }
	tallies, counts := map[string]*tally{}, map[string]float64{}
	for _, path := range realsessions.Paths(t) {
		file := must(sessionfile.Open(path))
		engine := open(t, nil)
		key := must(engine.Import(t.Context(), file))
		ours := func(query string) []transcript.ID {
			return withRepeats(must(engine.Search(t.Context(), key, recall.Query{Text: query})).Hits)
		}
		ms := file.Active()
		plain, helped := newFTS(t, ms, asWritten), newFTS(t, ms, inParts)
		for _, it := range knownItems(path, ms) {
			tallies[it.kind] = cmp.Or(tallies[it.kind], &tally{})
			counts[it.kind]++
			for i, search := range [...]func(string) []transcript.ID{ours, plain.search, helped.search} {
				if rank := it.rank(search(it.query)); rank > 0 {
					tallies[it.kind].reciprocal[i] += 1 / float64(rank)
					tallies[it.kind].found[i]++
				}
			}
		}
	}
	t.Logf("%-12s %7s  %-11s %-11s %s", "MRR, found", "queries", "recap", "FTS5", "FTS5 with parts")
	for _, kind := range slices.Sorted(maps.Keys(tallies)) {
		tally, n := tallies[kind], counts[kind]
		line := fmt.Sprintf("%-12s %7.0f ", kind, n)
		for i := range tally.found {
			line += fmt.Sprintf(" %.3f %.3f", tally.reciprocal[i]/n, tally.found[i]/n)
		}
		t.Log(line)
		// Words drawn at random from a reply are what plain BM25 is best at. There
		// the other signals must only do no harm.
		lead := (tally.reciprocal[0] - max(tally.reciprocal[1], tally.reciprocal[2])) / n
		if lead < -0.01 || lead < 0.05 && kind != "replies" {
			t.Errorf("on %s the lead over FTS5 is %.3f", kind, lead)
		}
	}
}

// withRepeats lists the first ten messages that hits name. A repeat takes a
// place, as it does in the baseline.
func withRepeats(hits []recall.Hit) (ids []transcript.ID) {
	for _, hit := range hits {
		ids = append(ids, hit.ID)
		for _, repeat := range hit.Repeats {
			ids = append(ids, repeat.ID)
		}
	}
	return ids[:min(len(ids), 10)]
}

func (it item) rank(ids []transcript.ID) int {
	return 1 + slices.IndexFunc(ids, func(id transcript.ID) bool { return slices.Contains(it.answers, id) })
}

func knownItems(path string, ms []transcript.Message) []item {
	ms = slices.DeleteFunc(slices.Clone(ms), func(m transcript.Message) bool { return m.Origin == transcript.OriginSummary })
	random := rand.New(rand.NewPCG(1, 2))
	var all []item
	for _, items := range [...][]item{identifiers(ms), errorMessages(ms), replies(ms, random)} {
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		all = append(all, items[:min(len(items), itemsPerKind)]...)
	}
	return append(all, paraphrases(filepath.Base(path), ms)...)
}

// rare makes an item of each query that at most three messages give.
func rare(kind string, ms []transcript.Message, queries func(transcript.Message) []string) (items []item) {
	answers := map[string][]transcript.ID{}
	for _, m := range ms {
		for _, query := range queries(m) {
			answers[query] = slices.Compact(append(answers[query], m.ID))
		}
	}
	for _, query := range slices.Sorted(maps.Keys(answers)) {
		if len(answers[query]) <= 3 {
			items = append(items, item{kind, query, answers[query]})
		}
	}
	return items
}

// identifiers are rare names in camel or snake case, typed as words.
func identifiers(ms []transcript.Message) []item {
	name := regexp.MustCompile(`\b([A-Za-z][a-z]+([A-Z][a-z]+){1,4}|[a-z]{2,}(_[a-z]{2,}){1,4}|[A-Z]{2,}(_[A-Z]{2,}){1,4})\b`)
	return rare("identifiers", ms, func(m transcript.Message) (queries []string) {
		for _, found := range name.FindAllString(transcript.Render(m), -1) {
			queries = append(queries, strings.ToLower(strings.ReplaceAll(inParts(found), "_", " ")))
		}
		return queries
	})
}

// errorMessages are lines of tool output that report a failure, as one would
// recall them: up to ten words, without paths and numbers.
func errorMessages(ms []transcript.Message) []item {
	failure := regexp.MustCompile(`(?i)\b(error( TS\d+|\[\w+\])?|fatal|panic|exception|failed|fail|warning):|\b(cannot|could not|unable to|not found|failed to)\b`)
	word := regexp.MustCompile(`^[A-Za-z_]+$`)
	return rare("errors", ms, func(m transcript.Message) (queries []string) {
		for line := range strings.Lines(transcript.Render(m)) {
			if m.Role != transcript.RoleTool || len(line) > 300 || !failure.MatchString(line) {
				continue
			}
			words := slices.DeleteFunc(slices.Collect(terms.Words(line)), func(w string) bool { return !word.MatchString(w) })
			if len(words) >= 5 {
				queries = append(queries, strings.Join(words[:min(len(words), 10)], " "))
			}
		}
		return queries
	})
}

// replies are four words from anywhere in a long reply and one from another
// reply, as memory is imperfect. They keep the ranking from favouring requests.
func replies(ms []transcript.Message, random *rand.Rand) (items []item) {
	word := regexp.MustCompile(`\b[a-z]{4,}\b`)
	stray := "change"
	for _, m := range ms {
		words := slices.DeleteFunc(word.FindAllString(m.Text(), -1), terms.Stop)
		if m.Role != transcript.RoleAssistant || len(words) < 20 {
			continue
		}
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		items = append(items, item{"replies", strings.Join(words[:4], " ") + " " + stray, []transcript.ID{m.ID}})
		stray = words[4]
	}
	return items
}

// paraphrases are requests in other words. Each names its request by a checksum.
func paraphrases(file string, ms []transcript.Message) (items []item) {
	requests := map[string][]transcript.ID{}
	for _, m := range ms {
		sum := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.TrimSpace(m.Text()))))
		requests[sum] = append(requests[sum], m.ID)
	}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/paraphrases.tsv")))) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); fields[0] == file && requests[fields[1]] != nil {
			items = append(items, item{"requests", fields[2], requests[fields[1]]})
		}
	}
	return items
}
