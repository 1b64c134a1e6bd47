package recapfantasy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"charm.land/fantasy"

	"github.com/recap/recap"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// Wrap returns a model that sends the session's view in place of the prompt, and
// a smaller view if the provider refuses that for its size. The limits need only
// a Window: tools and the room for the reply are taken from each call.
//
// Every prompt becomes part of the session, so make side calls, such as for a
// title, on the model itself. Calls for objects pass through unchanged.
func Wrap(session *recap.Session, limits recap.Limits, model fantasy.LanguageModel) fantasy.LanguageModel {
	if w, ok := model.(wrapper); ok {
		model = w.LanguageModel
	}
	return wrapper{model, session, limits}
}

type wrapper struct {
	fantasy.LanguageModel
	session *recap.Session
	limits  recap.Limits
}

func (w wrapper) Generate(ctx context.Context, call fantasy.Call) (response *fantasy.Response, err error) {
	err = w.send(ctx, call, func(call fantasy.Call) (err error) {
		if response, err = w.LanguageModel.Generate(ctx, call); err == nil {
			w.session.Report(usage(w, response.Usage))
		}
		return err
	})
	return response, err
}

// Stream does its work as the stream is read, because that is where most
// providers report an overflow.
func (w wrapper) Stream(ctx context.Context, call fantasy.Call) (fantasy.StreamResponse, error) {
	return func(yield func(fantasy.StreamPart) bool) {
		if err := w.send(ctx, call, func(call fantasy.Call) error { return w.relay(ctx, call, yield) }); err != nil {
			yield(fantasy.StreamPart{Type: fantasy.StreamPartTypeError, Error: err})
		}
	}, nil
}

// relay passes a stream on. It returns an error only if that comes before any
// content, when the request can still be made again.
func (w wrapper) relay(ctx context.Context, call fantasy.Call, yield func(fantasy.StreamPart) bool) error {
	stream, err := w.LanguageModel.Stream(ctx, call)
	if err != nil {
		return err
	}
	started := false
	for part := range stream {
		switch {
		case part.Type == fantasy.StreamPartTypeError && !started:
			return part.Error
		case part.Type == fantasy.StreamPartTypeFinish:
			w.session.Report(usage(w, part.Usage))
		}
		if started = started || part.Type != fantasy.StreamPartTypeWarnings; !yield(part) {
			break
		}
	}
	return nil
}

func (w wrapper) send(ctx context.Context, call fantasy.Call, send func(fantasy.Call) error) error {
	limits, maxReply := w.limits, 0
	limits.Tools = slices.Clip(limits.Tools)
	for _, t := range call.Tools {
		if f, ok := t.(fantasy.FunctionTool); ok {
			limits.Tools = append(limits.Tools, transcript.Tool{Name: f.Name, Description: f.Description, Schema: []byte(binding.JSON(f.InputSchema))})
		}
	}
	if call.MaxOutputTokens != nil {
		maxReply = int(*call.MaxOutputTokens)
	}
	return binding.Send(ctx, w.session, limits, maxReply, dialect{}, call.Prompt, func(view []fantasy.Message) error {
		call.Prompt = view
		return classify(send(call))
	})
}

// classify adds what fantasy knows of an error, in the form that recap reads.
func classify(err error) error {
	e, ok := errors.AsType[*fantasy.ProviderError](err)
	if !ok {
		return err
	}
	if e.IsContextTooLarge() {
		err = fmt.Errorf("context overflow: %w", err)
	}
	return &transcript.StatusError{Status: e.StatusCode, Err: err}
}

func usage(model fantasy.LanguageModel, u fantasy.Usage) transcript.Usage {
	if model.Provider() == google { // the one provider whose input includes the cache
		u.InputTokens -= u.CacheReadTokens
	}
	return transcript.Usage{Input: int(u.InputTokens), Output: int(u.OutputTokens), CacheRead: int(u.CacheReadTokens), CacheWrite: int(u.CacheCreationTokens)}
}

// Model lets a fantasy model, whose window has the given tokens, write summaries
// for [twophase.Compactor].
func Model(model fantasy.LanguageModel, window int) twophase.Model {
	if w, ok := model.(wrapper); ok {
		model = w.LanguageModel // or it would wait for the compaction that asks it
	}
	return twophase.Model{Name: model.Model(), Window: window, Ask: func(ctx context.Context, p transcript.Prompt) (transcript.Message, error) {
		response, err := model.Generate(ctx, fantasy.Call{
			Prompt:          fantasy.Prompt{fantasy.NewSystemMessage(p.System), fantasy.NewUserMessage(p.User)},
			MaxOutputTokens: new(int64(p.MaxTokens)),
		})
		if err != nil {
			return transcript.Message{}, classify(err)
		}
		reply := transcript.Assistant(response.Content.Text())
		reply.Usage = usage(model, response.Usage)
		switch response.FinishReason {
		case fantasy.FinishReasonLength:
			reply.Stop = transcript.StopLength
		case fantasy.FinishReasonError, fantasy.FinishReasonContentFilter:
			reply.Stop = transcript.StopError
		}
		return reply, nil
	}}
}
