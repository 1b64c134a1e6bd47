package claude

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/record"
)

// divide tells Claude Code's text from the person's.
func divide(text string) (injected, human string) {
	if record.HasPrefix(text, "<command-") {
		name, args := record.Element(text, "command-name"), strings.TrimSpace(record.Element(text, "command-args"))
		if args != "" && !local(name) {
			return "", name + " " + args
		}
		return text, ""
	}
	human = text
	for _, tag := range [...]string{"system-reminder", "ide_opened_file", "ide_selection"} {
		// The host's element runs to the last closing tag, since a file that it
		// quotes may hold an earlier one.
		start, end := strings.Index(human, "<"+tag+">"), strings.LastIndex(human, "</"+tag+">")
		if start >= 0 && end > start && (start == 0 || human[start-1] == '\n') {
			end += len("</" + tag + ">")
			injected += human[start:end]
			human = strings.TrimSpace(human[:start] + human[end:])
		}
	}
	if record.Tagged(human) || record.HasPrefix(human,
		"<task-notification>", "<local-command-", "<bash-", "<teammate-message", "[Request interrupted by user",
		"This session is being continued from a previous conversation", "Caveat: The messages below were generated") {
		return text, ""
	}
	return injected, human
}

// local reports whether a slash command's arguments are for the program.
func local(command string) bool {
	switch command {
	case "/add-dir", "/agents", "/clear", "/color", "/compact", "/config", "/copy", "/effort", "/export", "/fast", "/login",
		"/mcp", "/model", "/output-style", "/permissions", "/plugin", "/rename", "/resume", "/theme":
		return true
	}
	return false
}

// saidIn returns the words of the user that a result carries: the reason for
// refusing a call, or the answers to the model's questions.
func (e *entry) saidIn(result *transcript.Part, tool string) string {
	const refusal = "The user doesn't want to proceed with this tool use."
	if result.Outcome == transcript.OutcomeFailed {
		// A tool could print the same words, but for its failure the host would
		// lead with an exit code. Only an MCP server's error passes as it is.
		if !strings.HasPrefix(result.Text, refusal) || strings.HasPrefix(tool, "mcp__") {
			return ""
		}
		_, said, _ := strings.Cut(result.Text, "the user said:")
		said, _, _ = strings.Cut(said, "\n\nNote: The user's next message")
		return strings.TrimSpace(said)
	}
	if tool != "AskUserQuestion" {
		return ""
	}
	// The questions are the model's words, and stay in the call and the result.
	type answer struct {
		at   int
		text string
	}
	var answers []answer
	s := jsonscan.New(e.answers)
	for question := range s.Object() {
		if text := s.Text(); text != "" && len(answers) < maxAnswers {
			answers = append(answers, answer{strings.Index(result.Text, question), text})
		}
	}
	slices.SortStableFunc(answers, func(a, b answer) int { return a.at - b.at })
	var said strings.Builder
	for _, a := range answers {
		said.WriteString(a.text + "\n")
	}
	return strings.TrimSpace(said.String())
}

// maxAnswers is well above the four questions that one call can ask.
const maxAnswers = 16

// shell joins a command that the user ran with the entry that holds its output.
func shell(command, output string) transcript.Part {
	stdout, stderr := record.Element(output, "bash-stdout"), record.Element(output, "bash-stderr")
	if !strings.Contains(stdout, stderr) {
		stdout = strings.TrimLeft(stdout+"\n", "\n") + stderr
	}
	return transcript.Part{Kind: transcript.KindShell, Args: command, Text: stdout}
}
