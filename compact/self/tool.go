package self

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/toolarg"
	"github.com/recap/recap/transcript"
)

// ToolName is the name under which the agent is offered compaction.
const ToolName = "compact"

const (
	description = `Replace the older part of this conversation with a summary, to free context. ` +
		`Messages such as [ctx 128k/1m] give the tokens in use and the size of the window; [>200k] marks the range where tokens cost more. ` +
		`They are measurements, not requests. Call this at a real boundary, such as a finished task or a change of subject, and not in the middle of an edit or an investigation. ` +
		`The user's standing instructions, changed files and check results are always kept, and the original messages stay readable.`

	schema = `{
	"type": "object",
	"properties": {
		"instructions": {"type": "string", "description": "What the summary must preserve above all."},
		"summary": {"type": "string", "description": "Your own summary, used in place of a generated one. Carry names and values over exactly."},
		"continueAfterCompaction": {"type": "boolean", "description": "True if work remains or the user still awaits your answer."}
	},
	"required": ["continueAfterCompaction"],
	"additionalProperties": false
}`

	// accepted is the tool's answer. Many hosts record no outcome, so it is also
	// the proof in the conversation that the call succeeded.
	accepted = "Compaction is scheduled and runs before your next turn."

	maxInstructions = 2048 // code points

	// summaryPercent is the part of a summary's budget that is surely free: the
	// protected state may take half, and the frame a little more.
	summaryPercent = 45
)

// A request is the arguments of the tool.
type request struct {
	Instructions string `json:"instructions"`
	Summary      string `json:"summary"`
	Continue     *bool  `json:"continueAfterCompaction"`
}

// Tools returns the compact tool.
func (a *advisor) Tools() []transcript.Tool {
	return []transcript.Tool{toolarg.Tool(ToolName, description, schema, a.schedule)}
}

// schedule refuses now, while the agent can still mend it, whatever would make
// the compaction fail later.
func (a *advisor) schedule(ctx context.Context, r request) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	room := compact.BudgetFor(a.gauge.window).Share(summaryPercent)
	switch {
	case r.Continue == nil:
		return "", errors.New(`compact: "continueAfterCompaction" is required: true if work remains, false if not`)
	case utf8.RuneCountInString(r.Instructions) > maxInstructions:
		return "", fmt.Errorf(`compact: "instructions" may have at most %d characters`, maxInstructions)
	case !room.Fits(r.Summary):
		return "", fmt.Errorf(`compact: "summary" has %d characters and about %d fit; shorten it or leave it out`,
			utf8.RuneCountInString(r.Summary), utf8.RuneCountInString(room.Clip(r.Summary)))
	case a.called:
		return "", errors.New("compact: a compaction is already scheduled")
	}
	a.called = true
	return accepted, nil
}

// pending returns the request that the agent's latest reply made and the tool
// accepted. A later reply ends it, so a compaction that fails cannot loop.
func pending(recent []transcript.Message) (request, bool) {
	for i, m := range slices.Backward(recent) {
		if m.Role != transcript.RoleAssistant {
			continue
		}
		for _, call := range m.Parts {
			var r request
			if call.Kind == transcript.KindCall && call.Tool == ToolName && wasAccepted(call.CallID, recent[i+1:]) &&
				toolarg.Decode([]byte(call.Args), &r) == nil && r.Continue != nil {
				if strings.TrimSpace(r.Summary) == "" {
					r.Summary = ""
				}
				return r, true
			}
		}
		break
	}
	return request{}, false
}

func wasAccepted(callID string, after []transcript.Message) bool {
	return slices.ContainsFunc(after, func(m transcript.Message) bool {
		return m.Role == transcript.RoleTool && slices.ContainsFunc(m.Parts, func(p transcript.Part) bool {
			return p.CallID == callID && p.Outcome != transcript.OutcomeFailed && strings.HasPrefix(p.Text, accepted)
		})
	})
}
