package recapeino_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap"
	recapeino "github.com/recap/recap/bindings/eino"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/internal/binding/bindingtest"
	"github.com/recap/recap/transcript"
)

const thinkingSignature, callSignature = "_eino_claude_thinking_signature", "gemini_thought_signature"

// A modelFunc answers whole, or as a stream that opens with any error.
type modelFunc[M adk.MessageType] func([]M, *model.Options) (M, error)

func (f modelFunc[M]) Generate(_ context.Context, input []M, options ...model.Option) (M, error) {
	return f(input, model.GetCommonOptions(nil, options...))
}

func (f modelFunc[M]) Stream(ctx context.Context, input []M, options ...model.Option) (*schema.StreamReader[M], error) {
	r, w := schema.Pipe[M](1)
	w.Send(f.Generate(ctx, input, options...))
	w.Close()
	return r, nil
}

// A wire translates between one of eino's message types and a provider. Calls
// are signed with bytes, which would not survive a trip through JSON.
type wire[M adk.MessageType] struct {
	request func(M) transcript.Message
	reply   func(transcript.Message) M
	task    M
}

var chatWire = wire[*schema.Message]{
	task: schema.UserMessage(bindingtest.Task),
	request: func(m *schema.Message) transcript.Message {
		if m.Role == schema.Tool {
			return transcript.Result(m.ToolCallID, m.Content, transcript.OutcomeUnknown)
		}
		out := transcript.Message{Role: transcript.Role(m.Role)}
		if signature, ok := m.Extra[thinkingSignature].(string); ok {
			out.Parts = append(out.Parts, transcript.Part{Kind: transcript.KindReasoning, Opaque: signature})
		}
		out.Parts = append(out.Parts, transcript.Assistant(m.Content).Parts...)
		for _, c := range m.ToolCalls {
			signature, _ := c.Extra[callSignature].([]byte)
			out.Parts = append(out.Parts, transcript.Part{Kind: transcript.KindCall, CallID: c.ID, Args: c.Function.Arguments, Opaque: string(signature)})
		}
		return out
	},
	reply: func(m transcript.Message) *schema.Message {
		out := schema.AssistantMessage(m.Text(), nil)
		out.ReasoningContent, out.Extra = m.Parts[0].Text, map[string]any{thinkingSignature: m.Parts[0].Opaque}
		out.ResponseMeta = &schema.ResponseMeta{Usage: &schema.TokenUsage{PromptTokens: m.Usage.Input}}
		for _, p := range m.Parts {
			if p.Kind == transcript.KindCall {
				out.ToolCalls = append(out.ToolCalls, schema.ToolCall{
					ID: p.CallID, Function: schema.FunctionCall{Name: p.Tool, Arguments: p.Args}, Extra: map[string]any{callSignature: []byte(p.Opaque)},
				})
			}
		}
		return out
	},
}

var agenticWire = wire[*schema.AgenticMessage]{
	task: schema.UserAgenticMessage(bindingtest.Task),
	request: func(m *schema.AgenticMessage) transcript.Message {
		out := transcript.Message{Role: transcript.Role(m.Role)}
		for _, b := range m.ContentBlocks {
			p := transcript.Part{Kind: transcript.KindText}
			switch b.Type {
			case schema.ContentBlockTypeUserInputText:
				p.Text = b.UserInputText.Text
			case schema.ContentBlockTypeAssistantGenText:
				p.Text = b.AssistantGenText.Text
			case schema.ContentBlockTypeReasoning:
				p = transcript.Part{Kind: transcript.KindReasoning, Opaque: b.Reasoning.Signature}
			case schema.ContentBlockTypeFunctionToolCall:
				signature, _ := b.Extra[callSignature].([]byte)
				p = transcript.Part{Kind: transcript.KindCall, CallID: b.FunctionToolCall.CallID, Args: b.FunctionToolCall.Arguments, Opaque: string(signature)}
			case schema.ContentBlockTypeFunctionToolResult:
				if m.Role == schema.AgenticRoleTypeUser {
					out.Role = transcript.RoleTool
					p = transcript.Part{Kind: transcript.KindResult, CallID: b.FunctionToolResult.CallID, Text: b.FunctionToolResult.Content[0].Text.Text}
				}
			}
			out.Parts = append(out.Parts, p)
		}
		return out
	},
	reply: func(m transcript.Message) *schema.AgenticMessage {
		out := &schema.AgenticMessage{
			Role: schema.AgenticRoleTypeAssistant, ResponseMeta: &schema.AgenticResponseMeta{TokenUsage: &schema.TokenUsage{PromptTokens: m.Usage.Input}},
		}
		for _, p := range m.Parts {
			b := schema.NewContentBlock(&schema.AssistantGenText{Text: p.Text})
			switch p.Kind {
			case transcript.KindReasoning:
				b = schema.NewContentBlock(&schema.Reasoning{Text: p.Text, Signature: p.Opaque})
			case transcript.KindCall:
				b = schema.NewContentBlock(&schema.FunctionToolCall{CallID: p.CallID, Name: p.Tool, Arguments: p.Args})
				b.Extra = map[string]any{callSignature: []byte(p.Opaque)}
			}
			out.ContentBlocks = append(out.ContentBlocks, b)
		}
		return out
	},
}

func (w wire[M]) model(p *bindingtest.Provider) modelFunc[M] {
	return func(input []M, options *model.Options) (none M, _ error) {
		var request []transcript.Message
		for _, m := range input {
			request = append(request, w.request(m))
		}
		var tools []string
		for _, t := range options.Tools {
			tools = append(tools, t.Name)
		}
		reply, err := p.Answer(request, tools)
		if err != nil {
			return none, err
		}
		return w.reply(reply), nil
	}
}

func TestAgentLoop(t *testing.T) {
	for _, stream := range []bool{false, true} {
		for _, limit := range []int{0, 7000} {
			name := fmt.Sprintf("stream=%t,refusals=%t", stream, limit > 0)
			t.Run("chat,"+name, func(t *testing.T) { loop(t, chatWire, recapeino.Middleware, stream, limit) })
			t.Run("agentic,"+name, func(t *testing.T) { loop(t, agenticWire, recapeino.AgenticMiddleware, stream, limit) })
		}
	}
}

func loop[M adk.MessageType](t *testing.T, w wire[M], middleware func(*recap.Session, recap.Limits) adk.TypedChatModelAgentMiddleware[M], stream bool, limit int) {
	engine, session := bindingtest.Session(t, nil)
	provider := &bindingtest.Provider{T: t, Limit: limit}
	probe, err1 := utils.InferTool("probe", "Probe a shard.", func(_ context.Context, in map[string]int) (string, error) {
		return bindingtest.Probe(in["shard"]), nil
	})
	agent, err2 := adk.NewTypedChatModelAgent(t.Context(), &adk.TypedChatModelAgentConfig[M]{
		Instruction:   bindingtest.System,
		Model:         w.model(provider),
		ToolsConfig:   adk.ToolsConfig{ToolsNodeConfig: compose.ToolsNodeConfig{Tools: []tool.BaseTool{probe}}},
		MaxIterations: 2 * bindingtest.Rounds,
		Handlers:      []adk.TypedChatModelAgentMiddleware[M]{middleware(session, recap.Limits{Window: bindingtest.Window})},
	})
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	var answer string
	events := adk.NewTypedRunner(adk.TypedRunnerConfig[M]{Agent: agent, EnableStreaming: stream}).Run(t.Context(), []M{w.task})
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		if event.Err != nil {
			t.Fatal(event.Err)
		}
		m, err := event.Output.MessageOutput.GetMessage()
		if err != nil {
			t.Fatalf("the host saw an overflow that was recovered from: %v", err)
		}
		answer = w.request(m).Text()
	}
	provider.Verify(engine, answer)
}

func TestModelsWriteSummaries(t *testing.T) {
	const note = "goal #1: Probe every shard"
	cutOff := modelFunc[*schema.Message](func([]*schema.Message, *model.Options) (*schema.Message, error) {
		return &schema.Message{Role: schema.Assistant, Content: note, ResponseMeta: &schema.ResponseMeta{
			FinishReason: "MAX_TOKENS", Usage: &schema.TokenUsage{PromptTokens: 100, PromptTokenDetails: schema.PromptTokenDetails{CachedTokens: 40}},
		}}, nil
	})
	good := modelFunc[*schema.AgenticMessage](func(input []*schema.AgenticMessage, options *model.Options) (*schema.AgenticMessage, error) {
		if input[0].Role != schema.AgenticRoleTypeSystem || !strings.Contains(agenticWire.request(input[1]).Text(), bindingtest.Task) || *options.MaxTokens != 2000 {
			t.Errorf("asked %v with %+v", input, options)
		}
		reply := transcript.Assistant(note)
		reply.Usage.Input = 5
		return agenticWire.reply(reply), nil
	})
	summary, err := recap.Summarize(t.Context(), []transcript.Message{transcript.User(bindingtest.Task)}, "", &recap.Options{
		Compactor: twophase.Compactor{Models: []twophase.Model{recapeino.Model(cutOff, 0), recapeino.AgenticModel(good, 8000)}},
	})
	if err != nil || len(summary.Story.Faults) != 1 || summary.Story.Usage != (transcript.Usage{Input: 65, CacheRead: 40}) || !strings.Contains(summary.Text, "(user) goal: Probe every shard") {
		t.Errorf("error %v: %+v", err, summary)
	}
}
