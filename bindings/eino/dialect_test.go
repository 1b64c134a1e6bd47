package recapeino_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap"
	recapeino "github.com/recap/recap/bindings/eino"
	"github.com/recap/recap/internal/binding/bindingtest"
)

var (
	question = strings.Repeat("An earlier question. ", 900)
	extra    = map[string]any{"bytes": []byte{1, 2}}
)

// sentAfterCompaction returns the reply and the result that a model is sent once
// the question before them is summarised.
func sentAfterCompaction[M adk.MessageType](t *testing.T, middleware func(*recap.Session, recap.Limits) adk.TypedChatModelAgentMiddleware[M], history ...M) (reply, result M) {
	_, session := bindingtest.Session(t, nil)
	var sent []M
	wrapped, err := middleware(session, recap.Limits{}).WrapModel(t.Context(), modelFunc[M](func(input []M, _ *model.Options) (M, error) {
		sent = input
		return nil, nil
	}), nil)
	_, err1 := wrapped.Generate(t.Context(), history)
	if sent[0] != history[0] {
		t.Error("a message that needed no change is not the host's own")
	}
	_, err2 := session.Compact(t.Context(), recap.CompactOptions{Through: 1})
	_, err3 := wrapped.Generate(t.Context(), history)
	if err := errors.Join(err, err1, err2, err3); err != nil || len(sent) != 3 {
		t.Fatalf("%d messages, error %v", len(sent), err)
	}
	return sent[1], sent[2]
}

func TestChatDataSurvivesAChangedMessage(t *testing.T) {
	image := schema.MessageInputPart{Type: schema.ChatMessagePartTypeImageURL, Image: &schema.MessageInputImage{
		MessagePartCommon: schema.MessagePartCommon{Base64Data: new("AAAA"), MIMEType: "image/png"}, Detail: schema.ImageURLDetailLow,
	}}
	want := schema.Message{
		Role: schema.Assistant, Name: "operator", Extra: extra,
		ToolCalls: []schema.ToolCall{{ID: "1", Index: new(0), Function: schema.FunctionCall{Name: "screenshot", Arguments: "{}"}, Extra: extra}},
		AssistantGenMultiContent: []schema.MessageOutputPart{
			{Type: schema.ChatMessagePartTypeText, Text: "Looking.", Extra: extra},
			{Type: schema.ChatMessagePartTypeAudioURL, Audio: new(schema.MessageOutputAudio)},
		},
	}
	signed := want
	signed.ReasoningContent, signed.Extra = "thinking", map[string]any{"bytes": extra["bytes"], thinkingSignature: "s", "_eino_claude_thinking": "thinking"}

	reply, result := sentAfterCompaction(t, recapeino.Middleware, schema.UserMessage(question), &signed, &schema.Message{
		Role: schema.Tool, ToolCallID: "1", ToolName: "screenshot", Extra: extra,
		UserInputMultiContent: []schema.MessageInputPart{{Type: schema.ChatMessagePartTypeText, Text: bindingtest.Probe(39)}, image},
	})
	if !reflect.DeepEqual(*reply, want) || len(signed.Extra) != 3 {
		t.Errorf("the reply is %#v, want %#v; the host's has %v", *reply, want, signed.Extra)
	}
	content := result.UserInputMultiContent
	if len(content) != 2 || !strings.Contains(content[0].Text, "history_expand") || content[1].Image != image.Image || result.ToolName != "screenshot" || len(result.Extra) != 1 {
		t.Errorf("the result is %#v", *result)
	}
}

func TestAgenticDataSurvivesAChangedMessage(t *testing.T) {
	openAI := schema.NewContentBlock(&schema.Reasoning{Signature: "ciphertext"})
	openAI.Extra = map[string]any{"id": "rs_1"}
	blocks := []*schema.ContentBlock{
		schema.NewContentBlock(&schema.Reasoning{Text: "bound to the prefix", Signature: "s"}),
		openAI,
		schema.NewContentBlock(&schema.ServerToolCall{Name: "web_search", Arguments: extra}),
		schema.NewContentBlock(&schema.FunctionToolCall{CallID: "1", Name: "screenshot", Arguments: "{}"}),
	}
	image := &schema.FunctionToolResultContentBlock{Type: schema.FunctionToolResultContentBlockTypeImage, Image: &schema.UserInputImage{Base64Data: "AAAA"}}
	output := schema.NewContentBlock(&schema.FunctionToolResult{CallID: "1", Name: "screenshot", Content: []*schema.FunctionToolResultContentBlock{
		{Type: schema.FunctionToolResultContentBlockTypeText, Text: &schema.UserInputText{Text: bindingtest.Probe(39)}}, image,
	}})
	output.Extra = extra

	reply, result := sentAfterCompaction(t, recapeino.AgenticMiddleware, schema.UserAgenticMessage(question),
		&schema.AgenticMessage{Role: schema.AgenticRoleTypeAssistant, ContentBlocks: blocks, Extra: extra},
		&schema.AgenticMessage{Role: schema.AgenticRoleTypeUser, ContentBlocks: []*schema.ContentBlock{output}})
	if want := (schema.AgenticMessage{Role: schema.AgenticRoleTypeAssistant, ContentBlocks: blocks[1:], Extra: extra}); !reflect.DeepEqual(*reply, want) {
		t.Errorf("the reply is %v, want %v", reply, &want)
	}
	b := result.ContentBlocks[0]
	if content := b.FunctionToolResult.Content; len(content) != 2 || !strings.Contains(content[0].Text.Text, "history_expand") || content[1] != image || len(b.Extra) != 1 {
		t.Errorf("the result is %v", result)
	}
}

// BenchmarkStep is the cost of one model call with nothing new, by the length of
// the history that eino passes in.
func BenchmarkStep(b *testing.B) {
	for _, rounds := range []int{300, 3000} {
		b.Run(fmt.Sprint(rounds, " rounds"), func(b *testing.B) {
			history := []*schema.Message{chatWire.task}
			for i := range rounds {
				call := schema.ToolCall{ID: "c", Function: schema.FunctionCall{Name: "probe", Arguments: "{}"}}
				history = append(history, schema.AssistantMessage("", []schema.ToolCall{call}), schema.ToolMessage(bindingtest.Probe(i), "c"))
			}
			_, session := bindingtest.Session(b, nil)
			silent := modelFunc[*schema.Message](func([]*schema.Message, *model.Options) (*schema.Message, error) { return nil, nil })
			wrapped, _ := recapeino.Middleware(session, recap.Limits{}).WrapModel(b.Context(), silent, nil)
			step := func() {
				if _, err := wrapped.Generate(b.Context(), history); err != nil {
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
