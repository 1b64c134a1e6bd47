package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
)

const (
	maxBatch      = 32   // TEI's default limit, and the least of the three
	maxTextRunes  = 8000 // keeps a full batch under TEI's 2 MB
	maxReplyBytes = maxBatch * MaxDimension * 32
)

// HTTPOptions configure [NewHTTP]. The zero value suits a server with one model.
type HTTPOptions struct {
	Model  string      // the model to ask for; Ollama needs it
	Key    string      // sent as a bearer token
	Header http.Header // sent with each request

	// Dimension asks the server for vectors of this width, and refuses others.
	// By default the first reply sets the width.
	Dimension int
}

// HTTP is an [Embedder] that asks a server on this machine. It sends at most 32
// texts a request, and the first 8,000 code points of each.
type HTTP struct {
	url     string
	shape   shape
	options HTTPOptions
	client  *http.Client
	width   atomic.Int64
}

// NewHTTP returns an embedder for the server at rawURL, without contacting it.
// The path selects the protocol: /api/embed is Ollama's, /embed is that of Text
// Embeddings Inference, and any other OpenAI's. No path means /v1/embeddings.
//
// The host must be loopback, or the error is [ErrNotLoopback].
func NewHTTP(rawURL string, options *HTTPOptions) (*HTTP, error) {
	u, err := url.Parse(rawURL)
	if err != nil {
		// The URL may hold a password, which url.Error would repeat.
		return nil, fmt.Errorf("embed: the server's URL is not like http://127.0.0.1:8080: %w", errors.Unwrap(err))
	}
	if err := checkURL(u); err != nil {
		return nil, err
	}
	h := &HTTP{client: loopbackClient()}
	if options != nil {
		h.options = *options
	}
	if d := h.options.Dimension; d < 0 || d > MaxDimension {
		return nil, fmt.Errorf("embed: dimension %d is not between 1 and %d", d, MaxDimension)
	}
	u.Path, h.shape = endpoint(u.Path)
	h.url = u.String()
	h.width.Store(int64(h.options.Dimension))

	header := http.Header{"Content-Type": {"application/json"}}
	for name, values := range h.options.Header {
		header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
	}
	if h.options.Key != "" {
		header.Set("Authorization", "Bearer "+h.options.Key)
	}
	h.options.Header = header
	return h, nil
}

// Space implements [Embedder]. It names the model and any dimension but not the
// address, so that a server may move. The Engine notices by itself when a server
// answers under the same name with another model.
func (h *HTTP) Space() string {
	space := "http/" + h.options.Model
	if h.options.Dimension > 0 {
		space += "/" + strconv.Itoa(h.options.Dimension)
	}
	return space
}

// Embed implements [Embedder]. Blank texts, which servers refuse, get no vector.
func (h *HTTP) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	var places []int
	for i, t := range texts {
		if strings.TrimSpace(t) != "" {
			places = append(places, i)
		}
	}
	vectors := make([][]float32, len(texts))
	for batch := range slices.Chunk(places, maxBatch) {
		inputs := make([]string, len(batch))
		for i, place := range batch {
			inputs[i] = text.Head(texts[place], maxTextRunes)
		}
		got, err := h.embedBatch(ctx, inputs)
		if err != nil {
			return nil, err
		}
		for i, place := range batch {
			vectors[place] = got[i]
		}
	}
	return vectors, nil
}

func (h *HTTP) embedBatch(ctx context.Context, inputs []string) ([][]float32, error) {
	reply, err := h.post(ctx, h.shape.request(inputs, &h.options))
	if err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	vectors, err := h.shape.vectors(reply)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadVectors, err)
	}
	width, err := normalizeAll(vectors, len(inputs), int(h.width.Load()))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 }) {
		return nil, fmt.Errorf("%w: the reply leaves a text out", ErrBadVectors)
	}
	h.width.Store(int64(width))
	return vectors, nil
}

func (h *HTTP) post(ctx context.Context, body request) ([]byte, error) {
	payload, _ := json.Marshal(body) // strings and numbers always encode
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header = h.options.Header.Clone()
	// Marks the request as safe to resend when the server has closed an idle connection.
	req.Header["Idempotency-Key"] = nil
	resp, err := h.client.Do(req)
	if err != nil {
		// Unwrapped, the error names the address but not the URL, which may hold a key.
		return nil, errors.Unwrap(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(reply) > maxReplyBytes:
		return nil, fmt.Errorf("the server's reply is over %d bytes", maxReplyBytes)
	case resp.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the server answered %s: %s", resp.Status, text.Line(redact.Reply(reply, h.options.Key), 200))
	}
	return reply, nil
}
