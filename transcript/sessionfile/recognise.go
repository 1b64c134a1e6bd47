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
		for s.Reset(line); s.Peek() == '{'; {
			if read := readerOf(&s); read != nil && s.Err() == nil {
				return read, nil
			}
		}
	}
	return nil, unrecognised(text)
}

// unrecognised returns ErrFormat, with the likely cause if there is one.
func unrecognised(text string) error {
	s := jsonscan.New(text)
	if s.Skip(); s.Err() != nil {
		line := 1 + strings.Count(text[:s.Offset()], "\n")
		return fmt.Errorf("%w (%w)", ErrFormat, transcript.Problem{Line: line, Err: s.Err()})
	}
	if s.Reset(text); s.Peek() == '[' {
		for range s.Array() {
			if readerOf(s) != nil {
				return fmt.Errorf("%w (a session's entries must stand one to a line, not in an array)", ErrFormat)
			}
		}
	}
	return ErrFormat
}

func readerOf(s *jsonscan.Scanner) reader {
	var kind, role string
	var message, payload, session, header bool
	for key := range s.Object() {
		switch key {
		case "type":
			kind = s.Text()
		case "message":
			message = s.Peek() == '{'
		case "payload":
			payload = true
		case "role":
			role = s.Text()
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
	case role == "system" || role == "developer" || role == "user" || role == "assistant" || role == "tool":
		return openai.Read
	}
	return nil
}
