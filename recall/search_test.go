package recall_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

func TestSearchFindsWordsHoweverTheyAreWritten(t *testing.T) {
	for _, c := range []struct {
		text    string
		queries []string
	}{
		{"the migrations were running", []string{"migration", "RUNS", "ran", "ｍｉｇｒａｔｉｏｎ"}},
		{"call parseHTTPHeader first", []string{"parseHTTPHeader", "parse_http_header", "http header", "parsehttpheader"}},
		{"set MAX_RETRY_COUNT", []string{"maxRetryCount", "retry"}},
		{"see internal/refund/service.go:42", []string{"internal/refund/service.go", "service.go", "refund"}},
		{"bumped to v1.24.3 on 10.0.4.17", []string{"1.24.3", "v1.24.3", "10.0.4.17", "17"}},
		{"我们把连接池的maxIdleConns改成了八个", []string{"连接", "连接池", "maxIdleConns", "idle", "池"}},
		{"データベースの接続をやり直す", []string{"接続", "ﾃﾞｰﾀﾍﾞｰｽ", "やり直す", "直"}},
		{"데이터베이스를 다시 시작했습니다", []string{"데이터베이스", "시작", "작"}},
		{"Die Straße wurde geöffnet", []string{"STRASSE", "geo\u0308ffnet"}},
		{"Ошибка соединения с базой", []string{"ошибка", "БАЗОЙ"}},
		{"डेटाबेस कनेक्शन विफल", []string{"कनेक्शन"}},
	} {
		f := newFixture(t, recall.Options{}, users("something unrelated", c.text, "别的事情")...)
		for _, query := range c.queries {
			wantIDs(t, query, f.find(query), 2)
		}
	}
}

func TestRanking(t *testing.T) {
	log := strings.Repeat("retry 3: timeout while dialing the ledger\n", 400)
	for name, c := range map[string]struct {
		query string
		ms    []transcript.Message
		want  int
	}{
		"an identifier above its words apart": {"split amount", users("use splitAmount here", "split the amount"), 1},
		"an address above its numbers apart":  {"10.0.0.7", users("host 10.0.0.7", "host 7.0.0.10"), 1},
		"the later of equals":                 {"timeout", users("timeout alpha", "gap", "gap", "gap", "timeout omega"), 5},
		"a person's words above a long log": {"ledger timeout", []transcript.Message{
			transcript.User("the ledger timeout must stay at five seconds"),
			transcript.Assistant("", transcript.Call("1", "bash", `{"command":"make"}`)),
			transcript.Result("1", log, transcript.OutcomeOK),
		}, 1},
		"the answer that follows a question": {"staging port", []transcript.Message{
			transcript.Assistant("Which box is staging?"), transcript.User("port 8443"),
			transcript.Assistant("fine"), transcript.User("good"), transcript.Assistant("done"), transcript.User("port 9000"),
		}, 2},
		"the stretch of work on the subject": {"invoice rounding cent", slices.Concat(
			users("cent rounding", "a1", "a2", "a3", "invoice"),
			[]transcript.Message{at(monday.Add(5*time.Hour), transcript.User("rounding cent"))},
		), 1},
	} {
		t.Run(name, func(t *testing.T) {
			wantIDs(t, c.query, newFixture(t, recall.Options{}, c.ms...).find(c.query)[:1], c.want)
		})
	}
}

func TestWhatIsStillInViewRanksLower(t *testing.T) {
	f := newFixture(t, recall.Options{}, transcript.Result("1", "refund_timeout: 45s", ""), transcript.Assistant("Done."),
		transcript.Assistant("Next."), transcript.User("the refund timeout"), transcript.User("refundTimeout"))
	wantIDs(t, "otherwise", f.find("refund timeout")[:1], 5)
	wantIDs(t, "after a summary", ids(f.search(recall.Query{Text: "refund timeout", Summarised: 3}).Hits)[:1], 1)
}

func TestDatesInTheQueryFavourTheirMessages(t *testing.T) {
	deploy := func(year int, month time.Month, day int) transcript.Message {
		return at(time.Date(year, month, day, 12, 0, 0, 0, time.UTC), transcript.User("deploy 部署 finished"))
	}
	f := newFixture(t, recall.Options{},
		deploy(2025, 5, 8), deploy(2025, 11, 20), deploy(2026, 2, 3), deploy(2026, 3, 10), deploy(2026, 3, 15), deploy(2026, 3, 16))
	for query, want := range map[string]int{
		"deploy":                   6,
		"may deploy":               6,
		"deploy on 2025-05-08":     1,
		"deploy on 8 May, 2025":    1,
		"deploy on May 8th":        1,
		"deploy in May":            1,
		"deploy in 2025":           2,
		"deploy of November 2025":  2,
		"2025年11月20日的部署":           2,
		"deploy last month":        3,
		"deploy on Tuesday":        4,
		"deploy 6 days ago":        4,
		"昨天的部署":                    5,
		"what did I say yesterday": 5,
	} {
		wantIDs(t, query, f.find(query)[:1], want)
	}
}

func TestConceptsAndExclusions(t *testing.T) {
	f := newFixture(t, recall.Options{}, users(
		"retry limit is five", "backoff has a cap", "retry forever in staging", "a rate limit", "rate of change",
		"backoff"+strings.Repeat(" filler", 2000)+" limit")...)
	groups := [][]string{{"retry", "backoff"}, {"limit", "cap"}}
	for name, c := range map[string]struct {
		q    recall.Query
		want []int
	}{
		"any":                    {recall.Query{Concepts: groups}, []int{1, 2, 3, 4, 6}},
		"all, however far apart": {recall.Query{Concepts: groups, All: true}, []int{1, 2, 6}},
		"a wording's words":      {recall.Query{Concepts: [][]string{{"limit rate"}}}, []int{4}},
		"all of a text":          {recall.Query{Text: "the retry limit", All: true}, []int{1}},
		"exclusions":             {recall.Query{Concepts: groups, Exclude: []string{"staging", "filler", "rate change"}}, []int{1, 2, 4}},
	} {
		wantIDs(t, name, sorted(ids(f.search(c.q).Hits)), c.want...)
	}
	results := f.search(recall.Query{Concepts: [][]string{{"staging"}, {"the"}}, All: true})
	if len(results.Hits) != 1 || len(results.Notes) != 1 || !strings.Contains(results.Notes[0], `"the"`) {
		t.Errorf("an unsearchable concept: got %+v", results)
	}
}

func TestPagesNeitherOverlapNorLeaveGaps(t *testing.T) {
	var texts []string
	for i := range 333 {
		texts = append(texts, fmt.Sprintf("refund %d%s", i, strings.Repeat(" pad", i%17)))
	}
	f := newFixture(t, recall.Options{}, users(texts...)...)
	var paged []int
	for q := (recall.Query{Text: "refund", Limit: 37}); ; {
		page := f.search(q)
		if paged, q.Offset = append(paged, ids(page.Hits)...), page.Next; page.Next == 0 {
			break
		}
	}
	wantIDs(t, "pages", paged, ids(f.search(recall.Query{Text: "refund", Limit: 1000}).Hits)...)
	if n := len(slices.Compact(sorted(paged))); n != len(texts) {
		t.Errorf("got %d distinct hits, want %d", n, len(texts))
	}
}

func TestSnippetShowsTheMatchWithinItsWidth(t *testing.T) {
	for _, c := range []struct{ filler, match, query string }{
		{"compiling module cache\n", "fatal: cannot lock ref", "lock ref"},
		{"这是无关的内容，", "连接池已经耗尽", "连接池"},
	} {
		padding := strings.Repeat(c.filler, 500)
		f := newFixture(t, recall.Options{SnippetWidth: 100}, transcript.Result("1", "lock\n"+padding+c.match+"\n"+padding, ""))
		snippet := f.search(recall.Query{Text: c.query}).Hits[0].Snippet
		if n := utf8.RuneCountInString(snippet); !strings.Contains(snippet, c.match) || n > 102 || n < 40 || strings.Contains(snippet, "\n") {
			t.Errorf("snippet for %q: %q", c.query, snippet)
		}
	}
}

func TestBadQueriesAreRefused(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("hello")...)
	var many []string
	for i := range 600 {
		many = append(many, fmt.Sprint(1000+i))
	}
	for cause, q := range map[string]recall.Query{
		"empty":          {Text: " "},
		"bytes":          {Text: strings.Repeat("x ", recall.MaxQueryBytes)},
		"distinct terms": {Text: strings.Join(many, " ")},
		"limit":          {Text: "x", Limit: -1},
		"offset":         {Text: "x", Offset: recall.MaxOffset + 1},
		"scope":          {Text: "x", Scope: "world"},
	} {
		if _, err := f.Search(t.Context(), f.key, q); !errors.Is(err, recall.ErrQuery) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a refusal that says %q", err, cause)
		}
	}
}

func TestRefinementReordersAndFolds(t *testing.T) {
	finished := false
	refinement := recall.Refinement{
		Rerank: func(_ store.Tx, sessions []store.Session, ranked []recall.Candidate) ([]recall.Candidate, []string, error) {
			num := sessions[0].Num
			added := []recall.Candidate{{Session: num, ID: 99}, {Session: num, ID: 6}, {Session: num, ID: 4}, {Session: num, ID: 1}}
			return append(added, ranked...), []string{"reranked"}, nil
		},
		Repeats: func(_ store.Tx, kept []recall.Hit, next recall.Hit) (int, error) {
			return slices.IndexFunc(kept, func(h recall.Hit) bool { return h.Text == next.Text }), nil
		},
	}
	f := newFixture(t, recall.Options{Refine: func(context.Context, recall.Query, bool) (recall.Refinement, func()) {
		return refinement, func() { finished = true }
	}}, users("timeout 30", "timeout 60", "timeout 30", "wait half a minute", "bye", "abandoned")...)
	f.rewind(5)

	results := f.search(recall.Query{Text: "timeout"})
	wantIDs(t, "the added, the latest twin, the rest", ids(results.Hits), 4, 3, 2)
	if twin := results.Hits[1]; twin.SourceID != "m3" || !slices.Equal(twin.Repeats, []recall.Ref{{Session: "refunds", ID: 1}}) {
		t.Errorf("folded hit: %+v", twin)
	}
	if !finished || !slices.Equal(results.Notes, []string{"reranked"}) {
		t.Errorf("finished %v, notes %q", finished, results.Notes)
	}
}

func TestTheLogHasContentOnlyWhenTracing(t *testing.T) {
	for _, trace := range []bool{false, true} {
		var log bytes.Buffer
		logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		newFixture(t, recall.Options{Logger: logger, Trace: trace}, users("zebra crossing")...).find("zebra " + secret)
		if s := log.String(); !strings.Contains(s, "took=") || strings.Contains(s, "zebra") != trace || strings.Contains(s, secret) {
			t.Errorf("trace %v: logged %q", trace, s)
		}
	}
}

func TestHugeMessagesAreSearchedToTheirEnd(t *testing.T) {
	for _, filler := range []string{"x", " ", "数", "a/", "aB", "\xff"} {
		f := newFixture(t, recall.Options{}, transcript.Result("1", strings.Repeat(filler, 200_000)+" zebra", ""))
		for _, results := range []recall.Results{f.search(recall.Query{Text: "zebra"}), f.grep(recall.Pattern{Expr: "zebra"})} {
			if len(results.Hits) != 1 || !strings.HasSuffix(results.Hits[0].Snippet, "zebra") || len(results.Hits[0].Snippet) > 1000 {
				t.Errorf("after %q: %.300v", filler, results.Hits)
			}
		}
	}
}
