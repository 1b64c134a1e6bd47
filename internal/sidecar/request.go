package sidecar

import (
	"encoding/json"

	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/pi"
)

// A request is an agent's call of the compact tool. Its progress is read from the
// entries, so that a restart can take up the run where it broke off.
type request struct {
	Instructions string `json:"instructions"`
	Summary      string `json:"summary"`
	Continue     bool   `json:"continueAfterCompaction"`

	accepted, compacted bool
}

func parseRequest(args []byte) *request {
	r := new(request)
	_ = json.Unmarshal(args, r) // the tool refuses what does not decode
	return r
}

// after returns the request that is open after an entry, if there is one.
func (r *request) after(e pi.Entry) *request {
	switch role := e.Message.Role; {
	case e.Type == "compaction" && r != nil:
		next := *r
		next.compacted = true
		return &next
	case role == transcript.RoleAssistant || role == transcript.RoleUser:
		r = nil
	}
	for _, p := range e.Message.Parts {
		switch {
		case p.Tool != self.ToolName:
		case p.Kind == transcript.KindCall && r == nil:
			r = parseRequest([]byte(p.Args))
		case p.Kind == transcript.KindResult && p.Outcome != transcript.OutcomeFailed && r != nil:
			next := *r
			next.accepted = true
			r = &next
		}
	}
	return r
}
