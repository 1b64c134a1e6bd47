package openai

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/record"
)

// Read reads chat messages in UTF-8: an object with "messages", a bare array,
// or one message to a line. The result shares memory with data, which must not
// change afterwards.
func Read(data []byte) (*transcript.File, error) {
	r := reader{Builder: record.New("openai", data), text: jsonscan.String(data), line: 1}
	if record.IsDocument(r.text) {
		r.document()
	} else {
		r.Lines(r.entry.scan, func() {
			if err := r.use(); err != nil {
				r.Report(r.Line(), err)
			}
		})
	}
	return r.Finish()
}

type reader struct {
	*record.Builder
	entry entry
	begun bool // the model has replied

	text          string
	line, counted int // the line on which the offset counted lies
}

func (r *reader) document() {
	if !utf8.ValidString(r.text) {
		for line := range strings.Lines(r.text) {
			if !utf8.ValidString(line) {
				r.Report(r.line, record.ErrNotUTF8)
			}
			r.line++
		}
		r.text, r.line = strings.ToValidUTF8(r.text, "\uFFFD"), 1
	}
	s := jsonscan.New(r.text)
	broken := -1
	if s.Peek() == '[' {
		broken = r.messages(s, 0)
	} else {
		for key := range s.Object() {
			if key == "messages" && broken < 0 {
				broken = r.messages(s, 0)
			}
		}
	}
	if err := s.End(); err != nil {
		r.report(s.Offset(), err)
	}
	if broken >= 0 {
		r.salvage(s, broken)
	}
}

// messages reads an array, and returns the offset of the message in or behind
// which it broke, or -1.
func (r *reader) messages(s *jsonscan.Scanner, base int) (broken int) {
	broken = -1
	for range s.Array() {
		broken = s.Offset()
		r.element(s, base)
	}
	if s.Err() == nil {
		return -1
	}
	return broken
}

// element reads one message, with a Scanner that began at the offset base.
func (r *reader) element(s *jsonscan.Scanner, base int) {
	start := s.Offset()
	if r.entry.scan(s); s.Err() != nil || r.Stopped() {
		return
	}
	if err := record.CheckSize(s.Offset() - start); err != nil {
		r.report(base+start, err)
		return
	}
	if err := r.use(); err != nil {
		r.report(base+start, err)
	}
	r.Next()
}

// salvage reads on behind a broken message. If the file is indented, the next
// one opens a line as that one did.
func (r *reader) salvage(s *jsonscan.Scanner, at int) {
	indent := r.text[strings.LastIndexByte(r.text[:at], '\n')+1 : at]
	if strings.TrimSpace(indent) != "" {
		return
	}
	opening := "\n" + indent + "{"
	next := func(from int) int {
		if i := strings.Index(r.text[from:], opening); i >= 0 {
			return from + i + len(opening) - 1
		}
		return len(r.text)
	}
	for at = next(at); at < len(r.text); {
		end := next(at)
		s.Reset(r.text[at:end])
		if r.element(s, at); s.Err() != nil {
			r.report(at+s.Offset(), s.Err())
		} else if s.Peek() == ']' {
			return
		}
		at = end
	}
}

// report notes a problem at an offset that is not before that of the last one.
func (r *reader) report(offset int, err error) {
	if offset > r.counted {
		r.line += strings.Count(r.text[r.counted:offset], "\n")
		r.counted = offset
	}
	r.Report(r.line, err)
}

func (r *reader) use() (problem error) {
	if r.entry.role == "" {
		return errors.New("the record has no role")
	}
	m := r.entry.message()
	if m.Origin == transcript.OriginInjected && r.entry.role != "exit" { // how mini-swe-agent ends
		problem = fmt.Errorf("the unknown role %.40q is read as injected text", r.entry.role)
	}
	if m.Alias == "" {
		m.Alias = r.Index()
	}
	switch m.Role {
	case transcript.RoleUser:
		r.AddUser(m, r.divide)
		return problem
	case transcript.RoleAssistant:
		r.begun = true
	case transcript.RoleTool:
		m.Parts[0].Outcome = outcome(m.Parts[0].Text)
	}
	r.Add(m)
	return nil
}

// divide tells an agent's text from the person's. What comes before the first
// reply is the task, whatever tags a template put around it.
func (r *reader) divide(text string) (injected, human string) {
	if r.begun && (record.Tagged(text) || record.HasPrefix(text,
		"<returncode>", "<exception>", "OBSERVATION:", "Observation:", "EXECUTION RESULT of", "Tool call error:",
		"Please continue working on the task", "Please always provide EXACTLY ONE action")) {
		return text, ""
	}
	return "", text
}

// outcome reads the status that mini-swe-agent and OpenHands put around output.
func outcome(text string) transcript.Outcome {
	if code, ok := strings.CutPrefix(text, "<returncode>"); ok {
		return record.Exit(code)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "OBSERVATION:"))
	if code, ok := strings.CutPrefix(text[strings.LastIndexByte(text, '\n')+1:], "[Command finished with exit code "); ok {
		if strings.HasPrefix(code, "-1") { // still running
			return transcript.OutcomeUnknown
		}
		return record.Exit(code)
	}
	if record.HasPrefix(text, "ERROR:", "<exception>") {
		return transcript.OutcomeFailed
	}
	return transcript.OutcomeUnknown
}
