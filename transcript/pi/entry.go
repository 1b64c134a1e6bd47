package pi

import (
	"cmp"
	"time"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// An entry holds the members of any type of entry, and those of its message.
type entry struct {
	kind, id, parent      string
	root                  bool
	dir, target           string
	time                  time.Time
	firstKept, customType string
	details, data         string // JSON

	role, model, stop string
	usage             transcript.Usage
	parts             []transcript.Part

	callID, tool     string
	command, output  string
	outcome          transcript.Outcome
	cancelled, unfed bool // unfed: kept from the model
}

func (e *entry) scan(s *jsonscan.Scanner) {
	*e = entry{parts: e.parts[:0]}
	for key := range s.Object() {
		switch key {
		case "type":
			e.kind = s.Text()
		case "id":
			e.id = s.Text()
		case "parentId":
			e.root = s.Peek() == 'n'
			e.parent = s.Text()
		case "timestamp":
			e.time = cmp.Or(record.Time(s), e.time)
		case "cwd":
			e.dir = s.Text()
		case "targetId":
			e.target = s.Text()
		case "firstKeptEntryId":
			e.firstKept = s.Text()
		case "details":
			e.details = s.Raw()
		case "data":
			e.data = s.Raw()
		case "message", "replacement":
			for key := range s.Object() {
				e.scanMessage(s, key)
			}
		default:
			e.scanMessage(s, key)
		}
	}
}

func (e *entry) scanMessage(s *jsonscan.Scanner, key string) {
	switch key {
	case "role":
		e.role = s.Text()
	case "content", "summary":
		e.parts = block.Content(s, e.parts)
	case "sections":
		for range s.Object() {
			e.parts = block.One(s, e.parts)
		}
	case "timestamp":
		if e.time.IsZero() {
			e.time = record.Time(s)
		}
	case "customType":
		e.customType = s.Text()
	case "model":
		e.model = s.Text()
	case "usage":
		e.usage = block.Usage(s)
	case "stopReason":
		e.stop = s.Text()
	case "toolCallId":
		e.callID = s.Text()
	case "toolName":
		e.tool = s.Text()
	case "isError":
		e.outcome = block.Outcome(s.Bool())
	case "command":
		e.command = s.Text()
	case "output":
		e.output = s.Text()
	case "exitCode":
		e.outcome = record.Exit(s.Raw())
	case "cancelled":
		e.cancelled = s.Bool()
	case "excludeFromContext":
		e.unfed = s.Bool()
	}
}

// message returns what the model sees of the entry, if it sees anything.
func (e *entry) message() (m transcript.Message, ok bool) {
	m = transcript.Message{Role: transcript.RoleUser, Parts: e.parts, Alias: e.id, Time: e.time}
	kind := e.kind
	if kind == "message" || kind == "" {
		kind = "role " + e.role
	}
	switch kind {
	case "role user":
	case "role system":
		m.Role = transcript.RoleSystem
	case "role assistant":
		m.Role, m.Model, m.Usage, m.Stop = transcript.RoleAssistant, e.model, e.usage, block.Stop(e.stop)
	case "role toolResult":
		m.Role = transcript.RoleTool
		m.Parts = block.Result(transcript.Part{CallID: e.callID, Tool: e.tool, Outcome: e.outcome}, e.parts)
	case "role bashExecution":
		if e.cancelled {
			e.outcome = transcript.OutcomeUnknown
		}
		m.Origin = transcript.OriginInjected
		m.Parts = []transcript.Part{{Kind: transcript.KindShell, Args: e.command, Text: e.output, Outcome: e.outcome}}
	case "custom_message", "role custom", "role hookMessage":
		m.Origin = transcript.OriginInjected
	case "compaction", "branch_summary", "role compactionSummary", "role branchSummary":
		m.Origin = transcript.OriginSummary
	case "context_edit":
		m.Role, m.Target = transcript.RoleEdit, e.target
	default:
		return transcript.Message{}, false
	}
	if e.unfed {
		return transcript.Message{}, false
	}
	return m, true
}
