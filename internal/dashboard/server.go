// Package dashboard serves a read-only page about a store, to this machine alone.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/recap/recap"
)

//go:embed page/index.html page/*.css page/*.js
var page embed.FS

// The page may load nothing but its own files, and may never parse text as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// A Server is a running dashboard.
type Server struct {
	// URL opens the page. It holds the token, without which nothing is served.
	URL string

	http *http.Server
}

// Start serves the dashboard on a loopback port, which is a free one if zero.
func Start(ctx context.Context, engine *recap.Engine, port int) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, err
	}
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	(&api{engine: engine}).register(mux)

	token := rand.Text()
	s := &Server{
		URL:  fmt.Sprintf("http://%s/%s/", listener.Addr(), token),
		http: &http.Server{Handler: guard(token, mux), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10},
	}
	go s.http.Serve(listener) //nolint:errcheck // it ends only by Close
	return s, nil
}

// Close stops the server at once.
func (s *Server) Close() error { return s.http.Close() }

// guard admits the requests that name this machine and begin with the token. The
// Host check stops a site whose own name was made to resolve to loopback.
func guard(token string, next http.Handler) http.Handler {
	next = http.StripPrefix("/"+token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")

		host := (&url.URL{Host: r.Host}).Hostname()
		given, _, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case host != "127.0.0.1" && host != "localhost":
			http.Error(w, "The dashboard answers only to 127.0.0.1 and localhost.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "The token is missing or wrong. Open the address that recap printed.", http.StatusUnauthorized)
		case !inside:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
