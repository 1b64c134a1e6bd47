package anthropic

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/wire"
)

// Encode returns the "messages" array of a request, and the text of the system
// messages that open ms, which the API takes apart.
//
// The list is one that the API accepts. It is repaired as by [transcript.Repair],
// adjacent messages of one role are merged with results first, call ids are made
// unique, and reasoning that Anthropic did not sign is left out.
func Encode(ms []transcript.Message) (system string, messages json.RawMessage) {
	opening, ms := wire.Opening(transcript.Repair(ms))
	var texts, out []string
	for _, m := range opening {
		texts = append(texts, m.Text())
	}
	e := encoder{taken: map[string]int{}, ids: map[string]string{}}
	for role, run := range wire.Runs(ms, roleOf) {
		out = append(out, e.message(role, run))
	}
	return strings.Join(texts, "\n\n"), json.RawMessage(wire.Array(out))
}

// roleOf sends a later system message as the user's, unless the host wrote it
// as one: moving it to the front would spoil the cache.
func roleOf(m *transcript.Message) string {
	if _, own := provider.Untouched(m); m.Role == transcript.RoleAssistant || m.Role == transcript.RoleSystem && own {
		return string(m.Role)
	}
	return "user"
}

type encoder struct {
	taken map[string]int    // how often a call id was wanted
	ids   map[string]string // what the latest call of each id is sent as
}

func (e *encoder) message(role string, run []transcript.Message) string {
	renamed := false
	for i := range run {
		renamed = e.rename(&run[i]) || renamed
	}
	if source, ok := provider.Source(run); ok && !renamed && jsonscan.TextMember(source, "role") == role {
		return source
	}
	var blocks []string
	for i := range run {
		if own, ok := provider.Untouched(&run[i]); ok && !renamed {
			blocks = append(blocks, own...)
		} else {
			blocks = e.appendBlocks(blocks, &run[i])
		}
	}
	if len(blocks) == 0 {
		blocks = []string{wire.Text(wire.Foreign)}
	}
	return wire.Object(append([]string{"role", wire.Quote(role), "content", wire.Array(blocks)}, provider.Kept(string(run[0].Extra))...)...)
}

// rename finds ids that the API accepts for a message's calls, and reports
// whether a call or result of the message is affected.
func (e *encoder) rename(m *transcript.Message) (renamed bool) {
	for _, p := range m.Parts {
		if p.Kind == transcript.KindCall {
			base := strings.Map(idRune, p.CallID)
			id := base
			for ; e.taken[id] > 0; id = base + "_" + strconv.Itoa(e.taken[base]) {
				e.taken[base]++
			}
			e.taken[id], e.ids[p.CallID] = 1, id
		}
		if p.Kind == transcript.KindCall || p.Kind == transcript.KindResult {
			renamed = renamed || e.ids[p.CallID] != p.CallID
		}
	}
	return renamed
}

func idRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
		return r
	}
	return '_'
}

func (e *encoder) appendBlocks(blocks []string, m *transcript.Message) []string {
	if m.Role == transcript.RoleTool {
		for result, attached := range wire.Results(m.Parts) {
			blocks = append(blocks, e.result(m, result, attached))
		}
		return blocks
	}
	for _, p := range m.Parts {
		if b := e.block(m, p); b != "" {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (e *encoder) block(m *transcript.Message, p transcript.Part) string {
	switch p.Kind {
	case transcript.KindReasoning:
		return thinking(p)
	case transcript.KindCall:
		return provider.Block(m, p, "type", `"tool_use"`, "id", wire.Quote(e.ids[p.CallID]), "name", wire.Quote(p.Tool), "input", input(p.Args))
	case transcript.KindImage:
		source := wire.Object("type", `"base64"`, "media_type", wire.Quote(p.MediaType), "data", wire.Quote(p.Data))
		if wire.IsURL(p.Data) {
			source = wire.Object("type", `"url"`, "url", wire.Quote(p.Data))
		}
		return provider.Block(m, p, "type", `"image"`, "source", source)
	}
	return provider.Plain(m, p)
}

func (e *encoder) result(m *transcript.Message, result transcript.Part, attached []transcript.Part) string {
	text, failed := result.Text, ""
	if result.Outcome == transcript.OutcomeFailed {
		if failed = "true"; strings.TrimSpace(text) == "" {
			text = "The call failed." // the API refuses an error without content
		}
	}
	var blocks []string
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, wire.Text(text))
	}
	for _, p := range attached {
		if b := e.block(&transcript.Message{}, p); b != "" {
			blocks = append(blocks, b)
		}
	}
	content := wire.Quote(text)
	if len(attached) > 0 && len(blocks) > 0 {
		content = wire.Array(blocks)
	}
	return provider.Block(m, result, "type", `"tool_result"`, "tool_use_id", wire.Quote(e.ids[result.CallID]), "content", content, "is_error", failed)
}

// thinking returns reasoning as it was signed. Other providers' reasoning has
// JSON or the name of a field for an Opaque.
func thinking(p transcript.Part) string {
	switch {
	case p.Opaque == "" || strings.HasPrefix(p.Opaque, "reasoning"):
		return ""
	case p.Opaque[0] != '{':
		return wire.Object("type", `"thinking"`, "thinking", wire.Quote(p.Text), "signature", wire.Quote(p.Opaque))
	case jsonscan.TextMember(p.Opaque, "type") == "redacted_thinking":
		return p.Opaque
	}
	return ""
}

// input returns a call's arguments as the object that the API demands.
func input(args string) string {
	switch trimmed := strings.TrimSpace(args); {
	case trimmed == "":
		return "{}"
	case trimmed[0] == '{' && json.Valid([]byte(args)):
		return args
	}
	return wire.Object("input", wire.Quote(args))
}
