package report

import (
	"strings"

	"github.com/recap/recap/internal/text"
)

// A Signal is what one line of output says.
type Signal int

// The signals.
const (
	Nothing     Signal = iota
	NoTests            // none ran
	PartPassed         // a package or suite passed, and others may follow
	TestsPassed        // a whole run's tally
	Clean              // a linter or a build found nothing wrong
	Raised             // an exception or a logged error, which passing tests print too
	Diagnosed          // a compiler's or linter's complaint
	CaseFailed         // a test, by name
	TestsFailed        // a tally or verdict
	Broken             // a build's, linter's or task runner's verdict
)

// Bad reports whether the signal tells of trouble.
func (s Signal) Bad() bool { return s >= Raised }

const maxLine = 1000 // bytes of a line that can hold a signal

// Plain returns a line without colours, surrounding space, and the label that
// task runners and Maven put before it.
func Plain(line string) string {
	line = strings.TrimSpace(text.Uncoloured(line[:min(len(line), maxLine)]))
	for strings.HasPrefix(line, "[") {
		label, rest, ok := strings.Cut(line, "] ")
		if !ok || strings.Contains(label, " ") || label == "[ERROR" || label == "[OK" {
			break
		}
		line = strings.TrimSpace(rest)
	}
	return line
}

// Read returns what a plain line says.
func Read(line string) Signal {
	if len(line) < 2 || line[0] == '>' { // as npm announces a script
		return Nothing
	}
	if s, known := byStart(line); known {
		return s
	}
	if s := tally(line); s != Nothing {
		return s
	}
	return byContent(line)
}

// byStart reads the lines that runners mark by their first word.
func byStart(line string) (_ Signal, known bool) {
	word, rest, _ := strings.Cut(line, " ")
	word, _, _ = strings.Cut(word, "\t")
	switch word {
	case "ok":
		switch {
		case strings.HasSuffix(line, "[no tests to run]"):
			return NoTests, true
		case strings.HasPrefix(line, "ok  \t"), strings.HasSuffix(line, "s") && strings.HasPrefix(rest, " "), strings.HasSuffix(line, "(cached)"):
			return PartPassed, true
		}
		return Nothing, !strings.HasPrefix(rest, "|")
	case "?":
		return when(strings.HasSuffix(line, "[no test files]"), NoTests), true
	case "OK":
		return when(rest == "" || rest[0] == '(', TestsPassed), true
	case "---":
		return when(strings.HasPrefix(rest, "FAIL"), CaseFailed), true
	case "not":
		return when(strings.HasPrefix(rest, "ok ") && !strings.Contains(rest, "# TODO"), CaseFailed), true
	case "FAIL", "FAILED", "FAIL:", "FAILED:", "FAILURES!", "(fail)":
		if rest == "" || rest[0] == '(' || rest[0] == '|' || strings.HasPrefix(line, "FAIL\t") {
			return TestsFailed, true
		}
		return CaseFailed, true
	case "ERROR":
		if strings.Contains(rest, ".py") && !strings.Contains(rest, ".py:") || strings.Contains(rest, ".py::") {
			return CaseFailed, true
		}
		return when(strings.HasPrefix(rest, "task failed"), Broken), true
	case "●", "✕", "×", "✗", "✘":
		return when(rest != "Console" && rest != "" && word != "×" || strings.Contains(rest, " > "), CaseFailed), true
	case "rspec":
		return when(strings.HasPrefix(rest, "./"), CaseFailed), true
	case "test":
		if !strings.HasPrefix(rest, "result:") {
			return when(strings.HasSuffix(rest, "... FAILED"), CaseFailed), true
		}
	case "✓", "✔", "√", "PASS", "PASSED", "===", "$", "+", "warning:", "warn", "WARN":
		return Nothing, word != "===" && (word != "✔" || !strings.HasPrefix(rest, "No "))
	case "panic:", "Traceback", "E":
		return when(word != "E" || strings.HasPrefix(rest, "  "), Raised), true
	case "npm":
		return when(hasPrefix(rest, "error", "ERR!"), Broken), true
	case "BUILD", "Build", "**":
		rest = strings.ToLower(rest)
		if strings.Contains(rest, "fail") && len(rest) < 40 {
			return Broken, true
		}
		return when(hasPrefix(rest, "success", "succeeded", "complete", "build succeeded", "test succeeded"), Clean), true
	case "Finished":
		return when(strings.Contains(rest, "target(s) in"), Clean), true
	}
	switch {
	case hasPrefix(line, "All checks passed", "Success: no issues found", "No issues found", "All matched files use Prettier", "[OK] No errors",
		"all modules verified", "Success! The configuration is valid"):
		return Clean, true
	case hasPrefix(line, "All tests passed", "congratulations :)"), strings.HasSuffix(line, ": All tests passed!"):
		return TestsPassed, true
	case hasPrefix(line, "evaluation failed :("), strings.HasSuffix(line, ": Some tests failed."):
		return TestsFailed, true
	case hasPrefix(line, "[  PASSED  ]"):
		return PartPassed, true
	case hasPrefix(line, "[  FAILED  ]"):
		return CaseFailed, true
	case hasPrefix(line, "No tests found", "No test files found", "NO TESTS RAN", "Ran 0 tests", "No tests were found", "No examples found"),
		strings.Contains(line, "no tests ran"):
		return NoTests, true
	case hasPrefix(line, "error: could not compile", "error: test failed", "error: Recipe ", "error: script ", "error Command failed", "ELIFECYCLE",
		"FAILURE: Build failed", "ninja: build stopped", "task: Failed to run", "rake aborted", "Failed to compile", "[ERROR] Failed to execute"),
		strings.HasPrefix(line, "make") && strings.Contains(line, ": *** "):
		return Broken, true
	}
	return Nothing, false
}

func when(ok bool, s Signal) Signal {
	if ok {
		return s
	}
	return Nothing
}

// byContent reads diagnostics and exceptions.
func byContent(line string) Signal {
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case hasPrefix(word, "error[", "error:", "fatal:", "[ERROR]"), word == "e:", word == "error" && strings.HasPrefix(rest, "TS"),
		word == "Diff" && strings.HasPrefix(rest, "in "), word == "Would" && strings.HasPrefix(rest, "reformat"):
		return Diagnosed
	case word == "ERROR:" && strings.HasPrefix(rest, "test"), strings.HasSuffix(line, " FAILED") && strings.Contains(line, " > "),
		strings.Contains(word, "::") && strings.HasPrefix(rest, "FAILED"), word == "Failed" && strings.HasSuffix(line, "s]"):
		return CaseFailed
	case strings.HasSuffix(word, "Error:"), strings.HasSuffix(word, "Exception:"), word == "ERROR:", word == "AssertionError",
		word == "thread" && strings.Contains(rest, "panicked at"), strings.HasPrefix(line, "Segmentation fault"):
		return Raised
	}
	numbers := Location(word)
	if word == "vet:" {
		return Diagnosed
	}
	rest = strings.TrimLeft(rest, " -")
	if numbers > 0 && hasPrefix(rest, "error", "fatal error", "Error") ||
		numbers == 2 && strings.Contains(word, ".") && rest != "" && !hasPrefix(strings.ToLower(rest), "warning", "note", "info", "help") &&
			(strings.HasSuffix(word, ":") || strings.HasPrefix(rest, "parse ")) {
		return Diagnosed
	}
	return Nothing
}

// Location returns how many numbers follow a file's name in a word such as
// main.go:12:3: or app.ts(4,1):, which is 0 for other words. A bare 12:3 counts
// as 1, since it has no file.
func Location(word string) int {
	word = strings.TrimSuffix(strings.TrimSuffix(word, ":"), ")")
	numbers := 0
	for numbers < 2 {
		head := strings.TrimRightFunc(word, isDigit)
		if head == word || len(head) < 2 || strings.IndexByte(":,(", head[len(head)-1]) < 0 {
			break
		}
		word, numbers = head[:len(head)-1], numbers+1
	}
	if ext := word[strings.LastIndexByte(word, '.')+1:]; numbers == 2 && (ext == word || ext == "" || ext[0] < 'A') {
		return 0 // a time of day
	}
	return numbers
}
