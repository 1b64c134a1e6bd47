package claude

import (
	"time"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// An entry holds the members of any type of entry, and those of its message.
type entry struct {
	kind, id, session, agent string
	dir, branch              string
	time                     time.Time
	sidechain, meta          bool
	summary, apiError        bool
	attachment               string // its type
	operation, prompt        string // on the queue
	answers                  string // a JSON object of questions and the user's answers

	role, reply, model, stop string
	usage                    transcript.Usage
	parts                    []transcript.Part
}

func (e *entry) scan(s *jsonscan.Scanner) {
	*e = entry{parts: e.parts[:0]}
	for key := range s.Object() {
		switch key {
		case "type":
			e.kind = s.Text()
		case "uuid":
			e.id = s.Text()
		case "sessionId":
			e.session = s.Text()
		case "agentId":
			e.agent = s.Text()
		case "cwd":
			e.dir = s.Text()
		case "gitBranch":
			e.branch = s.Text()
		case "timestamp":
			e.time = record.Time(s)
		case "isSidechain":
			e.sidechain = s.Bool()
		case "isMeta":
			e.meta = s.Bool() || e.meta
		case "isCompactSummary":
			e.summary = s.Bool()
		case "isApiErrorMessage":
			e.apiError = s.Bool()
		case "operation":
			e.operation = s.Text()
		case "content":
			e.prompt = transcript.Message{Parts: block.Content(s, nil)}.Text()
		case "message":
			e.scanMessage(s)
		case "attachment":
			e.scanAttachment(s)
		case "toolUseResult":
			for key := range s.Object() {
				if key == "answers" {
					e.answers = s.Raw()
				}
			}
		}
	}
}

func (e *entry) scanMessage(s *jsonscan.Scanner) {
	for key := range s.Object() {
		switch key {
		case "id":
			e.reply = s.Text()
		case "role":
			e.role = s.Text()
		case "model":
			e.model = s.Text()
		case "stop_reason":
			e.stop = s.Text()
		case "usage":
			e.usage = block.Usage(s)
		case "content":
			e.parts = block.Content(s, e.parts)
		}
	}
}

func (e *entry) scanAttachment(s *jsonscan.Scanner) {
	for key := range s.Object() {
		switch key {
		case "type":
			e.attachment = s.Text()
		case "prompt":
			e.parts = block.Content(s, e.parts)
		case "commandMode": // notifications wait in the same queue as prompts
			e.meta = s.Text() != "prompt" || e.meta
		case "isMeta":
			e.meta = s.Bool() || e.meta
		}
	}
}
