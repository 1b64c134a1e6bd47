package recapeino

import (
	"cmp"
	"slices"

	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// agentic translates [schema.AgenticMessage], which has results in the user's role.
type agentic struct{}

func (agentic) Split(m *schema.AgenticMessage) (transcript.Message, []*schema.ContentBlock) {
	head := transcript.Message{Role: transcript.Role(m.Role)}
	if slices.ContainsFunc(m.ContentBlocks, func(b *schema.ContentBlock) bool { return b.FunctionToolResult != nil }) {
		head.Role = transcript.RoleTool
	}
	if meta := m.ResponseMeta; meta != nil {
		head.Usage = usage(meta.TokenUsage)
		switch {
		case meta.ClaudeExtension != nil:
			head.Stop = stop(meta.ClaudeExtension.StopReason)
		case meta.GeminiExtension != nil:
			head.Stop = stop(meta.GeminiExtension.FinishReason)
		case meta.OpenAIExtension != nil && meta.OpenAIExtension.IncompleteDetails != nil:
			head.Stop = stop(meta.OpenAIExtension.IncompleteDetails.Reason)
		}
	}
	return head, m.ContentBlocks
}

func (agentic) Join(role transcript.Role, blocks []*schema.ContentBlock, was *schema.AgenticMessage) *schema.AgenticMessage {
	m := *cmp.Or(was, new(schema.AgenticMessage))
	if m.Role, m.ContentBlocks = schema.AgenticRoleType(role), blocks; role == transcript.RoleTool {
		m.Role = schema.AgenticRoleTypeUser
	}
	return &m
}

func (agentic) Read(b *schema.ContentBlock) []transcript.Part {
	r := b.FunctionToolResult
	if r == nil {
		return []transcript.Part{readBlock(b)}
	}
	parts := []transcript.Part{{Kind: transcript.KindResult, CallID: r.CallID, Tool: r.Name}}
	for _, c := range r.Content {
		parts = addToResult(parts, readResultBlock(c))
	}
	return parts
}

func readBlock(b *schema.ContentBlock) transcript.Part {
	switch {
	case b.UserInputText != nil:
		return text(b.UserInputText.Text)
	case b.AssistantGenText != nil:
		return text(b.AssistantGenText.Text)
	case b.FunctionToolCall != nil:
		return transcript.Call(b.FunctionToolCall.CallID, b.FunctionToolCall.Name, b.FunctionToolCall.Arguments)
	case b.UserInputImage != nil:
		return media(b.UserInputImage.MIMEType, cmp.Or(b.UserInputImage.Base64Data, b.UserInputImage.URL, b.UserInputImage.FileID))
	case b.UserInputFile != nil:
		return media(b.UserInputFile.MIMEType, cmp.Or(b.UserInputFile.Base64Data, b.UserInputFile.URL, b.UserInputFile.FileID))
	case b.AssistantGenImage != nil:
		return media(b.AssistantGenImage.MIMEType, cmp.Or(b.AssistantGenImage.Base64Data, b.AssistantGenImage.URL))
	case b.Reasoning != nil:
		p := transcript.Part{Kind: transcript.KindReasoning, Text: b.Reasoning.Text}
		if b.Reasoning.Signature != "" { // Extra has the id that marks OpenAI's reasoning
			p.Opaque = binding.JSON([]any{b.Reasoning.Signature, b.Extra})
		}
		return p
	}
	return binding.Opaque(b)
}

func readResultBlock(c *schema.FunctionToolResultContentBlock) transcript.Part {
	return readBlock(&schema.ContentBlock{UserInputText: c.Text, UserInputImage: c.Image, UserInputAudio: c.Audio, UserInputVideo: c.Video, UserInputFile: c.File})
}

func (agentic) Write(role transcript.Role, parts []transcript.Part, was *schema.ContentBlock) *schema.ContentBlock {
	was = cmp.Or(was, new(schema.ContentBlock))
	var b *schema.ContentBlock
	switch p := parts[0]; {
	case p.Kind == transcript.KindCall:
		b = schema.NewContentBlock(&schema.FunctionToolCall{CallID: p.CallID, Name: p.Tool, Arguments: p.Args})
	case p.Kind == transcript.KindResult:
		content := []*schema.FunctionToolResultContentBlock{{Type: schema.FunctionToolResultContentBlockTypeText, Text: &schema.UserInputText{Text: p.Text}}}
		if was.FunctionToolResult != nil {
			content = append(content, keptInResult(was.FunctionToolResult.Content, readResultBlock, parts)...)
		}
		b = schema.NewContentBlock(&schema.FunctionToolResult{CallID: p.CallID, Name: p.Tool, Content: content})
	case role == transcript.RoleAssistant:
		b = schema.NewContentBlock(&schema.AssistantGenText{Text: p.Text})
	default:
		b = schema.NewContentBlock(&schema.UserInputText{Text: transcript.Render(transcript.Message{Parts: parts})})
	}
	b.Extra = was.Extra
	return b
}
