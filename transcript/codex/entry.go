package codex

import (
	"time"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// An entry holds the members of a line, and those of any type of payload.
type entry struct {
	kind    string
	time    time.Time
	payload string // as it is written

	item, id, role     string
	dir, branch, model string
	message, action    string
	encrypted          bool
	usage              transcript.Usage
	call               transcript.Part
	parts              []transcript.Part
}

func (e *entry) scan(s *jsonscan.Scanner) {
	*e = entry{parts: e.parts[:0]}
	for key := range s.Object() {
		switch key {
		case "type":
			e.kind = s.Text()
		case "timestamp":
			e.time = record.Time(s)
		case "payload":
			start := s.Offset()
			e.scanPayload(s)
			e.payload = s.Since(start)
		}
	}
}

func (e *entry) scanPayload(s *jsonscan.Scanner) {
	for key := range s.Object() {
		switch key {
		case "type":
			e.item = s.Text()
		case "id":
			e.id = s.Text()
		case "role":
			e.role = s.Text()
		case "cwd":
			e.dir = s.Text()
		case "model":
			e.model = s.Text()
		case "message":
			e.message = s.Text()
		case "action":
			e.action = s.Raw()
		case "encrypted_content":
			e.encrypted = s.Text() != ""
		case "content", "summary", "output":
			e.parts = block.Content(s, e.parts)
		case "call_id":
			e.call.CallID = s.Text()
		case "git", "info":
			e.scanPayload(s)
		case "branch":
			e.branch = s.Text()
		case "last_token_usage":
			e.usage = block.Usage(s)
		default:
			block.CallMember(s, key, &e.call)
		}
	}
}
