package sessionfile

import (
	"fmt"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/claude"
	"github.com/recap/recap/transcript/codex"
	"github.com/recap/recap/transcript/internal/record"
	"github.com/recap/recap/transcript/openai"
	"github.com/recap/recap/transcript/pi"
)

type reader func(data []byte) (*transcript.File, error)

// telltaleLines is how far into a file a line must show the format.
const telltaleLines = 1000

// recognise finds a format by the first line that only it would write, so that
// a file whose header is corrupt or missing can still be read.
func recognise(text string) (reader, error) {
	if record.IsDocument(text) {
		return openai.Read, nil
	}
	var s jsonscan.Scanner
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > telltaleLines {
			break
		}
		s.Reset(line)
		if read := readerOf(&s); read != nil && s.Err() == nil {
			return read, nil
		}
	}
	if s.Reset(text); s.Peek() == '{' || s.Peek() == '[' {
		if s.Skip(); s.Err() != nil {
			line := 1 + strings.Count(text[:s.Offset()], "\n")
			return nil, fmt.Errorf("%w (%w)", ErrFormat, transcript.Problem{Line: line, Err: s.Err()})
		}
	}
	return nil, ErrFormat
}

func readerOf(s *jsonscan.Scanner) reader {
	var kind string
	var message, payload, role, session, header bool
	for key := range s.Object() {
		switch key {
		case "type":
			kind = s.Text()
		case "message":
			message = s.Peek() == '{'
		case "payload":
			payload = true
		case "role":
			role = true
		case "sessionId":
			session = true
		case "cwd", "version":
			header = true
		}
	}
	switch {
	case kind == "session" && header, kind == "message" && message:
		return pi.Read
	case payload && (kind == "session_meta" || kind == "response_item"):
		return codex.Read
	case (kind == "user" || kind == "assistant") && (message || session):
		return claude.Read
	case role:
		return openai.Read
	}
	return nil
}
