package dashboard_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/dashboard"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

const (
	markup = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`
	secret = "ghp_a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3"
)

var hostileKey = recap.Key{Project: "/home/dev/<u>shop", ID: "<i>refunds"}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a dashboard on a session of some rounds that has markup wherever text can be.
func serve(t testing.TB, s store.Store, rounds int) (*dashboard.Server, *recap.Session) {
	engine, err := recap.Open(t.Context(), t.TempDir(), &recap.Options{Store: s})
	check(t, err)
	t.Cleanup(func() { engine.Close() })
	session, err := engine.Session(t.Context(), hostileKey)
	check(t, err)
	check(t, session.Append(t.Context(), transcript.User("Render the banner "+markup+" with the token "+secret)))
	for n := range rounds {
		id := fmt.Sprint("call", n)
		reply := transcript.Assistant(markup, transcript.Call(id, "bash", `{"command":"cat banner.html"}`))
		reply.Model = "<s>model"
		check(t, session.Append(t.Context(), reply, transcript.Result(id, markup+strings.Repeat(fmt.Sprintln("line of page", n), 150), transcript.OutcomeOK)))
		_, err = session.View(t.Context(), recap.Limits{Window: 16_000})
		check(t, err)
	}
	_, err = engine.SaveMemory(t.Context(), hostileKey.Project, "", "The banner is "+markup)
	check(t, err)
	server, err := dashboard.Start(t.Context(), engine, 0)
	check(t, err)
	t.Cleanup(func() { server.Close() })
	return server, session
}

func fetch(t testing.TB, method, address, host string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	check(t, err)
	req.Host = host
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(req)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(body)
}

var sessionQuery = url.Values{"project": {hostileKey.Project}, "session": {hostileKey.ID}}.Encode()

var pages = []string{"api/overview", "api/session?" + sessionQuery, "api/originals?through=3&" + sessionQuery, "api/search?q=banner"}

func TestOnlyReadsWithTheTokenAndALocalHostAreAnswered(t *testing.T) {
	server, _ := serve(t, nil, 2)
	address, _ := url.Parse(server.URL)
	if address.Hostname() != "127.0.0.1" {
		t.Errorf("it listens on %s", address.Host)
	}
	origin := "http://" + address.Host + "/"
	for _, page := range append(pages, "", "main.js") {
		for _, c := range []struct {
			method, address, host string
			want                  int
		}{
			{"GET", server.URL, "", http.StatusOK},
			{"GET", server.URL, "localhost:8080", http.StatusOK},
			{"GET", origin, "", http.StatusUnauthorized},
			{"GET", origin + strings.Repeat("A", 26) + "/", "", http.StatusUnauthorized},
			{"GET", server.URL, "shop.example:" + address.Port(), http.StatusForbidden},
			{"GET", server.URL, "localhost.shop.example", http.StatusForbidden},
			{"POST", server.URL, "", http.StatusMethodNotAllowed},
		} {
			if status, body := fetch(t, c.method, c.address+page, c.host); status != c.want || strings.Contains(body, secret) {
				t.Errorf("%+v on %q: status %d with %.200s", c, page, status, body)
			}
		}
	}
	for _, page := range []string{"api/session?session=nobody", "api/originals?through=-4&" + sessionQuery} {
		if status, _ := fetch(t, "GET", server.URL+page, ""); status != http.StatusNotFound {
			t.Errorf("%s: status %d", page, status)
		}
	}
}

func TestEventsFollowTheStore(t *testing.T) {
	server, session := serve(t, nil, 4)
	if _, body := fetch(t, "GET", server.URL+"api/overview", ""); strings.Contains(body, "manual: distill") {
		t.Fatalf("before any compaction: %s", body)
	}
	_, err := session.Compact(t.Context(), recap.CompactOptions{})
	check(t, err)
	if _, body := fetch(t, "GET", server.URL+"api/overview", ""); !strings.Contains(body, "manual: distill") {
		t.Errorf("after a compaction: %s", body)
	}
}

// A countingStore counts the rows that are read.
type countingStore struct {
	store.Store
	rows atomic.Int64
}

type countingTx struct {
	store.Tx
	rows *atomic.Int64
}

func (s *countingStore) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.View(ctx, func(tx store.Tx) error { return fn(countingTx{tx, &s.rows}) })
}

func (tx countingTx) Get(bucket string, key []byte) ([]byte, error) {
	tx.rows.Add(1)
	return tx.Tx.Get(bucket, key)
}

func (tx countingTx) Scan(bucket string, from, to []byte, yield func(key, value []byte) bool) error {
	return tx.Tx.Scan(bucket, from, to, func(key, value []byte) bool { tx.rows.Add(1); return yield(key, value) })
}

func TestPagesDoNotScanTheArchive(t *testing.T) {
	counted := &countingStore{Store: memstore.New()}
	server, session := serve(t, counted, 30)
	rows := func() (perPage []int64) {
		for _, page := range pages {
			fetch(t, "GET", server.URL+page, "") // lets the index and the memories catch up
			counted.rows.Store(0)
			fetch(t, "GET", server.URL+page, "")
			perPage = append(perPage, counted.rows.Load())
		}
		return perPage
	}
	before := rows()
	for n := range 5000 {
		check(t, session.Append(t.Context(), transcript.Assistant(fmt.Sprint("Reply ", n))))
	}
	for i, after := range rows() {
		if after > 2*before[i]+20 {
			t.Errorf("%s read %d rows, and %d after 5,000 more messages", pages[i], before[i], after)
		}
	}
}

func BenchmarkPages(b *testing.B) {
	for _, rounds := range []int{500, 5000} {
		server, _ := serve(b, nil, rounds)
		for _, page := range pages {
			name, _, _ := strings.Cut(strings.TrimPrefix(page, "api/"), "?")
			b.Run(fmt.Sprint(2*rounds, "/", name), func(b *testing.B) {
				for b.Loop() {
					fetch(b, "GET", server.URL+page, "")
				}
			})
		}
	}
}
