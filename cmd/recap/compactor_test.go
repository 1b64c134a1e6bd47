package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestCompactorFlags(t *testing.T) {
	var asked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Store(true); r.Header.Get("Authorization") != "Bearer k" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"choices":[{"message":{"content":"goal #1: Add partial refunds to the orders API"}}],"usage":{"prompt_tokens":50,"completion_tokens":9}}`)
	}))
	defer server.Close()
	served := []string{"--models", "m", "--chat-url", server.URL}

	for name, tc := range map[string]struct {
		args           []string
		env            map[string]string
		status         int
		stdout, stderr string
		asks           bool
	}{
		"no model by default": {args: []string{"compact"}, env: map[string]string{"RECAP_CHAT_URL": server.URL}, stdout: "## Requests"},
		"twophase": {
			args: append([]string{"compact", "--compactor", "twophase"}, served...), env: map[string]string{"RECAP_CHAT_KEY": "k"},
			stdout: "- #1 (user) goal: Add partial refunds", stderr: "ran twophase; models read 100 tokens and wrote 18", asks: true,
		},
		"a refused key": {args: append([]string{"compact"}, served...), stdout: "## Requests", stderr: "ran twophase, distill", asks: true},
		"the flag beats the environment": {
			args: []string{"compact", "--compactor", "distill"}, stdout: "## Requests",
			env: map[string]string{"RECAP_COMPACTOR": "twophase", "RECAP_MODELS": "m", "RECAP_CHAT_URL": server.URL},
		},
		"self":                 {args: []string{"compact", "--compactor", "self"}, stdout: "## Requests"},
		"replay with twophase": {args: append([]string{"replay", "--window", "4000"}, served...), stdout: "Compactions", asks: true},
		"no server":            {args: []string{"replay", "--compactor", "twophase"}, status: 2, stderr: "needs a chat server"},
		"an unknown name":      {args: []string{"compact", "--compactor", "best"}, status: 2, stderr: "distill twophase self"},
	} {
		t.Run(name, func(t *testing.T) {
			asked.Store(false)
			var stdout, stderr strings.Builder
			args := slices.Concat(tc.args, []string{"../../examples/sessions/refunds.jsonl"})
			status := run(t.Context(), args, process{stdout: &stdout, stderr: &stderr, getenv: func(name string) string { return tc.env[name] }})
			if status != tc.status || asked.Load() != tc.asks || !strings.Contains(stdout.String(), tc.stdout) || !strings.Contains(stderr.String(), tc.stderr) {
				t.Errorf("status %d, asked the server: %t\n%s\n%s", status, asked.Load(), &stdout, &stderr)
			}
		})
	}
}
