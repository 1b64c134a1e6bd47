package codex

import (
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/record"
)

// unwrap gives an output that Codex wrapped in JSON the plain form of the others.
func unwrap(text string) string {
	if !strings.HasPrefix(text, `{"output":`) {
		return text
	}
	code := jsonscan.Member(jsonscan.Member(text, "metadata"), "exit_code")
	if code == "" {
		return text
	}
	return "Exit code: " + code + "\nOutput:\n" + jsonscan.TextMember(text, "output")
}

// outcome reads the header that Codex puts above a tool's output, for want of
// an error flag. What the tool itself printed is never taken for a status.
func outcome(text string) transcript.Outcome {
	if record.HasPrefix(text, "apply_patch verification failed", "Script failed", "exec_command failed", "write_stdin failed",
		"execution error", "failed to parse function arguments", "unsupported call", "patch rejected", "exec command rejected",
		"collab spawn failed") {
		return transcript.OutcomeFailed
	}
	header, _, found := strings.Cut(text, "\nOutput:")
	if !found || !record.HasPrefix(header, "Command: ", "Chunk ID: ", "Wall time: ", "Exit code: ") {
		return transcript.OutcomeUnknown
	}
	if code, ok := strings.CutPrefix(header, "Exit code: "); ok {
		return record.Exit(code)
	}
	// The status follows the last time, since a command may span lines.
	_, status, _ := strings.Cut(header[max(strings.LastIndex(header, "\nWall time: "), 0):], "\nProcess exited with code ")
	return record.Exit(status)
}
