package sidecar

import (
	"context"
	"errors"
	"strconv"

	"github.com/creachadair/jrpc2"

	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/internal/config"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// lend is the [config.Host] of pi's models. A name that pi does not know gives
// a model that says so, and the chain moves on.
func (s *session) lend(ctx context.Context, name string) twophase.Model {
	which := modelParams{Model: name, Background: jrpc2.InboundRequest(ctx) == nil}
	if which.Model == config.SessionModel {
		which.Model, _ = s.modelName.Load().(string)
	}
	var info modelInfo
	unknown := s.server.callback(ctx, "describe", which, &info)
	ask := func(ctx context.Context, p transcript.Prompt) (transcript.Message, error) {
		if unknown != nil {
			return transcript.Message{}, unknown
		}
		if info.MaxTokens > 0 {
			p.MaxTokens = min(p.MaxTokens, info.MaxTokens)
		}
		var r reply
		if err := s.server.callback(ctx, "complete", modelParams{which.Model, which.Background, p.System, p.User, p.MaxTokens}, &r); err != nil {
			return transcript.Message{}, err
		}
		return r.message()
	}
	return twophase.Model{Name: which.Model, Ask: ask, Window: info.Window}
}

func (s *server) callback(ctx context.Context, method string, params, result any) error {
	response, err := s.rpc.Callback(ctx, method, params)
	if refusal, ok := errors.AsType[*jrpc2.Error](err); ok {
		return errors.New(refusal.Message)
	}
	if err != nil {
		return err
	}
	return response.UnmarshalResult(result)
}

// A reply is pi's assistant message, which also stands for a failed request.
type reply struct {
	Content      []block
	Usage        struct{ Input, Output, CacheRead, CacheWrite int }
	StopReason   transcript.Stop
	ErrorMessage string
}

func (r reply) message() (transcript.Message, error) {
	m := transcript.Message{Role: transcript.RoleAssistant, Usage: transcript.Usage(r.Usage)}
	for _, b := range r.Content {
		if b.Type == "text" {
			m.Parts = append(m.Parts, transcript.Part{Kind: transcript.KindText, Text: b.Text})
		}
	}
	switch r.StopReason {
	case transcript.StopError, transcript.StopAborted:
		// pi's providers put the HTTP status, if there was one, first.
		status, _ := strconv.Atoi(text.Head(r.ErrorMessage, 3))
		return m, &transcript.StatusError{Status: status, Err: errors.New(r.ErrorMessage)}
	case transcript.StopLength:
		m.Stop = r.StopReason
	}
	return m, nil
}
