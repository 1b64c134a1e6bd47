package transcript

import (
	"context"
	"encoding/json"
)

// Usage is what a provider reports of one request, in tokens.
type Usage struct {
	Input      int `json:"input,omitempty"` // without the tokens read from or written to the cache
	Output     int `json:"output,omitempty"`
	CacheRead  int `json:"cache_read,omitempty"`
	CacheWrite int `json:"cache_write,omitempty"`
}

// Prompt returns the size of the whole request, cached or not.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite}
}

// A Tool is something that a model can call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"` // JSON Schema of the arguments

	// Run answers a call. Its error is worded for the model, which should get it
	// as a failed result.
	Run func(ctx context.Context, args json.RawMessage) (string, error) `json:"-"`
}

// A Prompt is a single question to a model.
type Prompt struct {
	System    string `json:"system"`
	User      string `json:"user"`
	MaxTokens int    `json:"max_tokens"`
}

// A Model answers a prompt with an assistant message, whose Usage and Stop it
// sets if it can. It must be safe for concurrent use and honour ctx.
type Model func(ctx context.Context, prompt Prompt) (Message, error)

// A StatusError is a provider's refusal with its HTTP status, by which callers
// tell an overflow or a passing fault from a lasting one.
type StatusError struct {
	Status int
	Err    error
}

func (e *StatusError) Error() string { return e.Err.Error() }
func (e *StatusError) Unwrap() error { return e.Err }
