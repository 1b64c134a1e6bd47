// Package recapeino adds compaction, overflow recovery and recap's tools to
// agents built with github.com/cloudwego/eino. Add [Middleware] to the Handlers
// of an [adk.ChatModelAgent].
//
// The agent's state stays whole, and only what the model is sent is compacted.
// Run the agent with all earlier messages, as eino expects anyway.
package recapeino

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// Middleware gives an agent the session's tools, sends the session's view in
// place of each request, and a smaller view if the provider refuses that for its
// size. The limits need only a Window: tools are taken from each request.
//
// Put it last among the handlers, so that it measures what the others add.
func Middleware(session *recap.Session, limits recap.Limits) adk.ChatModelAgentMiddleware {
	return &middleware[*schema.Message, chatBlock]{session: session, limits: limits, dialect: chat{}}
}

// AgenticMiddleware is [Middleware] for an agent of [schema.AgenticMessage].
func AgenticMiddleware(session *recap.Session, limits recap.Limits) adk.TypedChatModelAgentMiddleware[*schema.AgenticMessage] {
	return &middleware[*schema.AgenticMessage, *schema.ContentBlock]{session: session, limits: limits, dialect: agentic{}}
}

type middleware[M adk.MessageType, B any] struct {
	adk.TypedBaseChatModelAgentMiddleware[M]
	session *recap.Session
	limits  recap.Limits
	dialect binding.Dialect[M, B]
}

func (m *middleware[M, B]) BeforeAgent(ctx context.Context, run *adk.ChatModelAgentContext) (context.Context, *adk.ChatModelAgentContext, error) {
	extended := *run
	extended.Tools = slices.Concat(run.Tools, tools(m.session))
	return ctx, &extended, nil
}

// AfterAgent archives the last reply, which no request has carried.
func (m *middleware[M, B]) AfterAgent(ctx context.Context, state *adk.TypedChatModelAgentState[M]) (context.Context, error) {
	return ctx, m.session.Sync(ctx, binding.Decode(m.dialect, state.Messages))
}

// WrapModel is the one hook that sees the provider's error and can ask again.
func (m *middleware[M, B]) WrapModel(_ context.Context, inner model.BaseModel[M], _ *adk.TypedModelContext[M]) (model.BaseModel[M], error) {
	return wrapper[M, B]{m, inner}, nil
}

// tools returns the session's tools.
func tools(session *recap.Session) []tool.BaseTool {
	var all []tool.BaseTool
	for _, t := range session.Tools() {
		all = append(all, invokable{t})
	}
	return all
}

type invokable struct{ tool transcript.Tool }

func (t invokable) Info(context.Context) (*schema.ToolInfo, error) {
	var params jsonschema.Schema
	if err := json.Unmarshal(t.tool.Schema, &params); err != nil {
		return nil, err
	}
	return &schema.ToolInfo{Name: t.tool.Name, Desc: t.tool.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&params)}, nil
}

// InvokableRun gives a mistake back to the model, since an error would end the run.
func (t invokable) InvokableRun(ctx context.Context, args string, _ ...tool.Option) (string, error) {
	text, err := t.tool.Run(ctx, json.RawMessage(args))
	if err != nil {
		return "Error: " + err.Error(), ctx.Err()
	}
	return text, nil
}
