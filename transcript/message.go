package transcript

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// An ID is a message's arrival number in its session, counted from 1 and never
// reused. Zero means that the message has not been archived.
type ID int

// String returns the form that summaries and tools use, such as "#14".
func (id ID) String() string { return "#" + strconv.Itoa(int(id)) }

// A Role says who a message is from.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool" // holds results, and the images that belong to them
	// RoleEdit amends the earlier message that [Message.Target] names, for the
	// rest of the branch. Its parts replace the target's; none removes the target.
	RoleEdit Role = "edit"
)

// An Origin tells a person's words from other text that arrives in the user's
// role. Only a person's words carry authority.
type Origin string

// The origins.
const (
	OriginAuthor   Origin = ""         // written by whom the role names
	OriginInjected Origin = "injected" // added by the host: reminders, environment, command output
	OriginSummary  Origin = "summary"  // stands for earlier messages
	OriginHint     Origin = "hint"     // added by recap: usage, locators, memories
)

// A Stop says why a model's reply ended early. It is empty for a whole reply.
type Stop string

// The reasons for an early end.
const (
	StopLength  Stop = "length"
	StopError   Stop = "error"
	StopAborted Stop = "aborted"
)

// A Message is one entry of a conversation, in a form that no provider owns.
// Role and Parts are its content; the other fields describe it.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts,omitempty"`

	// ID and Parent place the message in its session's tree. Readers and the
	// Engine set them; a host leaves them zero.
	ID     ID `json:"id,omitempty"`
	Parent ID `json:"parent,omitempty"`

	Alias  string    `json:"alias,omitempty"`  // the host's own id for the message
	Target string    `json:"target,omitempty"` // for RoleEdit, the Alias of the amended message
	Origin Origin    `json:"origin,omitempty"`
	Time   time.Time `json:"time,omitzero"`

	// Dir and Branch are the working directory and git branch from this message
	// on. They are empty where unknown or unchanged.
	Dir    string `json:"dir,omitempty"`
	Branch string `json:"branch,omitempty"`

	Model string `json:"model,omitempty"`
	Usage Usage  `json:"usage,omitzero"`
	Stop  Stop   `json:"stop,omitempty"`

	// Extra is provider data about the whole message, such as a cache marker. It
	// is archived but is not content, so it may differ from turn to turn.
	Extra json.RawMessage `json:"extra,omitempty"`

	// Native is the host's own value for the message. It is never read or stored.
	// It comes back in a view, and is nil there if the content had to change.
	Native any `json:"-"`
}

// A Kind says what a [Part] holds.
type Kind string

// The kinds of part, with the fields that each uses. Any may carry Opaque.
const (
	KindText      Kind = "text"      // Text
	KindReasoning Kind = "reasoning" // Text; Opaque holds a signature or ciphertext
	KindCall      Kind = "call"      // CallID, Tool, Args
	KindResult    Kind = "result"    // CallID, Text, Outcome, and Tool if known
	KindImage     Kind = "image"     // MediaType, Data, and CallID if it belongs to a result
	KindShell     Kind = "shell"     // a command that the user ran: Args is the command line; Text, Outcome
	KindOpaque    Kind = "opaque"    // a block that only its provider understands
)

// An Outcome is what the host reports of a tool call. Many hosts report nothing.
type Outcome string

// The outcomes.
const (
	OutcomeUnknown Outcome = ""
	OutcomeOK      Outcome = "ok"
	OutcomeFailed  Outcome = "failed"
)

// A Part is one block of a message.
type Part struct {
	Kind      Kind    `json:"kind"`
	Text      string  `json:"text,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Tool      string  `json:"tool,omitempty"`
	Args      string  `json:"args,omitempty"` // as the model wrote them: usually a JSON object, sometimes raw text
	Outcome   Outcome `json:"outcome,omitempty"`
	MediaType string  `json:"media_type,omitempty"`
	Data      string  `json:"data,omitempty"`   // base64, or a URL
	Opaque    string  `json:"opaque,omitempty"` // provider data, kept byte for byte
}

// User returns a message of a person's words.
func User(text string) Message {
	return Message{Role: RoleUser, Parts: []Part{{Kind: KindText, Text: text}}}
}

// Assistant returns a model's reply: the text, if there is any, and then calls.
func Assistant(text string, calls ...Part) Message {
	m := Message{Role: RoleAssistant}
	if text != "" {
		m.Parts = []Part{{Kind: KindText, Text: text}}
	}
	m.Parts = append(m.Parts, calls...)
	return m
}

// Call returns the part with which a model calls a tool.
func Call(id, tool, args string) Part {
	return Part{Kind: KindCall, CallID: id, Tool: tool, Args: args}
}

// Result returns the message that answers the call with the given id.
func Result(callID, text string, outcome Outcome) Message {
	return Message{Role: RoleTool, Parts: []Part{{Kind: KindResult, CallID: callID, Text: text, Outcome: outcome}}}
}

// Human reports whether a person wrote the message.
func (m Message) Human() bool { return m.Role == RoleUser && m.Origin == OriginAuthor }

// Text returns the message's text parts, joined by newlines.
func (m Message) Text() string {
	var texts []string
	for i := range m.Parts {
		if m.Parts[i].Kind == KindText {
			texts = append(texts, m.Parts[i].Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Has reports whether the message has a part of the given kind.
func (m Message) Has(kind Kind) bool {
	for i := range m.Parts {
		if m.Parts[i].Kind == kind {
			return true
		}
	}
	return false
}
