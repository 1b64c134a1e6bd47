package wire_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/anthropic"
	"github.com/recap/recap/transcript/openai"
)

// A converter comes with its provider's rules, written apart from the encoder.
type converter struct {
	name   string
	decode func([]byte) ([]transcript.Message, error)
	encode func([]transcript.Message) json.RawMessage
	accept func([]message) error
	sample string // has all that a request may, in the form that the encoder writes
}

type message struct {
	Role       string
	Content    content
	ToolCalls  []struct{ ID string } `json:"tool_calls"`
	ToolCallID string                `json:"tool_call_id"`
}

type content []struct {
	Type, Text, ID, Signature string
	Input                     map[string]any
	ToolUseID                 string `json:"tool_use_id"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	type blocks content
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	return json.Unmarshal(data, (*blocks)(c))
}

func (c converter) check(encoded []byte) error {
	var ms []message
	if err := json.Unmarshal(encoded, &ms); err != nil {
		return err
	}
	if len(ms) > 0 && ms[len(ms)-1].Role == "assistant" {
		return errors.New("the list ends with a reply")
	}
	return c.accept(ms)
}

var toolUseID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func anthropicAccepts(ms []message) error {
	var open, used []string
	for i, m := range ms {
		if m.Role != []string{"user", "assistant"}[i%2] || len(m.Content) == 0 {
			return fmt.Errorf("message %d is empty or out of turn", i)
		}
		for _, b := range m.Content {
			switch {
			case b.Type == "tool_result" && len(open) > 0 && open[0] == b.ToolUseID:
				open = open[1:]
			case b.Type == "tool_result" || m.Role == "user" && len(open) > 0:
				return fmt.Errorf("message %d does not open with the results of %v", i, open)
			case b.Type == "tool_use" && b.Input != nil && toolUseID.MatchString(b.ID) && !slices.Contains(used, b.ID):
				open, used = append(open, b.ID), append(used, b.ID)
			case b.Type == "tool_use", b.Type == "text" && strings.TrimSpace(b.Text) == "", b.Type == "thinking" && b.Signature == "", b.Type == "image_url":
				return fmt.Errorf("message %d has the bad block %+v", i, b)
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("%v have no result", open)
	}
	return nil
}

func openAIAccepts(ms []message) error {
	var open []string
	for i, m := range ms {
		switch {
		case m.Role == "tool" && len(open) > 0 && open[0] == m.ToolCallID && len(m.Content) > 0 && m.Content[len(m.Content)-1].Type == "text":
			open = open[1:]
		case m.Role == "tool" || len(open) > 0:
			return fmt.Errorf("message %d is not the text result of %v", i, open)
		case i > 0 && (m.Role == ms[i-1].Role || m.Role == "system") || len(m.Content)+len(m.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty or out of turn", i)
		}
		for _, call := range m.ToolCalls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("%v have no result", open)
	}
	return nil
}

var converters = []converter{{
	name: "anthropic", decode: anthropic.Decode, accept: anthropicAccepts,
	encode: func(ms []transcript.Message) json.RawMessage {
		_, messages := anthropic.Encode(ms)
		return messages
	},
	sample: `[{"role":"user", "content":[
		{"type":"document","source":{"type":"file","file_id":"f1"},"cache_control":{"type":"ephemeral","ttl":"1h"}},
		{"type":"image","source":{"type":"url","url":"https://example.com/a.png"}},{"type":"text","text":"Fix <it>."}]},
	{"role":"assistant", "content":[{"type":"thinking","thinking":"Hm.","signature":"c2ln"},{"type":"redacted_thinking","data":"ZW5j"},
		{"type":"server_tool_use","id":"s1","name":"web_search","input":{"query":"q"}},
		{"type":"web_search_tool_result","tool_use_id":"s1","content":[{"type":"web_search_result","encrypted_content":"e"}]},
		{"type":"text","text":"Found.","citations":[{"cited_text":"x"}]},
		{"type":"tool_use","id":"c1","name":"shot","input":{"n":1.50},"caller":{"type":"direct"}},{"type":"tool_use","id":"c2","name":"bash","input":{}}]},
	{"role":"user", "content":[
		{"type":"tool_result","tool_use_id":"c1","content":[{"type":"text","text":"Taken."},
			{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}},{"type":"tool_reference","tool_name":"crop"}]},
		{"type":"tool_result","tool_use_id":"c2","content":"exit 1","is_error":true,"cache_control":{"type":"ephemeral"}},
		{"type":"text","text":"<system-reminder>Be brief.</system-reminder>"},{"type":"text","text":"Go on.","cache_control":{"type":"ephemeral"}}]}]`,
}, {
	name: "openai", decode: openai.Decode, encode: openai.Encode, accept: openAIAccepts,
	sample: `[{"role":"developer", "content":"Be brief."},
	{"role":"user", "name":"ann","content":[{"type":"text","text":"Fix <it>.","cache_control":{"type":"ephemeral"}},
		{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA","detail":"low"}},{"type":"file","file":{"file_id":"f1"}}]},
	{"role":"assistant", "content":null,"reasoning":"Hm.","reasoning_details":[{"signature":"c2ln"}],"tool_calls":[
		{"id":"c1","type":"function","function":{"name":"bash","arguments":"{\"n\": 1"},"extra_content":{"google":{"thought_signature":"c2ln"}}},
		{"id":"c2","type":"custom","custom":{"name":"patch","input":"*** Begin"}}]},
	{"role":"tool", "tool_call_id":"c1","name":"bash","content":""},
	{"role":"tool", "tool_call_id":"c2","content":[{"type":"text","text":"Done.","cache_control":{"type":"ephemeral"}}]},
	{"role":"assistant", "content":"Patched.","reasoning_content":"Easy."},
	{"role":"user", "content":"Go on."}]`,
}}
