package twophase

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const maxResponse = 4 << 20 // bytes

// Chat is a model behind an OpenAI-compatible chat server. Its Ask method is a
// [transcript.Model].
type Chat struct {
	// URL is the API's base, such as "http://localhost:11434/v1". There is no default.
	URL   string
	Model string

	// Key is sent as a bearer token, if set.
	Key    string
	Header http.Header

	// Client makes the requests. The default follows no redirect, so that text
	// goes only where URL says.
	Client *http.Client
}

// Ask sends one chat completion request. A refusal is a [*transcript.StatusError].
func (c Chat) Ask(ctx context.Context, p transcript.Prompt) (transcript.Message, error) {
	// Most servers know only the older name of the limit, and OpenAI's reasoning
	// models only the newer, as their refusal says.
	reply, err := c.post(ctx, p, "max_tokens")
	if e, ok := errors.AsType[*transcript.StatusError](err); ok && e.Status == http.StatusBadRequest && strings.Contains(e.Error(), "max_completion_tokens") {
		return c.post(ctx, p, "max_completion_tokens")
	}
	return reply, err
}

func (c Chat) post(ctx context.Context, p transcript.Prompt, limitField string) (transcript.Message, error) {
	if c.URL == "" {
		return transcript.Message{}, errors.New("the chat server has no URL")
	}
	fields := map[string]any{
		"model":    c.Model,
		"messages": []map[string]string{{"role": "system", "content": p.System}, {"role": "user", "content": p.User}},
	}
	if p.MaxTokens > 0 {
		fields[limitField] = p.MaxTokens
	}
	body, _ := json.Marshal(fields) // strings and a number
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.URL, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return transcript.Message{}, err
	}
	if c.Header != nil {
		req.Header = c.Header.Clone()
	}
	req.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.Key)
	}

	client := c.Client
	if client == nil {
		client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	}
	resp, err := client.Do(req)
	if err != nil {
		return transcript.Message{}, err
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(resp.Body, maxResponse+1)); err != nil {
		return transcript.Message{}, err
	}
	if len(body) > maxResponse {
		return transcript.Message{}, fmt.Errorf("the response is over the limit of %d bytes", maxResponse)
	}
	return c.decode(resp.StatusCode, body)
}

// A completion is what we read of a chat server's response.
type completion struct {
	Model   string
	Choices []struct {
		Message      struct{ Content string }
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

func (c Chat) decode(status int, body []byte) (transcript.Message, error) {
	if status != http.StatusOK {
		return transcript.Message{}, &transcript.StatusError{Status: status, Err: fmt.Errorf("status %d: %s", status, c.excerpt(body))}
	}
	var r completion
	if json.Unmarshal(body, &r) != nil || len(r.Choices) == 0 { // gateways report errors with status 200
		return transcript.Message{}, fmt.Errorf("the response is no chat completion: %s", c.excerpt(body))
	}
	reply := transcript.Assistant(r.Choices[0].Message.Content)
	reply.Model = r.Model
	reply.Usage = transcript.Usage{Input: r.Usage.Prompt - r.Usage.Details.Cached, CacheRead: r.Usage.Details.Cached, Output: r.Usage.Completion}
	switch r.Choices[0].FinishReason {
	case "length":
		reply.Stop = transcript.StopLength
	case "content_filter", "error":
		reply.Stop = transcript.StopError
	}
	return reply, nil
}

// excerpt returns the start of a response for an error, without our key.
func (c Chat) excerpt(body []byte) string {
	return text.Line(redact.Reply(body, c.Key), 1000)
}
