package embed_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/embed/embedtest"
)

func serve(t *testing.T, path string, options *embed.HTTPOptions, handler http.HandlerFunc) *embed.HTTP {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	e, err := embed.NewHTTP(server.URL+path, options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// threeServers answers as each of the real servers does, limits included.
func threeServers(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Model         string
		Input, Inputs []string
	}
	err := json.NewDecoder(r.Body).Decode(&req)
	texts := req.Input
	if r.URL.Path == "/embed" {
		texts = req.Inputs
	} else if req.Model != "mini" {
		err = errors.New("unknown model")
	}
	if err != nil || len(texts) == 0 || len(texts) > 32 || slices.Contains(texts, "") {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	vectors, _ := embed.Trigram{}.Embed(r.Context(), texts)
	var data []any
	for i, v := range slices.Backward(vectors) {
		for j := range v {
			v[j] *= 3
		}
		data = append(data, map[string]any{"index": i, "embedding": v})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"/v1/embeddings": map[string]any{"data": data},
		"/api/embed":     map[string]any{"embeddings": vectors},
		"/embed":         vectors,
	}[r.URL.Path])
}

func TestHTTPSpeaksEachShape(t *testing.T) {
	for name, path := range map[string]string{"OpenAI": "", "OpenAI base": "/v1/", "Ollama": "/api/embed", "TEI": "/embed"} {
		t.Run(name, func(t *testing.T) { embedtest.Run(t, serve(t, path, &embed.HTTPOptions{Model: "mini"}, threeServers)) })
	}
}

func TestHTTPSendsItsOptions(t *testing.T) {
	options := &embed.HTTPOptions{Model: "mini", Key: "sesame", Header: http.Header{"x-team": {"blue"}}, Dimension: 2}
	e := serve(t, "", options, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if string(body) != `{"model":"mini","input":["hi"],"dimensions":2}` || r.Header.Get("Authorization") != "Bearer sesame" || r.Header.Get("X-Team") != "blue" {
			t.Errorf("got %s with %v", body, r.Header)
		}
		_, _ = io.WriteString(w, `{"data":[{"embedding":[0,4]}]}`)
	})
	got, err := e.Embed(t.Context(), []string{"hi"})
	if err != nil || !slices.Equal(got[0], []float32{0, 1}) || e.Space() != "http/mini/2" {
		t.Errorf("got %v, %v in space %q", got, err, e.Space())
	}
}

func TestHTTPRefusesBadReplies(t *testing.T) {
	for name, reply := range map[string]string{
		"not JSON":       `<html>`,
		"too few":        `{"data":[{"embedding":[1,0]}]}`,
		"repeated index": `{"data":[{"index":0,"embedding":[1,0]},{"index":0,"embedding":[1,0]}]}`,
		"wild index":     `{"data":[{"index":0,"embedding":[1,0]},{"index":7,"embedding":[1,0]}]}`,
		"ragged":         `{"data":[{"embedding":[1,0]},{"embedding":[1]}]}`,
		"other width":    `{"data":[{"embedding":[1,0,0]},{"embedding":[1,0,0]}]}`,
		"overflowing":    `{"data":[{"embedding":[3e38,3e38]},{"embedding":[1,0]}]}`,
	} {
		e := serve(t, "", &embed.HTTPOptions{Dimension: 2}, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) })
		if _, err := e.Embed(t.Context(), []string{"a", "b"}); !errors.Is(err, embed.ErrBadVectors) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHTTPErrorNamesTheCauseButNotTheKey(t *testing.T) {
	e := serve(t, "", &embed.HTTPOptions{Key: "sesame"}, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "sesame is not known here", http.StatusUnauthorized)
	})
	_, err := e.Embed(t.Context(), []string{"a"})
	if err == nil || !strings.Contains(err.Error(), "401") || !strings.Contains(err.Error(), "not known") || strings.Contains(err.Error(), "sesame") {
		t.Errorf("got %v", err)
	}
}

func TestHTTPFollowsNoRedirect(t *testing.T) {
	e := serve(t, "", nil, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			t.Error("the redirect was followed")
			return
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	if _, err := e.Embed(t.Context(), []string{"a"}); err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("got %v", err)
	}
}

func TestHTTPGivesUpOnAStalledServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	e := serve(t, "", nil, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})
	if _, err := e.Embed(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
