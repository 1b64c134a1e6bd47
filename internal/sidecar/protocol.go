package sidecar

import (
	"encoding/json"

	"github.com/recap/recap/transcript"
)

// Protocol is the version of the messages in this file, which
// bindings/pi/src/protocol.ts repeats. Both sides must have the same.
const Protocol = 1

// openParams are those of "open", which comes first and once.
type openParams struct {
	Protocol int             `json:"protocol"`
	Header   json.RawMessage `json:"header"` // the first line of pi's session
	File     string          `json:"file"`   // where pi keeps it, if anywhere

	AgentDir   string `json:"agentDir"`
	ProjectDir string `json:"projectDir"` // empty unless the user trusts the project

	Settings        json.RawMessage `json:"settings"` // the "recap" key of pi's settings
	CompactionModel string          `json:"compactionModel"`
}

type opened struct {
	Tools    []transcript.Tool `json:"tools"`
	Commands []completion      `json:"commands"`
	Known    string            `json:"known,omitempty"` // the last entry read from the file
}

type completion struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description"`
}

// state is what each later call reports of pi.
type state struct {
	Entries    []json.RawMessage  `json:"entries"` // those not sent before, in file order; repeats are ignored
	Leaf       string             `json:"leaf"`
	Model      modelInfo          `json:"model"`
	Compaction compactionSettings `json:"compaction"`
}

func (s state) reported() state { return s }

type modelInfo struct {
	Name      string `json:"name"` // provider/id
	Window    int    `json:"window"`
	MaxTokens int    `json:"maxTokens"`
}

// compactionSettings are pi's own.
type compactionSettings struct {
	Enabled        *bool                         `json:"enabled"`
	ReserveTokens  int                           `json:"reserveTokens"`
	ModelOverrides map[string]compactionSettings `json:"modelOverrides"`
}

// syncParams are those of "sync", which only reports.
type syncParams struct {
	state
	Starting bool `json:"starting"` // the session was just loaded, and no prompt is on its way
}

// promptParams are those of "prompt", before a user's message is stored.
type promptParams struct {
	state
	Text string `json:"text"`
}

// compactParams are those of "compact", when pi has decided to.
type compactParams struct {
	state
	Reason       string `json:"reason"` // manual, threshold or overflow
	Instructions string `json:"instructions"`
	FirstKept    string `json:"firstKept"` // pi's cut
}

// toolParams are those of "tool".
type toolParams struct {
	state
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

// commandParams are those of "command", for /recap.
type commandParams struct {
	state
	Line     string            `json:"line"`
	Offers   []offer           `json:"offers"`
	Packages []json.RawMessage `json:"packages"` // pi's setting: sources, or objects that have one
}

// An offer is a tool or command of some extension.
type offer struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Source string `json:"source"`
}

// effects answer every call after "open" with what pi should do.
type effects struct {
	Widget  []string `json:"widget"`
	Notices []notice `json:"notices,omitempty"`

	Entries []draft `json:"entries,omitempty"` // to append after a turn
	Slack   *slack  `json:"slack,omitempty"`

	Compaction *compaction `json:"compaction,omitempty"` // with neither this nor Cancel, pi summarises
	Cancel     bool        `json:"cancel,omitempty"`

	StartCompaction *compactionOrder `json:"startCompaction,omitempty"`
	Message         *message         `json:"message,omitempty"` // to add to the context, after any compaction
	TriggerTurn     bool             `json:"triggerTurn,omitempty"`

	Result *toolResult `json:"result,omitempty"`
}

// A slack tells pi which of the next turns need not wait for an answer: those
// that together add fewer than Tokens, while its own count stays below Until.
type slack struct {
	Tokens int `json:"tokens"`
	Until  int `json:"until"`
}

type notice struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

type compactionOrder struct {
	Instructions string `json:"customInstructions"`
}

type toolResult struct {
	Text      string `json:"text"`
	Failed    bool   `json:"failed,omitempty"`
	Terminate bool   `json:"terminate,omitempty"` // the run ends here
}

// A draft is an entry for pi to append. One of its bodies is set.
type draft struct {
	Type string `json:"type"`
	*compaction
	*message
	*contextEdit
}

type compaction struct {
	Summary   string  `json:"summary"`
	FirstKept *string `json:"firstKeptEntryId"` // null keeps nothing
	Details   struct {
		Recap provenance `json:"recap"`
	} `json:"details"`
}

type provenance struct {
	Through transcript.ID `json:"through"`
	Reason  string        `json:"reason"`
	Path    string        `json:"path"`
}

// A message is the body of a custom_message entry, or with Data of a custom one.
type message struct {
	CustomType string `json:"customType"`
	Content    string `json:"content,omitempty"`
	Display    bool   `json:"display"`
	Data       any    `json:"data,omitempty"`
}

type contextEdit struct {
	Target      string `json:"targetId"`
	Replacement struct {
		Content []block `json:"content"`
	} `json:"replacement"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Data     string `json:"data,omitempty"`
	MimeType string `json:"mimeType,omitempty"`
}

// modelParams are those of the callbacks "describe", which returns a modelInfo,
// and "complete", which returns pi's assistant message.
type modelParams struct {
	Model      string `json:"model"`
	Background bool   `json:"background,omitempty"` // it belongs to no call
	System     string `json:"system,omitempty"`
	User       string `json:"user,omitempty"`
	MaxTokens  int    `json:"maxTokens,omitempty"`
}
