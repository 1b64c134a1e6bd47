package recapfantasy

import (
	"encoding/base64"
	"errors"
	"fmt"

	"charm.land/fantasy"

	"github.com/recap/recap/internal/binding"
	"github.com/recap/recap/transcript"
)

// google is that provider's name, spelled out so as not to link its SDK.
const google = "google"

// dialect translates fantasy's messages. Only reasoning has its provider options
// archived: elsewhere they hold cache markers, which move from step to step.
type dialect struct{}

func (dialect) Split(m fantasy.Message) (transcript.Message, []fantasy.MessagePart) {
	return transcript.Message{Role: transcript.Role(m.Role)}, m.Content
}

func (dialect) Join(role transcript.Role, parts []fantasy.MessagePart, was fantasy.Message) fantasy.Message {
	return fantasy.Message{Role: fantasy.MessageRole(role), Content: parts, ProviderOptions: was.ProviderOptions}
}

func (dialect) Read(part fantasy.MessagePart) []transcript.Part {
	if p, ok := fantasy.AsMessagePart[fantasy.TextPart](part); ok {
		return []transcript.Part{{Kind: transcript.KindText, Text: p.Text}}
	}
	if p, ok := fantasy.AsMessagePart[fantasy.ToolCallPart](part); ok && !p.ProviderExecuted {
		return []transcript.Part{transcript.Call(p.ToolCallID, p.ToolName, p.Input)}
	}
	if p, ok := fantasy.AsMessagePart[fantasy.ToolResultPart](part); ok && !p.ProviderExecuted {
		return readResult(p)
	}
	if p, ok := fantasy.AsMessagePart[fantasy.FilePart](part); ok {
		return []transcript.Part{{Kind: transcript.KindImage, MediaType: p.MediaType, Data: base64.StdEncoding.EncodeToString(p.Data)}}
	}
	// Gemini's reasoning carries the signature of the call after it, and must stay
	// where other reasoning has to go.
	if p, ok := fantasy.AsMessagePart[fantasy.ReasoningPart](part); ok && p.ProviderOptions[google] == nil {
		reasoning := transcript.Part{Kind: transcript.KindReasoning, Text: p.Text}
		if len(p.ProviderOptions) > 0 {
			reasoning.Opaque = binding.JSON(p.ProviderOptions)
		}
		return []transcript.Part{reasoning}
	}
	return []transcript.Part{binding.Opaque(part)}
}

// readResult leaves the outcome unknown short of an error, since tools such as
// shells report a failed command as ordinary text.
func readResult(p fantasy.ToolResultPart) []transcript.Part {
	parts := []transcript.Part{{Kind: transcript.KindResult, CallID: p.ToolCallID}}
	if out, ok := fantasy.AsToolResultOutputType[fantasy.ToolResultOutputContentText](p.Output); ok {
		parts[0].Text = out.Text
	} else if out, ok := fantasy.AsToolResultOutputType[fantasy.ToolResultOutputContentError](p.Output); ok {
		parts[0].Text, parts[0].Outcome = fmt.Sprint(out.Error), transcript.OutcomeFailed
	} else if out, ok := fantasy.AsToolResultOutputType[fantasy.ToolResultOutputContentMedia](p.Output); ok {
		parts[0].Text = out.Text
		parts = append(parts, transcript.Part{Kind: transcript.KindImage, CallID: p.ToolCallID, MediaType: out.MediaType, Data: out.Data})
	}
	return parts
}

func (dialect) Write(_ transcript.Role, parts []transcript.Part, was fantasy.MessagePart) fantasy.MessagePart {
	switch p := parts[0]; p.Kind {
	case transcript.KindCall:
		call, _ := fantasy.AsMessagePart[fantasy.ToolCallPart](was)
		call.ToolCallID, call.ToolName, call.Input = p.CallID, p.Tool, p.Args
		return call
	case transcript.KindResult:
		result, _ := fantasy.AsMessagePart[fantasy.ToolResultPart](was)
		result.ToolCallID, result.Output = p.CallID, fantasy.ToolResultOutputContentText{Text: p.Text}
		if p.Outcome == transcript.OutcomeFailed {
			result.Output = fantasy.ToolResultOutputContentError{Error: errors.New(p.Text)}
		} else if len(parts) > 1 {
			result.Output = fantasy.ToolResultOutputContentMedia{Text: p.Text, MediaType: parts[1].MediaType, Data: parts[1].Data}
		}
		return result
	}
	return fantasy.TextPart{Text: transcript.Render(transcript.Message{Parts: parts})}
}
