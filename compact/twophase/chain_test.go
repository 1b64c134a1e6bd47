package twophase_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/transcript"
)

const key = "local-key-0001"

// A server is a chat server on loopback that plays its steps in order, and
// repeats the last.
type server struct {
	url    string
	mu     sync.Mutex
	bodies []string
}

func serve(t *testing.T, steps ...http.HandlerFunc) *server {
	s := new(server)
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key {
			t.Errorf("request to %s with headers %v", r.URL, r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		step := steps[min(len(s.bodies), len(steps)-1)]
		s.bodies = append(s.bodies, string(body))
		s.mu.Unlock()
		step(w, r)
	}))
	t.Cleanup(srv.Close)
	s.url = srv.URL + "/v1/"
	return s
}

func (s *server) model(name string) twophase.Model {
	return twophase.Model{Name: name, Ask: twophase.Chat{URL: s.url, Model: name, Key: key}.Ask}
}

func (s *server) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func finish(content, reason string) http.HandlerFunc {
	quoted, _ := json.Marshal(content)
	return status(200, fmt.Sprintf(`{"choices":[{"message":{"content":%s},"finish_reason":%q}],
		"usage":{"prompt_tokens":100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":40}}}`, quoted, reason))
}

func say(content string) http.HandlerFunc { return finish(content, "stop") }

func status(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// talk needs phase one alone.
func talk() []transcript.Message { return refunds()[:1] }

func TestChainRetriesOnlyPassingErrors(t *testing.T) {
	for _, tc := range []struct {
		name     string
		step     http.HandlerFunc
		attempts int
		fault    string
		timeout  time.Duration
	}{
		{name: "rate limit", step: status(429, `{"error":{"message":"Rate limit reached: too many tokens per min"}}`), attempts: 2, fault: "status 429"},
		{name: "request timeout", step: status(408, ""), attempts: 2, fault: "status 408"},
		{name: "overload", step: status(529, "overloaded"), attempts: 2, fault: "overloaded"},
		{name: "overload with status 200", step: status(200, `{"error":{"message":"upstream overloaded"}}`), attempts: 2, fault: "overloaded"},
		{name: "broken connection", step: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, attempts: 2, fault: "EOF"},
		{name: "silence", step: hang, attempts: 2, fault: "no answer in", timeout: time.Second},

		{name: "quota", step: status(429, `{"error":{"code":"insufficient_quota"}}`), attempts: 1, fault: "quota"},
		{name: "billing", step: status(503, "check your billing details"), attempts: 1, fault: "billing"},
		{name: "bad key", step: status(401, "Incorrect key "+key+" for this connection"), attempts: 1, fault: "Incorrect key [REDACTED]"},
		{name: "a web page", step: status(200, "<html>"+strings.Repeat("welcome ", 900)), attempts: 1, fault: "no chat completion"},
		{name: "endless", step: status(200, strings.Repeat(" ", 5<<20)), attempts: 1, fault: "over the limit"},
		{name: "redirect", step: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}, attempts: 1, fault: "status 307"},
		{name: "blank", step: say(" \n"), attempts: 1, fault: "blank"},
		{name: "cut off", step: finish(goodNotes, "length"), attempts: 1, fault: "cut off"},
		{name: "filtered", step: finish(goodNotes, "content_filter"), attempts: 1, fault: "cut off"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			first, second := serve(t, tc.step), &script{notes: goodNotes}
			c := twophase.Compactor{Models: []twophase.Model{first.model("first"), {Ask: second.ask}}, RetryDelay: time.Millisecond, Timeout: tc.timeout}
			r := run(t, c, request(talk()...))
			if got := len(first.requests()); got != tc.attempts || len(notes(r)) != 1 || r.Path != "twophase" {
				t.Errorf("%d attempts, want %d; path %q, story:\n%s", got, tc.attempts, r.Path, r.Text)
			}
			if len(r.Faults) != 1 || !strings.HasPrefix(r.Faults[0], "intent, first: ") || !strings.Contains(r.Faults[0], tc.fault) || len(r.Faults[0]) > 170 {
				t.Errorf("faults %q, want one short one with %q", r.Faults, tc.fault)
			}
		})
	}
}

func TestRetrySucceedsAndEveryAnswerIsBilled(t *testing.T) {
	poor := serve(t, finish("goal #1: Add", "length"), say("no idea"))
	good := serve(t, status(503, ""), say(goodNotes), say(`[{"call":1,"keep":false}]`))
	r := run(t, twophase.Compactor{Models: []twophase.Model{poor.model("poor"), good.model("good")}, RetryDelay: time.Millisecond}, request(refunds()...))
	if want := (transcript.Usage{Input: 4 * 60, CacheRead: 4 * 40, Output: 4 * 7}); r.Usage != want || len(r.Faults) != 3 || kept(r) != "#5 #7" {
		t.Errorf("usage %+v, want %+v; faults %q; kept %q", r.Usage, want, r.Faults, kept(r))
	}
}

func TestUnreportedCostIsEstimated(t *testing.T) {
	if r := run(t, (&script{notes: goodNotes}).compactor(), request(talk()...)); r.Usage.Input < 200 || r.Usage.Output < 20 {
		t.Errorf("usage %+v", r.Usage)
	}
}

func TestChainEndsInDistill(t *testing.T) {
	req := request(refunds()...)
	want, _ := distill.Compactor{}.Compact(t.Context(), req)
	r := run(t, twophase.Compactor{Models: []twophase.Model{
		serve(t, say("")).model("blank"),
		serve(t, status(402, "no balance")).model("unpaid"),
		{Name: "unset"},
		{Ask: twophase.Chat{}.Ask},
		{Ask: parrot, Window: 512},
		{Ask: func(context.Context, transcript.Prompt) (transcript.Message, error) { panic("bug") }},
	}}, req)
	if r.Text != strings.TrimSpace(want.Text) || r.Path != "twophase, distill" || len(r.Faults) != 6 || r.Usage.Output != 7 {
		t.Errorf("result %+v", r)
	}
}

func TestAFailedModelIsNotAskedAgain(t *testing.T) {
	for name, tc := range map[string]struct {
		step http.HandlerFunc
		want int
	}{"down": {status(500, ""), 2}, "unpaid": {status(429, "quota"), 1}, "useless": {say("Happy to help!"), 3}} {
		t.Run(name, func(t *testing.T) {
			bad := serve(t, tc.step)
			c := (&script{notes: goodNotes}).compactor()
			c.Models, c.Concurrency, c.RetryDelay = append([]twophase.Model{bad.model("bad")}, c.Models...), 1, time.Millisecond
			if r := run(t, c, request(append(talk(), work(200)...)...)); len(bad.requests()) != tc.want || kept(r) != "" {
				t.Errorf("it was asked %d of 11 questions, want %d; kept %q", len(bad.requests()), tc.want, kept(r))
			}
		})
	}
}

func TestCancellationEndsTheChain(t *testing.T) {
	for _, when := range []string{"intent", "verdict", "retry delay"} {
		t.Run(when, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			interrupt := func(w http.ResponseWriter, r *http.Request) { cancel(); hang(w, r) }
			steps := map[string][]http.HandlerFunc{
				"intent":  {interrupt},
				"verdict": {say(goodNotes), interrupt},
				"retry delay": {func(w http.ResponseWriter, _ *http.Request) {
					w.WriteHeader(http.StatusServiceUnavailable)
					time.AfterFunc(50*time.Millisecond, cancel)
				}},
			}[when]
			spare := new(script)
			c := twophase.Compactor{Models: []twophase.Model{serve(t, steps...).model("m"), {Ask: spare.ask}}, RetryDelay: time.Hour}
			r, err := c.Compact(ctx, request(refunds()...))
			if !errors.Is(err, context.Canceled) || r.Text != "" || len(spare.prompts) != 0 || r.Usage.Output != 7*(len(steps)-1) {
				t.Errorf("error %v, result %+v, %d questions to the next model", err, r, len(spare.prompts))
			}
		})
	}
}

func TestChatRequest(t *testing.T) {
	var team string
	srv := serve(t, status(400, `{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`),
		func(w http.ResponseWriter, r *http.Request) { team = r.Header.Get("X-Team"); say("hello")(w, r) })
	chat := twophase.Chat{URL: srv.url, Model: "m", Key: key, Header: http.Header{"X-Team": {"shop"}}}
	reply, err := chat.Ask(t.Context(), transcript.Prompt{System: "s", User: "u", MaxTokens: 9})

	const rest = `":9,"messages":[{"content":"s","role":"system"},{"content":"u","role":"user"}],"model":"m"}`
	want := []string{`{"max_tokens` + rest, `{"max_completion_tokens` + rest}
	if err != nil || reply.Text() != "hello" || team != "shop" || len(chat.Header) != 1 || !slices.Equal(srv.requests(), want) {
		t.Errorf("error %v, reply %+v, team %q, requests %q", err, reply, team, srv.requests())
	}
}
