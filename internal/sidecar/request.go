package sidecar

import (
	"encoding/json"

	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/pi"
)

// A request is the progress of an agent's wish to compact and go on. It is read
// from the entries, so that a restart can take up the run where it broke off.
type request uint8

const (
	none request = iota
	called
	accepted
	compacted
)

func (r request) after(e pi.Entry) request {
	switch {
	case e.Type == "compaction":
		if r == accepted {
			return compacted
		}
		return r
	case e.Message.Role == transcript.RoleAssistant || e.Message.Role == transcript.RoleUser:
		r = none
	}
	for _, p := range e.Message.Parts {
		switch {
		case p.Tool != self.ToolName:
		case p.Kind == transcript.KindCall && continues([]byte(p.Args)):
			r = called
		case p.Kind == transcript.KindResult && p.Outcome != transcript.OutcomeFailed && r == called:
			r = accepted
		}
	}
	return r
}

// continues reports whether a call of the compact tool asks for another turn.
func continues(args []byte) bool {
	var call struct{ ContinueAfterCompaction bool }
	return json.Unmarshal(args, &call) == nil && call.ContinueAfterCompaction
}
