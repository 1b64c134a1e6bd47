package embed

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A shape is one server's form of request and reply.
type shape int

const (
	openAI shape = iota
	ollama
	tei
)

// endpoint completes the path of a server's URL and tells its shape.
func endpoint(path string) (string, shape) {
	path = strings.TrimSuffix(path, "/")
	switch {
	case path == "":
		return "/v1/embeddings", openAI
	case strings.HasSuffix(path, "/v1"):
		return path + "/embeddings", openAI
	case strings.HasSuffix(path, "/api/embed"):
		return path, ollama
	case strings.HasSuffix(path, "/embed"):
		return path, tei
	}
	return path, openAI
}

type request struct {
	Model      string   `json:"model,omitempty"`
	Input      []string `json:"input,omitempty"`
	Inputs     []string `json:"inputs,omitempty"`
	Dimensions int      `json:"dimensions,omitempty"`
	Truncate   bool     `json:"truncate,omitempty"`
}

func (s shape) request(texts []string, o *HTTPOptions) request {
	if s == tei {
		return request{Inputs: texts, Dimensions: o.Dimension, Truncate: true}
	}
	return request{Model: o.Model, Input: texts, Dimensions: o.Dimension, Truncate: s == ollama}
}

// vectors returns a reply's vectors in the order of the request.
func (s shape) vectors(reply []byte) ([][]float32, error) {
	var r struct {
		Embeddings [][]float32
		Data       []struct {
			Index     *int
			Embedding []float32
		}
	}
	var into any = &r
	if s == tei {
		into = &r.Embeddings
	}
	if err := json.Unmarshal(reply, into); err != nil || s != openAI {
		return r.Embeddings, err
	}
	vectors := make([][]float32, len(r.Data))
	for i, d := range r.Data {
		if d.Index != nil {
			i = *d.Index
		}
		if i < 0 || i >= len(vectors) {
			return nil, fmt.Errorf("index %d among %d vectors", i, len(vectors))
		}
		vectors[i] = d.Embedding
	}
	return vectors, nil
}
