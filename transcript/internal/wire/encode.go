package wire

import (
	"iter"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
)

// Text that the encoders add.
const (
	Foreign  = "[Content in another provider's format was left out.]"
	Attached = "Attached to the result of call " // and its id
)

// Source returns the provider's own message if ms are all its pieces, untouched.
func (p Provider) Source(ms []transcript.Message) (message string, ok bool) {
	for i := range ms {
		own, ok := ms[i].Native.(*piece)
		if !ok || own.provider != p || own.index != i || own.count != len(ms) || i > 0 && own.source != message {
			return "", false
		}
		message = own.source
	}
	return message, len(ms) > 0
}

// Untouched returns the provider's own blocks of a message, if it still has them.
func (p Provider) Untouched(m *transcript.Message) (blocks []string, ok bool) {
	if own, ok := m.Native.(*piece); ok && own.provider == p {
		return own.blocks, true
	}
	return nil, false
}

// Block returns the block of a part of m, which has the given members, those
// that were kept of the provider's own, and its cache marker.
func (p Provider) Block(m *transcript.Message, part transcript.Part, members ...string) string {
	if part.Kind != transcript.KindImage { // what is kept of an image goes beside its URL
		members = append(members, p.Kept(part.Opaque)...)
	}
	if markers := jsonscan.Member(string(m.Extra), cacheKey); markers != "" {
		members = append(members, cacheKey, jsonscan.Member(markers, markerKey(part)))
	}
	return Object(members...)
}

// Plain returns the block of a part that is text or opaque, or "" if the part
// says nothing to this provider.
func (p Provider) Plain(m *transcript.Message, part transcript.Part) string {
	if part.Kind == transcript.KindOpaque && len(p.Kept(part.Opaque)) > 0 {
		return p.Block(m, part)
	}
	if text := transcript.Render(transcript.Message{Parts: []transcript.Part{part}}); text != "" {
		return p.Block(m, part, "type", `"text"`, "text", Quote(text))
	}
	return ""
}

// Text returns a block of text.
func Text(text string) string { return Object("type", `"text"`, "text", Quote(text)) }

// Content returns a list of blocks, as a string if it is nothing but one text.
func Content(blocks []string) string {
	if len(blocks) == 1 && len(Members(blocks[0], "type", "text")) == 0 && jsonscan.Member(blocks[0], "type") == `"text"` {
		return jsonscan.Member(blocks[0], "text")
	}
	return Array(blocks)
}

// Results yields each result of a tool message with the parts that belong to it.
func Results(parts []transcript.Part) iter.Seq2[transcript.Part, []transcript.Part] {
	return func(yield func(transcript.Part, []transcript.Part) bool) {
		for len(parts) > 0 {
			end := 1
			for end < len(parts) && parts[end].Kind != transcript.KindResult {
				end++
			}
			if !yield(parts[0], parts[1:end]) {
				return
			}
			parts = parts[end:]
		}
	}
}

// Runs yields the runs of messages to which role gives the same name.
func Runs(ms []transcript.Message, role func(*transcript.Message) string) iter.Seq2[string, []transcript.Message] {
	return func(yield func(string, []transcript.Message) bool) {
		for len(ms) > 0 {
			name, end := role(&ms[0]), 1
			for end < len(ms) && role(&ms[end]) == name {
				end++
			}
			if !yield(name, ms[:end]) {
				return
			}
			ms = ms[end:]
		}
	}
}

// Opening splits off the system messages that open a list.
func Opening(ms []transcript.Message) (system, rest []transcript.Message) {
	n := 0
	for n < len(ms) && ms[n].Role == transcript.RoleSystem {
		n++
	}
	return ms[:n], ms[n:]
}

// IsURL reports whether an image's Data is a URL. Base64 has no colon.
func IsURL(data string) bool { return strings.Contains(data[:min(len(data), 16)], ":") }
