// Package report reads what commands print: the exit status that a host wraps
// around the output, and the lines by which test runners, compilers and linters
// say how they fared.
package report

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/recap/recap/internal/literal"
	"github.com/recap/recap/transcript"
)

// A State says how a command ended.
type State int

// The states.
const (
	Unsure  State = iota // the host does not say, and it may still run
	Ended                // with a status that the host does not give
	OK                   // with status 0
	Failed               // with another status
	Running              // a later poll may bring more
	Stopped              // by a timeout or an interrupt
	Refused              // it never started
)

// A Result is a tool's result without the host's wrapping.
type Result struct {
	State  State
	Code   int // the exit status, if State is Failed and the host gives it
	Output string
	Handle string // by which a Running command is polled
	Cell   string // by which a Running script is
	Dir    string // the shell's folder afterwards, if the host gives it
}

// Unwrap reads a tool's result. It trusts status text only where hosts put it,
// at the very start or end, so that output cannot pose as a status.
func Unwrap(text string, outcome transcript.Outcome) Result {
	r := Result{Output: strings.TrimPrefix(text, "OBSERVATION:\n")}
	if strings.HasSuffix(strings.TrimSpace(r.Output), "</system-reminder>") {
		r.Output, _, _ = strings.Cut(r.Output, "<system-reminder>")
	}
	failed := outcome == transcript.OutcomeFailed
	if !r.header() && !r.tagged() && !r.object() && !r.notice(outcome) && !r.trailer() && outcome == transcript.OutcomeOK {
		r.State = OK
	}
	if failed && r.State <= OK {
		r.State = Failed
	}
	if r.Output = strings.TrimSpace(r.Output); r.Output == "(no output)" || r.Output == "no output" || r.Output == "(Bash completed with no output)" {
		r.Output = ""
	}
	return r
}

// UnwrapTool reads the result of a tool that reads or writes a file. Such a tool
// has succeeded unless the host or the result's first words say otherwise.
func UnwrapTool(text string, outcome transcript.Outcome) Result {
	r := Result{Output: strings.TrimSpace(strings.TrimPrefix(text, "OBSERVATION:\n"))}
	if outcome == transcript.OutcomeOK && !strings.HasPrefix(text, "Script ") {
		r.State = OK
		return r
	}
	if !r.header() && !r.object() {
		r.notice(outcome)
	}
	r.Output = strings.TrimSpace(r.Output)
	switch start := strings.ToLower(r.Output[:min(len(r.Output), 40)]); {
	case r.State > OK:
	case outcome == transcript.OutcomeFailed, hasPrefix(start, "error", `{"error"`, "failed", "could not", "cannot ", "unable to", "invalid ",
		"apply_patch verification failed", "no replacement was performed", "file not found", "old_string not found", "enoent"):
		r.State = Failed
	default:
		r.State = OK
	}
	return r
}

// exit sets the state from text that starts with an exit status.
func (r *Result) exit(text string) bool {
	text = strings.TrimSpace(text)
	code, err := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "-0123456789"))])
	switch {
	case err != nil:
		return false
	case code == 0:
		r.State = OK
	case code < 0 || code == 124 || code == 130 || code == 137 || code == 143:
		r.State = Stopped
	default:
		r.State, r.Code = Failed, code
	}
	return true
}

// header reads Codex's lines that end in "Output:".
func (r *Result) header() bool {
	if !hasPrefix(r.Output, "Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script ") {
		return false
	}
	at := strings.Index(r.Output, "Wall time")
	if strings.HasPrefix(r.Output, "Exit code: ") {
		at = 0
	} else if at < 0 {
		return false
	}
	rest, output, ok := strings.Cut(r.Output[at:], "\nOutput:")
	if !ok && at == 0 {
		_, output, _ = strings.Cut(r.Output, "\n")
	}
	first, _, _ := strings.Cut(r.Output, "\n")
	r.Output = output
	if _, code, ok := strings.Cut(rest, "\nProcess exited with code "); ok {
		r.exit(code)
	} else if _, id, ok := strings.Cut(rest, "\nProcess running with session ID "); ok {
		r.State, r.Handle = Running, firstWord(id)
	} else if code, ok := strings.CutPrefix(first, "Exit code: "); ok {
		r.exit(code)
	} else if id, ok := strings.CutPrefix(first, "Script running with cell ID "); ok {
		r.State, r.Cell = Running, firstWord(id)
	} else if first == "Script completed" {
		r.scripted()
	} else if strings.HasPrefix(first, "Script ") {
		r.State = Failed
	}
	return true
}

// scripted reads what a script chose to print of the command that it ran.
func (r *Result) scripted() {
	if r.Output = strings.TrimSpace(r.Output); r.object() {
		return
	}
	before, last := lastLine(r.Output)
	i := strings.LastIndexAny(last, "=: ")
	switch strings.Trim(strings.ToLower(last[:i+1]), "=: ") {
	case "session_id", "session id", "session":
		r.State, r.Handle, r.Output = Running, last[i+1:], before
	case "exit_code", "exit code", "exit":
		if r.exit(last[i+1:]) {
			r.Output = before
		}
	}
}

// tagged reads the XML-like results of mini-swe-agent and of Claude Code's polls.
func (r *Result) tagged() bool {
	text := strings.TrimSpace(r.Output)
	if !hasPrefix(text, "<returncode>", "<status>", "<retrieval_status>", "<task_id>", "<exception>") {
		return false
	}
	head, body := text, ""
	for _, open := range [...]string{"<output>", "<output_head>", "<stdout>", "<stderr>"} {
		if before, after, ok := strings.Cut(text, open); ok {
			head, body = before, after
			break
		}
	}
	if before, last := lastLine(body); strings.HasPrefix(last, "</") {
		body = before
	}
	r.Output = strings.TrimSuffix(body, "</output>")
	switch status := Tag(head, "status"); {
	case status == "running":
		r.State = Running
	case r.exit(Tag(head, "returncode") + Tag(head, "exit_code")):
	case status == "killed" || strings.HasPrefix(head, "<exception>"):
		r.State = Stopped
	case status == "failed":
		r.State = Failed
	}
	return true
}

// Notified reads a host's notice that a command in the background has ended.
func Notified(text string) (Result, bool) {
	if !strings.HasPrefix(strings.TrimSpace(text), "<task-notification>") {
		return Result{}, false
	}
	r := Result{State: Ended, Handle: Tag(text, "task-id")}
	summary := Tag(text, "summary")
	if i := strings.LastIndex(summary, "exit code "); i < 0 || !r.exit(summary[i+len("exit code "):]) {
		r.State = Stopped
	}
	return r, true
}

// Tag returns the text in the first element of the given name.
func Tag(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inside, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inside)
}

// object reads a JSON object that has both output and a status.
func (r *Result) object() bool {
	if !strings.HasPrefix(r.Output, "{") {
		return false
	}
	var outputs []literal.Value
	var code, handle literal.Value
	for key, v := range literal.Value(r.Output).Fields() {
		switch key {
		case "output", "stdout", "stderr":
			outputs = append(outputs, v)
		case "exit_code", "exitCode", "returncode":
			code = v
		case "session_id":
			handle = v
		case "metadata":
			for key, v := range v.Fields() {
				if key == "exit_code" {
					code = v
				}
			}
		}
	}
	if len(outputs) == 0 {
		return false
	}
	if !r.exit(code.Word()) {
		if handle == "" {
			return false
		}
		r.State, r.Handle = Running, handle.Word()
	}
	texts := make([]string, len(outputs))
	for i, v := range outputs {
		texts[i] = v.Text()
	}
	r.Output = strings.Join(texts, "\n")
	return true
}

// notice reads results that start with a host's own sentence.
func (r *Result) notice(outcome transcript.Outcome) bool {
	first, rest, _ := strings.Cut(r.Output, "\n")
	switch {
	case hasPrefix(first, "Command running in background", "Background shell started", "Command was manually backgrounded",
		"Command is taking longer than expected"):
		_, id, _ := strings.Cut(r.Output, "ID: ")
		r.State, r.Handle, r.Output = Running, strings.TrimSuffix(firstWord(id), "."), ""
	case first == "Status: running":
		r.State, r.Output = Running, rest
	case outcome == transcript.OutcomeOK:
		return false
	case hasPrefix(first, "Exit code ", "Error: Exit code "):
		_, code, _ := strings.Cut(first, "code ")
		r.Output = rest
		return r.exit(code)
	case hasPrefix(first, "<tool_use_error>", "The user doesn't want", "Permission to use", "Permission for this", "Validation failed for tool",
		"User denied", "exec command rejected", "patch rejected", "failed to parse function", "exec_command failed", "write_stdin failed",
		"Skipped due to", "Tool call blocked", "PreToolUse:", "Hook PreToolUse"):
		r.State = Refused
	case hasPrefix(first, "aborted", "[Request interrupted", "Operation aborted", "No result provided", "Interrupted by user"):
		r.State = Stopped
	default:
		return false
	}
	return true
}

// trailer reads the lines that hosts add after the output.
func (r *Result) trailer() (found bool) {
	for range 8 {
		before, last := lastLine(r.Output)
		lower := strings.ToLower(last[:min(len(last), 64)])
		switch {
		case hasPrefix(lower, "command exited with code ", "[command finished with exit code ", "[the command completed with exit code ",
			"exit code ", "exit code: "):
			_, code, _ := strings.Cut(lower, "code")
			if !found && !r.exit(strings.TrimPrefix(code, ":")) {
				return found
			}
			found = true
		case hasPrefix(lower, "command timed out", "command aborted", "command was aborted", "[the command timed out", "[the command has no new output"):
			r.State, found = Stopped, true
		case strings.HasPrefix(last, "<cwd>"):
			r.Dir = Tag(last, "cwd")
		case strings.HasPrefix(lower, "[current working directory: "):
			r.Dir = strings.TrimSuffix(last[len("[current working directory: "):], "]")
		case hasPrefix(lower, "[python interpreter: ", "signal: (none)", "background pids: ", "process group pgid: ", "shell cwd was reset"):
		default:
			return found
		}
		r.Output = before
	}
	return found
}

// lastLine splits off the last line that is not blank.
func lastLine(s string) (before, last string) {
	s = strings.TrimRightFunc(s, unicode.IsSpace)
	i := strings.LastIndexByte(s, '\n')
	return s[:i+1], s[i+1:]
}

func firstWord(s string) string {
	if i := strings.IndexAny(s, " \r\n"); i >= 0 {
		return s[:i]
	}
	return s
}

func hasPrefix(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if s != "" && s[0] == p[0] && strings.HasPrefix(s, p) {
			return true
		}
	}
	return false
}
