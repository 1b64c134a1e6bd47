package embed

import (
	"errors"
	"net/http"
	"testing"
)

// Nothing here dials: the checks are called as functions.

func TestOnlyLoopbackAddressesPass(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:80": true, "127.8.9.10:11434": true, "[::1]:80": true, "[::ffff:127.0.0.1]:80": true,
		"0.0.0.0:80": false, "[::]:80": false, "192.0.2.1:80": false, "[::ffff:192.0.2.1]:80": false,
		"[2001:db8::1]:80": false, "[fe80::1%lo]:80": false, "localhost:80": false, "127.0.0.1": false, ":80": false, "": false,
	} {
		if err := checkAddress(address); (err == nil) != want || !want && !errors.Is(err, ErrNotLoopback) {
			t.Errorf("checkAddress(%q) = %v", address, err)
		}
	}
}

func TestNewHTTPRefusesOtherHosts(t *testing.T) {
	for _, u := range []string{
		"http://192.0.2.1/embed", "https://example.test", "http://localhost.example.test", "http://127.0.0.1.example.test",
		"http://127.0.0.1@example.test", "http://0.0.0.0:8080", "http://2130706433", "http://:8080",
	} {
		if _, err := NewHTTP(u, nil); !errors.Is(err, ErrNotLoopback) {
			t.Errorf("NewHTTP(%q) = %v", u, err)
		}
	}
	for _, u := range []string{"http://localhost:8080", "http://LocalHost", "https://[::1]:8443/v1", "http://127.0.0.1:11434/api/embed"} {
		if _, err := NewHTTP(u, nil); err != nil {
			t.Errorf("NewHTTP(%q) = %v", u, err)
		}
	}
}

func TestClientHasNoProxy(t *testing.T) {
	if loopbackClient().Transport.(*http.Transport).Proxy != nil {
		t.Error("the transport would use a proxy")
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"data":[{"index":1,"embedding":[1,0]},{"index":0,"embedding":[0,2]}]}`)
	f.Add(`{"embeddings":[[1e38,1e38],[1,0]]}`)
	f.Add(`[[1,2],[3,4]]`)
	f.Fuzz(func(t *testing.T, reply string) {
		for _, s := range []shape{openAI, ollama, tei} {
			vectors, err := s.vectors([]byte(reply))
			if err != nil {
				continue
			}
			if _, err := normalizeAll(vectors, 2, 0); err == nil && !(Cosine(vectors[0], vectors[1]) < 1.5) {
				t.Errorf("accepted %v", vectors)
			}
		}
	})
}
