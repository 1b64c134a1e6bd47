package recapeino

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// A wrapper is a model that is sent views.
type wrapper[M adk.MessageType, B any] struct {
	*middleware[M, B]
	inner model.BaseModel[M]
}

func (w wrapper[M, B]) Generate(ctx context.Context, input []M, options ...model.Option) (reply M, err error) {
	err = w.send(ctx, input, options, func(view []M) (err error) {
		reply, err = w.inner.Generate(ctx, view, options...)
		return err
	})
	return reply, err
}

// Stream waits for the first chunk, because some providers report an overflow there.
func (w wrapper[M, B]) Stream(ctx context.Context, input []M, options ...model.Option) (stream *schema.StreamReader[M], err error) {
	err = w.send(ctx, input, options, func(view []M) error {
		reply, err := w.inner.Stream(ctx, view, options...)
		if err != nil {
			return err
		}
		copies := reply.Copy(2)
		defer copies[0].Close()
		if _, err := copies[0].Recv(); err != nil && !errors.Is(err, io.EOF) {
			copies[1].Close()
			return err
		}
		stream = copies[1]
		return nil
	})
	return stream, err
}

func (w wrapper[M, B]) send(ctx context.Context, input []M, options []model.Option, send func([]M) error) error {
	call := model.GetCommonOptions(nil, options...)
	limits, maxReply := w.limits, 0
	limits.Tools = slices.Clip(limits.Tools)
	for _, t := range call.Tools {
		params, err := t.ToJSONSchema()
		if err != nil {
			return err
		}
		limits.Tools = append(limits.Tools, transcript.Tool{Name: t.Name, Description: t.Desc, Schema: []byte(binding.JSON(params))})
	}
	if call.MaxTokens != nil {
		maxReply = *call.MaxTokens
	}
	return binding.Send(ctx, w.session, limits, maxReply, w.dialect, input, send)
}

// Model lets an eino model, whose window has the given tokens, write summaries
// for [twophase.Compactor].
func Model(m model.BaseChatModel, window int) twophase.Model { return summariser(chat{}, m, window) }

// AgenticModel is [Model] for a model of [schema.AgenticMessage].
func AgenticModel(m model.AgenticModel, window int) twophase.Model {
	return summariser(agentic{}, m, window)
}

func summariser[M adk.MessageType, B any](d binding.Dialect[M, B], m model.BaseModel[M], window int) twophase.Model {
	name, _ := components.GetType(m)
	return twophase.Model{Name: name, Window: window, Ask: func(ctx context.Context, p transcript.Prompt) (transcript.Message, error) {
		prompt := []M{binding.Text(d, transcript.RoleSystem, p.System), binding.Text(d, transcript.RoleUser, p.User)}
		reply, err := m.Generate(ctx, prompt, model.WithMaxTokens(p.MaxTokens))
		if err != nil {
			return transcript.Message{}, err
		}
		return binding.Decode(d, []M{reply})[0], nil
	}}
}

func usage(u *schema.TokenUsage) transcript.Usage {
	if u == nil {
		return transcript.Usage{}
	}
	read, written := u.PromptTokenDetails.CachedTokens, u.PromptTokenDetails.CacheWriteTokens
	return transcript.Usage{Input: u.PromptTokens - read - written, Output: u.CompletionTokens, CacheRead: read, CacheWrite: written}
}

// stop reads a reason for finishing, which eino leaves in each provider's words.
func stop(reason string) transcript.Stop {
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "max_output_tokens":
		return transcript.StopLength
	case "content_filter", "refusal", "safety":
		return transcript.StopError
	}
	return ""
}
