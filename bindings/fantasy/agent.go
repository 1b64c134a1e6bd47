// Package recapfantasy adds compaction, overflow recovery and recap's tools to
// agents built with charm.land/fantasy. Call [NewAgent] in place of
// [fantasy.NewAgent].
//
// The agent's history stays whole, and only what the model is sent is compacted.
// Pass all earlier messages with each call, as fantasy expects anyway.
package recapfantasy

import (
	"context"
	"encoding/json"
	"slices"

	"charm.land/fantasy"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// NewAgent returns an agent whose model is wrapped by [Wrap] and that has the
// session's [Tools]. It also archives each run's last reply.
func NewAgent(session *recap.Session, limits recap.Limits, model fantasy.LanguageModel, options ...fantasy.AgentOption) fantasy.Agent {
	options = append(slices.Clip(options), fantasy.WithTools(Tools(session)...))
	return agent{fantasy.NewAgent(Wrap(session, limits, model), options...), session, limits}
}

type agent struct {
	fantasy.Agent
	session *recap.Session
	limits  recap.Limits
}

func (a agent) Generate(ctx context.Context, call fantasy.AgentCall) (*fantasy.AgentResult, error) {
	call.ModelProvider = a.wrapped(call.ModelProvider)
	result, err := a.Agent.Generate(ctx, call)
	return a.finish(ctx, result, err)
}

func (a agent) Stream(ctx context.Context, call fantasy.AgentStreamCall) (*fantasy.AgentResult, error) {
	call.ModelProvider = a.wrapped(call.ModelProvider)
	result, err := a.Agent.Stream(ctx, call)
	return a.finish(ctx, result, err)
}

func (a agent) wrapped(provide func() fantasy.LanguageModel) func() fantasy.LanguageModel {
	if provide == nil {
		return nil
	}
	return func() fantasy.LanguageModel { return Wrap(a.session, a.limits, provide()) }
}

// finish archives the last step, which no request has carried.
func (a agent) finish(ctx context.Context, result *fantasy.AgentResult, err error) (*fantasy.AgentResult, error) {
	if err != nil || len(result.Steps) == 0 {
		return result, err
	}
	last := result.Steps[len(result.Steps)-1]
	return result, a.session.Append(context.WithoutCancel(ctx), binding.Decode(dialect{}, last.Messages)...)
}

// Tools returns the session's tools for [fantasy.WithTools].
func Tools(session *recap.Session) []fantasy.AgentTool {
	var tools []fantasy.AgentTool
	for _, t := range session.Tools() {
		tools = append(tools, &tool{tool: t})
	}
	return tools
}

type tool struct {
	tool    transcript.Tool
	options fantasy.ProviderOptions
}

func (t *tool) Info() fantasy.ToolInfo {
	schema := struct {
		Properties map[string]any
		Required   []string
	}{map[string]any{}, []string{}} // providers refuse null
	_ = json.Unmarshal(t.tool.Schema, &schema) // compacttest checks a plug-in's schema
	return fantasy.ToolInfo{Name: t.tool.Name, Description: t.tool.Description, Parameters: schema.Properties, Required: schema.Required}
}

// Run gives a mistake back to the model, since an error would end the run.
func (t *tool) Run(ctx context.Context, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	text, err := t.tool.Run(ctx, json.RawMessage(call.Input))
	if err != nil {
		return fantasy.NewTextErrorResponse(err.Error()), ctx.Err()
	}
	return fantasy.NewTextResponse(text), nil
}

func (t *tool) ProviderOptions() fantasy.ProviderOptions           { return t.options }
func (t *tool) SetProviderOptions(options fantasy.ProviderOptions) { t.options = options }
