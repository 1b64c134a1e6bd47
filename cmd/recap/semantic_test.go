package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/recap/recap/embed"
)

const chores = `[{"role":"user","content":"Please sell my car before the winter."},{"role":"assistant","content":"I will."},
{"role":"user","content":"Sell my car before the winter."},{"role":"assistant","content":"It is listed."}]`

func TestEmbeddingServerIsUsedAndSurvived(t *testing.T) {
	var gone atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if gone.Load() {
			http.NotFound(w, r)
			return
		}
		var req struct{ Inputs []string }
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			t.Error(err)
		}
		for i, text := range req.Inputs {
			req.Inputs[i] = strings.ReplaceAll(text, "automobile", "sell car")
		}
		vectors, _ := embed.Trigram{}.Embed(r.Context(), req.Inputs)
		_ = json.NewEncoder(w).Encode(vectors)
	}))
	defer server.Close()

	s := newShell(t)
	serverless := newShell(t)
	serverless.run("import", sample)
	serverless.fail(1, "RECAP_EMBEDDING_URL", "embed")
	s.env["RECAP_EMBEDDING_URL"] = server.URL + "/embed"
	s.run("import", s.write(chores))
	s.want(s.run("search", "--all", "automobile"), "Sell my car")
	s.want(s.run("embed", "--json"), `"dimension":512,"messages":4`)
	s.run("check")

	gone.Store(true)
	status, stdout, stderr := s.try("search", "--all", "winter")
	if s.want(stdout+stderr, "Sell my car", "keywords only"); status != 0 {
		t.Errorf("status %d", status)
	}
	status, _, stderr = s.try("import", s.write(strings.ReplaceAll(chores, "car", "boat")))
	if s.want(stderr, "404", "recap embed"); status != 0 {
		t.Errorf("status %d", status)
	}
	s.want(s.run("embed", "--status"), "http/", "512")
}

func TestDedupRelatedAndTopics(t *testing.T) {
	s := newShell(t)
	id := strings.TrimSpace(s.run("import", s.write(chores)))
	s.want(s.run("dedup", "--list", "--sweep", id), "1 of 4 messages (25.0%)", "#1       #3     L1")
	s.fail(1, "#2 was not folded", "dedup", "--wrong", "2", id)
	s.want(s.run("dedup", "--list", "--wrong", "1", id), "0 of 4", "reported as no repeat", "100.0%")
	s.want(s.run("dedup", "--reset", "--json", id), `"folds":1,"false_positives":0`)

	other := strings.TrimSpace(s.run("import", s.write(`[{"role":"user","content":"Hello"}]`)))
	s.want(s.run("related", other, "sell my car before winter"), id, "> #")
	s.want(s.run("topics"), "checkpoints of", "car before the winter")
}
