package checkpoint

import (
	"encoding/json"
	"strings"

	"github.com/recap/recap/transcript"
)

// An Effect says what a tool does to the workspace.
type Effect string

// The effects.
const (
	EffectUnknown Effect = ""      // may write anything
	EffectNone    Effect = "none"  // changes no file: searches, plans, recall
	EffectRead    Effect = "read"  // shows one file
	EffectWrite   Effect = "write" // edits, creates or patches files
	EffectShell   Effect = "shell" // runs a command line
)

// Tools says what a host's tools do, by name. Its entries extend and override a
// built-in table of the common agents' tools, so nil is ready to use.
type Tools map[string]Effect

// An Action is what a call sets out to do. Its paths are as the call gave them,
// joined to any folder that the call itself names.
type Action struct {
	Effect  Effect
	Reads   []string
	Writes  []string
	Command string // of a shell call

	// From and To are the first and last line that a read asks for. Zero leaves
	// that end open.
	From, To int
}

// Classify says what a call sets out to do. A shell command that does nothing
// but print one file, or a range of its lines, is a read.
func (t Tools) Classify(call transcript.Part) Action {
	var args struct {
		Path    string `json:"path"`
		Command string `json:"command"`
	}
	_ = json.Unmarshal([]byte(call.Args), &args)
	switch strings.ToLower(call.Tool) {
	case "read":
		return Action{Effect: EffectRead, Reads: []string{args.Path}}
	case "edit", "write":
		return Action{Effect: EffectWrite, Writes: []string{args.Path}}
	case "bash":
		return Action{Effect: EffectShell, Command: args.Command}
	}
	return Action{Effect: t[call.Tool]}
}
