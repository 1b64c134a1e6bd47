// Package codex reads the sessions of the Codex CLI.
//
// Each response item becomes a message, and [transcript.Repair] joins those of
// one reply. Events repeat the items, so only their token counts are used.
package codex

import (
	"cmp"
	"strings"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// Read reads a session file in UTF-8. The result shares memory with data, which
// must not change afterwards.
func Read(data []byte) (*transcript.File, error) {
	r := reader{Builder: record.New("codex", data), tools: map[string]string{}}
	r.Lines(r.entry.scan, r.use)
	return r.Finish()
}

type reader struct {
	*record.Builder
	entry entry
	model string
	tools map[string]string // names by call id
	reply transcript.ID     // the first message of a reply whose usage is to come
}

func (r *reader) use() {
	e := &r.entry
	m := transcript.Message{Parts: e.parts, Alias: r.Index(), Time: e.time}
	switch e.kind {
	case "session_meta": // repeats on resuming, and a fork repeats its parent's
		r.ID = cmp.Or(r.ID, e.id)
		r.Locate(e.dir, e.branch)
	case "turn_context":
		r.model = cmp.Or(e.model, r.model)
		r.Locate(e.dir, "")
	case "event_msg":
		if e.usage != (transcript.Usage{}) && r.reply > 0 {
			r.Messages[r.reply-1].Usage, r.reply = e.usage, 0
		}
	case "compacted":
		m.Origin, m.Parts = transcript.OriginSummary, []transcript.Part{{Kind: transcript.KindText, Text: e.message}}
		if e.message != "" {
			r.AddUser(m, divide)
		}
	case "response_item":
		r.addItem(m)
	default:
		if e.item == "message" || strings.HasSuffix(e.item, "_call") || strings.HasSuffix(e.item, "_call_output") {
			r.Unknown(e.kind)
		}
	}
}

func (r *reader) addItem(m transcript.Message) {
	e := &r.entry
	switch {
	case e.item == "message" && e.role == "user":
		r.AddUser(m, divide)
	case e.item == "message" && e.role == "assistant":
		r.addReply(m, m.Parts...)
	case e.item == "message" && (e.role == "developer" || e.role == "system"):
		m.Role = transcript.RoleSystem
		r.Add(m)
	case e.item == "reasoning":
		p := transcript.Part{Kind: transcript.KindReasoning, Text: m.Text()}
		if e.encrypted {
			p.Opaque = e.payload
		}
		if p.Text != "" || p.Opaque != "" {
			r.addReply(m, p)
		}
	case e.item == "function_call" || e.item == "custom_tool_call" || e.item == "local_shell_call":
		e.call.Kind, e.call.Tool = transcript.KindCall, cmp.Or(e.call.Tool, "shell")
		if e.call.Args == "" {
			e.call.Args = e.action
		}
		r.tools[e.call.CallID] = e.call.Tool
		r.addReply(m, e.call)
	case e.item == "function_call_output" || e.item == "custom_tool_call_output":
		m.Role = transcript.RoleTool
		m.Parts = block.Result(transcript.Part{CallID: e.call.CallID, Tool: r.tools[e.call.CallID]}, m.Parts)
		result := &m.Parts[0]
		result.Text = unwrap(result.Text)
		result.Outcome = outcome(result.Text)
		r.Add(m)
	case strings.HasSuffix(e.item, "_call") && e.call.Tool == "": // run by the provider, such as a web search
		r.addReply(m, transcript.Part{Kind: transcript.KindOpaque, Opaque: e.payload})
	case e.role == "user" || e.role == "assistant" || e.role == "developer" || e.call.Args != "":
		r.Unknown(e.item)
	}
}

func (r *reader) addReply(m transcript.Message, parts ...transcript.Part) {
	opens := r.Head == 0 || r.Messages[r.Head-1].Role != transcript.RoleAssistant
	m.Role, m.Model, m.Parts = transcript.RoleAssistant, r.model, parts
	if r.Add(m); opens {
		r.reply = r.Head
	}
}

// divide tells Codex's text from the person's.
func divide(text string) (injected, human string) {
	if record.HasPrefix(text, "# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Diff comments") {
		const heading = "## My request for Codex:"
		if i := strings.LastIndex(text, heading); i >= 0 {
			return text[:i], strings.TrimSpace(text[i+len(heading):])
		}
	}
	if record.Tagged(text) || record.HasPrefix(text,
		"# AGENTS.md instructions", "<skill>", "<image>", "<image name=", "</image>", "<heartbeat>",
		"Another language model started to solve this problem", "Warning: apply_patch was requested via",
		"Warning: The maximum number of unified exec processes") {
		return text, ""
	}
	return "", text
}
