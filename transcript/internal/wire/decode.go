// Package wire is what the converters to and from providers' message lists have
// in common.
//
// What a provider's block holds beyond the neutral fields goes into the part's
// Opaque as {"<provider>":{...}}, so that no other provider is sent it. Cache
// markers move from turn to turn, so they are not content and go into Extra.
package wire

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// A Provider names a wire format.
type Provider string

const cacheKey = "cache_control"

// A piece is the Native of a message. One message of a provider's may be cut
// into several, so that each has one author or one result.
type piece struct {
	provider     Provider
	source       string   // the provider's message
	index, count int      // among the pieces of source
	blocks       []string // the piece's share of the content
}

// Decode converts an array of messages, each with decode.
func Decode(data []byte, decode func(message string) ([]transcript.Message, error)) ([]transcript.Message, error) {
	s := jsonscan.New(string(data))
	if s.Peek() != '[' {
		return nil, errors.New("the messages must be a JSON array")
	}
	var ms []transcript.Message
	for i := range s.Array() {
		raw := strings.Clone(s.Raw()) // or a message that is kept would keep the whole request
		pieces, err := decode(raw)
		if s.Err() != nil {
			err = s.Err()
		} else if jsonscan.TextMember(raw, "role") == "" {
			err = errors.New("it is not an object with a role")
		}
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		ms = append(ms, pieces...)
	}
	if err := s.End(); err != nil {
		return nil, err
	}
	return ms, nil
}

// Blocks returns a message's content as a list of blocks.
func Blocks(content string) []string {
	if len(content) > len(`""`) && content[0] == '"' {
		return []string{`{"type":"text","text":` + content + `}`}
	}
	return jsonscan.Elements(content)
}

// Message converts a provider's message, given its blocks and the members that
// the neutral form has no place for. A user's message is cut at each result and
// each further text, which undoes the merging of an encoder.
func (p Provider) Message(source string, m transcript.Message, blocks, rest []string) ([]transcript.Message, error) {
	if len(blocks) > block.MaxPerMessage {
		return nil, record.TooMany(block.MaxPerMessage, "content blocks in a message")
	}
	var ms []transcript.Message
	var markers []string
	first, next := 0, m
	m.Parts = nil // those given open the first piece
	cut := func(end int) {
		if extra := slices.Concat(p.wrap(rest), Provider(cacheKey).wrap(markers)); len(extra) > 0 {
			next.Extra = []byte(Object(extra...))
		}
		next.Native = &piece{provider: p, source: source, index: len(ms), blocks: blocks[first:end]}
		ms, markers, first, next = append(ms, next), nil, end, m
	}
	for i, raw := range blocks {
		parts, err := p.parts(raw)
		if err != nil {
			return nil, err
		} else if len(parts) == 0 {
			continue
		}
		if kind := parts[0].Kind; m.Role == transcript.RoleUser {
			if len(next.Parts) > 0 && (kind == transcript.KindResult || next.Role == transcript.RoleTool || kind == transcript.KindText && next.Has(kind)) {
				cut(i)
			}
			if kind == transcript.KindResult {
				next.Role = transcript.RoleTool
			} else if text := parts[0].Text; record.HasPrefix(text, Attached) || record.HasPrefix(text, "<system-reminder>") && record.Tagged(text) {
				next.Origin = transcript.OriginInjected
			}
		}
		next.Parts = append(next.Parts, parts...)
		if marker := jsonscan.Member(raw, cacheKey); marker != "" && marker != "null" {
			markers = append(markers, markerKey(parts[0]), marker)
		}
	}
	cut(len(blocks))
	for i := range ms {
		ms[i].Native.(*piece).count = len(ms)
	}
	return ms, nil
}

// parts converts a block, and keeps what the neutral fields do not hold.
func (p Provider) parts(raw string) ([]transcript.Part, error) {
	s := jsonscan.New(raw)
	parts := block.One(s, nil)
	for i := range parts {
		switch part := &parts[i]; {
		case part.Kind == transcript.KindOpaque:
			part.Opaque = p.Keep(Members(part.Opaque, cacheKey))
		case i > 0 || part.Kind == transcript.KindReasoning:
		case part.Kind == transcript.KindImage && jsonscan.Member(raw, "image_url") != "":
			part.Opaque = p.Keep(Members(jsonscan.Member(raw, "image_url"), "url"))
		default:
			rest := Members(raw, cacheKey, "type", "text", "refusal", "source", "id", "name", "input", "function", "custom", "tool_use_id", "content", "is_error")
			if jsonscan.Member(raw, "custom") != "" {
				rest = append(rest, "type", `"custom"`)
			}
			part.Opaque = p.Keep(rest)
		}
	}
	return parts, s.Err()
}

// Keep returns the Opaque that holds some members for this provider alone.
func (p Provider) Keep(members []string) string {
	if len(members) == 0 {
		return ""
	}
	return Object(p.wrap(members)...)
}

// Kept returns the members that an Opaque or Extra holds for this provider.
func (p Provider) Kept(opaque string) []string { return Members(jsonscan.Member(opaque, string(p))) }

func (p Provider) wrap(members []string) []string {
	if len(members) == 0 {
		return nil
	}
	return []string{string(p), Object(members...)}
}

// markerKey names a part in a way that survives the removal of its neighbours,
// and the pruning of a result.
func markerKey(p transcript.Part) string {
	if p.CallID != "" {
		return p.CallID
	}
	digest := transcript.Message{Parts: []transcript.Part{p}}.Digest()
	return hex.EncodeToString(digest[:6])
}
