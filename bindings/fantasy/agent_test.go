package recapfantasy_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"charm.land/fantasy"

	"github.com/recap/recap"
	recapfantasy "github.com/recap/recap/bindings/fantasy"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/internal/binding/bindingtest"
	"github.com/recap/recap/transcript"
)

// A signature is provider data of a type that fantasy's registry does not know.
type signature struct{ value string }

func (*signature) Options()                       {}
func (s *signature) MarshalJSON() ([]byte, error) { return json.Marshal(s.value) }
func (*signature) UnmarshalJSON([]byte) error     { return errors.New("never decoded") }

func signed(provider, value string) fantasy.ProviderOptions {
	return fantasy.ProviderOptions{provider: &signature{value}}
}

// A model answers with a function, whole or as a stream.
type model struct {
	fantasy.LanguageModel
	answer func(fantasy.Call) (*fantasy.Response, error)
}

func (model) Provider() string { return "test" }
func (model) Model() string    { return "scripted" }

func (m model) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	return m.answer(call)
}

func (m model) Stream(_ context.Context, call fantasy.Call) (fantasy.StreamResponse, error) {
	parts := []fantasy.StreamPart{{Type: fantasy.StreamPartTypeWarnings}}
	response, err := m.answer(call)
	if err != nil {
		return slices.Values(append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeError, Error: err})), nil
	}
	for _, content := range response.Content {
		switch c := content.(type) {
		case fantasy.ReasoningContent:
			parts = append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeReasoningStart},
				fantasy.StreamPart{Type: fantasy.StreamPartTypeReasoningDelta, Delta: c.Text},
				fantasy.StreamPart{Type: fantasy.StreamPartTypeReasoningEnd, ProviderMetadata: c.ProviderMetadata})
		case fantasy.TextContent:
			parts = append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeTextStart},
				fantasy.StreamPart{Type: fantasy.StreamPartTypeTextDelta, Delta: c.Text}, fantasy.StreamPart{Type: fantasy.StreamPartTypeTextEnd})
		case fantasy.ToolCallContent:
			parts = append(parts, fantasy.StreamPart{
				Type: fantasy.StreamPartTypeToolCall, ID: c.ToolCallID, ToolCallName: c.ToolName, ToolCallInput: c.Input, ProviderMetadata: c.ProviderMetadata,
			})
		}
	}
	return slices.Values(append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeFinish, FinishReason: response.FinishReason, Usage: response.Usage})), nil
}

// scripted speaks for the strict provider.
func scripted(p *bindingtest.Provider) model {
	return model{answer: func(call fantasy.Call) (*fantasy.Response, error) {
		var tools []string
		for _, t := range call.Tools {
			tools = append(tools, t.GetName())
		}
		reply, err := p.Answer(wire(call.Prompt), tools)
		if err != nil { // only fantasy's flag says what this is
			return nil, &fantasy.ProviderError{Message: "refused", StatusCode: 400, ContextTooLargeErr: true}
		}
		response := &fantasy.Response{FinishReason: fantasy.FinishReasonStop, Usage: fantasy.Usage{InputTokens: int64(reply.Usage.Input)}}
		for _, p := range reply.Parts {
			metadata := fantasy.ProviderMetadata(signed("test", p.Opaque))
			switch p.Kind {
			case transcript.KindReasoning:
				response.Content = append(response.Content, fantasy.ReasoningContent{Text: p.Text, ProviderMetadata: metadata})
			case transcript.KindCall:
				response.FinishReason = fantasy.FinishReasonToolCalls
				response.Content = append(response.Content, fantasy.ToolCallContent{ToolCallID: p.CallID, ToolName: p.Tool, Input: p.Args, ProviderMetadata: metadata})
			default:
				response.Content = append(response.Content, fantasy.TextContent{Text: p.Text})
			}
		}
		return response, nil
	}}
}

// wire returns a prompt as a provider would see it.
func wire(prompt fantasy.Prompt) (request []transcript.Message) {
	for _, m := range prompt {
		out := transcript.Message{Role: transcript.Role(m.Role)}
		for _, part := range m.Content {
			var p transcript.Part
			switch v := part.(type) {
			case fantasy.TextPart:
				p = transcript.Part{Kind: transcript.KindText, Text: v.Text}
			case fantasy.ReasoningPart:
				p = transcript.Part{Kind: transcript.KindReasoning, Text: v.Text}
			case fantasy.ToolCallPart:
				p = transcript.Call(v.ToolCallID, v.ToolName, v.Input)
			case fantasy.ToolResultPart:
				p = transcript.Part{Kind: transcript.KindResult, CallID: v.ToolCallID, Text: fmt.Sprint(v.Output)}
			}
			if s, ok := part.Options()["test"].(*signature); ok {
				p.Opaque = s.value
			}
			out.Parts = append(out.Parts, p)
		}
		request = append(request, out)
	}
	return request
}

func probeAgent(session *recap.Session, m fantasy.LanguageModel) fantasy.Agent {
	probe := fantasy.NewAgentTool("probe", "Probe a shard.", func(_ context.Context, in struct {
		Shard int `json:"shard"`
	}, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		return fantasy.NewTextResponse(bindingtest.Probe(in.Shard)), nil
	})
	return recapfantasy.NewAgent(session, recap.Limits{Window: bindingtest.Window}, m, fantasy.WithSystemPrompt(bindingtest.System), fantasy.WithTools(probe))
}

func TestAgentLoop(t *testing.T) {
	for name, tc := range map[string]struct {
		stream bool
		limit  int
	}{"generate": {}, "stream": {stream: true}, "generate with refusals": {limit: 7000}, "stream with refusals": {true, 7000}} {
		t.Run(name, func(t *testing.T) {
			engine, session := bindingtest.Session(t, nil)
			provider := &bindingtest.Provider{T: t, Limit: tc.limit}
			var result *fantasy.AgentResult
			var err error
			if tc.stream { // by way of a model provider, which must be wrapped too
				result, err = probeAgent(session, model{}).Stream(t.Context(), fantasy.AgentStreamCall{
					Prompt: bindingtest.Task, ModelProvider: func() fantasy.LanguageModel { return scripted(provider) },
				})
			} else {
				result, err = probeAgent(session, scripted(provider)).Generate(t.Context(), fantasy.AgentCall{Prompt: bindingtest.Task})
			}
			if err != nil {
				t.Fatal(err)
			}
			provider.Verify(engine, result.Response.Content.Text())
		})
	}
}

func says(text string, reason fantasy.FinishReason) *fantasy.Response {
	return &fantasy.Response{Content: fantasy.ResponseContent{fantasy.TextContent{Text: text}}, FinishReason: reason}
}

func TestProviderDataSurvivesAChangedMessage(t *testing.T) {
	reply := []fantasy.MessagePart{
		fantasy.ReasoningPart{Text: "bound to the prefix", ProviderOptions: signed("anthropic", "a")},
		fantasy.ReasoningPart{ProviderOptions: signed("google", "b")},
		fantasy.ToolCallPart{ToolCallID: "s", ToolName: "web_search", ProviderExecuted: true},
		fantasy.ToolResultPart{ToolCallID: "s", ProviderExecuted: true, ProviderOptions: signed("test", "c")},
		&fantasy.ToolCallPart{ToolCallID: "1", ToolName: "log", Input: "{}", ProviderOptions: signed("test", "d")},
		fantasy.ToolCallPart{ToolCallID: "2", ToolName: "screenshot", Input: "{}"},
	}
	results := []fantasy.MessagePart{
		fantasy.ToolResultPart{ToolCallID: "1", ClientMetadata: "mine", ProviderOptions: signed("test", "e"),
			Output: fantasy.ToolResultOutputContentError{Error: errors.New(bindingtest.Probe(39))}},
		fantasy.ToolResultPart{ToolCallID: "2", Output: fantasy.ToolResultOutputContentMedia{Data: "AAAA", MediaType: "image/png"}},
	}
	prompt := fantasy.Prompt{
		fantasy.NewUserMessage(strings.Repeat("An earlier question. ", 900), fantasy.FilePart{Data: []byte{1}, MediaType: "image/png"}),
		{Role: fantasy.MessageRoleAssistant, Content: reply, ProviderOptions: signed("test", "f")},
		{Role: fantasy.MessageRoleTool, Content: results, ProviderOptions: signed("test", "cache")},
	}
	_, session := bindingtest.Session(t, nil)
	var sent fantasy.Prompt
	wrapped := recapfantasy.Wrap(session, recap.Limits{}, model{answer: func(call fantasy.Call) (*fantasy.Response, error) {
		sent = call.Prompt
		return says("ok", fantasy.FinishReasonStop), nil
	}})
	_, err1 := wrapped.Generate(t.Context(), fantasy.Call{Prompt: prompt})
	_, err2 := session.Compact(t.Context(), recap.CompactOptions{Through: 1})
	prompt[2].ProviderOptions = signed("test", "moved cache marker")
	_, err3 := wrapped.Generate(t.Context(), fantasy.Call{Prompt: prompt})
	if err := errors.Join(err1, err2, err3); err != nil || len(sent) != 3 {
		t.Fatalf("%d messages, error %v", len(sent), err)
	}

	if want := (fantasy.Message{Role: prompt[1].Role, Content: reply[1:], ProviderOptions: prompt[1].ProviderOptions}); !reflect.DeepEqual(sent[1], want) {
		t.Errorf("the reply is %+v, want %+v", sent[1], want)
	}
	preview := sent[2].Content[0].(fantasy.ToolResultPart)
	want := results[0].(fantasy.ToolResultPart)
	want.Output = preview.Output
	if !strings.Contains(preview.Output.(fantasy.ToolResultOutputContentError).Error.Error(), "history_expand") ||
		!reflect.DeepEqual(sent[2], fantasy.Message{Role: prompt[2].Role, Content: []fantasy.MessagePart{want, results[1]}, ProviderOptions: prompt[2].ProviderOptions}) {
		t.Errorf("the results are %+v", sent[2])
	}
}

func TestLaterRunsExtendTheSession(t *testing.T) {
	engine, session := bindingtest.Session(t, nil)
	agent := probeAgent(session, model{answer: func(fantasy.Call) (*fantasy.Response, error) { return says("Done.", fantasy.FinishReasonStop), nil }})
	var history []fantasy.Message
	for _, prompt := range []string{"One.", "Two.", "Three."} {
		result, err := agent.Generate(t.Context(), fantasy.AgentCall{Prompt: prompt, Messages: history})
		if err != nil {
			t.Fatal(err)
		}
		history = append(append(history, fantasy.NewUserMessage(prompt)), result.Steps[0].Messages...)
	}
	if info, err := engine.Lookup(t.Context(), session.Key()); err != nil || info.Last != 7 || info.Head != 7 {
		t.Errorf("error %v; the session is %+v, want the system text and three exchanges", err, info)
	}
}

func TestErrors(t *testing.T) {
	for name, refusal := range map[string]*fantasy.ProviderError{
		"rate limit":       {Message: "too many tokens", StatusCode: 429},
		"endless overflow": {Message: "no", StatusCode: 413},
	} {
		t.Run(name, func(t *testing.T) {
			_, session := bindingtest.Session(t, nil)
			calls := 0
			wrapped := recapfantasy.Wrap(session, recap.Limits{}, model{answer: func(fantasy.Call) (*fantasy.Response, error) {
				calls++
				return nil, refusal
			}})
			_, err := wrapped.Generate(t.Context(), fantasy.Call{Prompt: fantasy.Prompt{fantasy.NewUserMessage("Hello")}})
			_, tooLarge := errors.AsType[*recap.TooLargeError](err)
			if !errors.Is(err, refusal) || tooLarge != (name == "endless overflow") || calls != 1 {
				t.Errorf("after %d calls: %v", calls, err)
			}
		})
	}
}

func TestModelWritesSummaries(t *testing.T) {
	const note = "goal #1: Probe every shard"
	steps := 0
	flaky := model{answer: func(fantasy.Call) (*fantasy.Response, error) {
		if steps++; steps == 1 {
			return nil, &fantasy.ProviderError{Message: "later", StatusCode: 503}
		}
		return says(note, fantasy.FinishReasonLength), nil
	}}
	good := model{answer: func(call fantasy.Call) (*fantasy.Response, error) {
		response := says(note, fantasy.FinishReasonStop)
		response.Usage.OutputTokens = *call.MaxOutputTokens
		return response, nil
	}}
	_, session := bindingtest.Session(t, nil)
	wrapped := recapfantasy.Wrap(session, recap.Limits{Window: -1}, good) // would refuse any call that went through it
	summary, err := recap.Summarize(t.Context(), []transcript.Message{transcript.User(bindingtest.Task)}, "", &recap.Options{
		Compactor: twophase.Compactor{Models: []twophase.Model{recapfantasy.Model(flaky, 0), recapfantasy.Model(wrapped, 8000)}, RetryDelay: time.Millisecond},
	})
	if err != nil || steps != 2 || len(summary.Story.Faults) != 2 || summary.Story.Usage.Output < 2000 || !strings.Contains(summary.Text, "(user) goal: Probe every shard") {
		t.Errorf("error %v after %d steps: %+v", err, steps, summary)
	}
}

// BenchmarkStep is the cost of one model call with nothing new, by the length of
// the history that fantasy passes in.
func BenchmarkStep(b *testing.B) {
	for _, rounds := range []int{300, 3000} {
		b.Run(fmt.Sprint(rounds, " rounds"), func(b *testing.B) {
			call := fantasy.Call{Prompt: fantasy.Prompt{fantasy.NewUserMessage(bindingtest.Task)}}
			for i := range rounds {
				call.Prompt = append(call.Prompt,
					fantasy.Message{Role: fantasy.MessageRoleAssistant, Content: []fantasy.MessagePart{fantasy.ToolCallPart{ToolCallID: "c", ToolName: "probe", Input: "{}"}}},
					fantasy.Message{Role: fantasy.MessageRoleTool, Content: []fantasy.MessagePart{
						fantasy.ToolResultPart{ToolCallID: "c", Output: fantasy.ToolResultOutputContentText{Text: bindingtest.Probe(i)}},
					}})
			}
			_, session := bindingtest.Session(b, nil)
			wrapped := recapfantasy.Wrap(session, recap.Limits{}, model{answer: func(fantasy.Call) (*fantasy.Response, error) { return new(fantasy.Response), nil }})
			step := func() {
				if _, err := wrapped.Generate(b.Context(), call); err != nil {
					b.Fatal(err)
				}
			}
			step()
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
