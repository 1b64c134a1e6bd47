package report

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
)

// Findings hold the telling line of each kind in some output: the first of each
// kind of trouble, and the last of the other kinds.
type Findings [Broken + 1]string

// Scan reads output to its end.
func Scan(output string) Findings {
	var s scanner
	for line := range strings.Lines(output) {
		if line = Plain(line); line != "" {
			s.read(line)
		}
	}
	if s.planned > 0 && s.done == s.planned && s.found[PartPassed] == "" {
		s.found[PartPassed] = s.lastDone
	}
	return s.found
}

type scanner struct {
	found Findings
	open  Signal // a finding that one of the next lines may explain
	since int

	// Under -v, a Go test's log comes before its verdict.
	verbose bool
	logged  string

	// TAP has no tally, only a plan.
	planned, done int
	lastDone      string
}

func (s *scanner) read(line string) {
	signal, f := Read(line), &s.found
	if s.since++; s.open != Nothing && s.since <= 4 && explains(s.open, line, signal) {
		f[s.open], s.open = Tidy(f[s.open])+": "+strings.TrimLeft(line, "->×✖→ "), Nothing
	}
	switch {
	case signal == Nothing:
		s.note(line)
	case !signal.Bad(), signal == Raised && strings.HasPrefix(f[signal], "Traceback"),
		signal == TestsFailed && strings.ContainsAny(line, "0123456789") && line[0] != 'F':
		f[signal] = line
	case f[signal] == "" && s.logged != "" && strings.HasPrefix(line, "--- FAIL"):
		f[signal] = line + ": " + s.logged
	case f[signal] == "":
		f[signal], s.open, s.since = line, signal, 0
	}
}

func (s *scanner) note(line string) {
	switch {
	case strings.HasPrefix(line, "=== RUN"):
		s.verbose, s.logged = true, ""
	case s.verbose && strings.Contains(line, "_test.go:"):
		s.logged = line
	case strings.HasPrefix(line, "1.."):
		n, _ := strconv.Atoi(line[len("1.."):])
		s.planned += n
	case strings.HasPrefix(line, "ok "):
		s.done, s.lastDone = s.done+1, line
	}
}

// Tidy removes the rules and colons that decorate a line.
func Tidy(line string) string {
	if strings.HasPrefix(line, "==") {
		return strings.Trim(line, "= ")
	}
	return strings.TrimSuffix(strings.Trim(line, "━─⎯ "), ":")
}

// explains reports whether a line says why or where the finding before it arose.
func explains(finding Signal, line string, s Signal) bool {
	word, rest, _ := strings.Cut(line, " ")
	switch finding {
	case CaseFailed:
		return s == Raised && word != "Traceback" || Location(word) > 0 && rest != "" || word == "→"
	case Diagnosed:
		return word == "-->" || word == "×" || word == "✖"
	}
	return false
}

// Pass returns the line that best shows success, if any does.
func (f *Findings) Pass() string { return cmp.Or(f[TestsPassed], f[PartPassed], f[Clean]) }

// Compiled reports whether the trouble is in a form that only compilers and
// linters print, such as an error at a place in a file.
func (f *Findings) Compiled() bool {
	return Location(firstWord(f[Diagnosed])) > 0 || hasPrefix(f[Diagnosed], "error[", "Diff in ") || strings.HasPrefix(f[Broken], "error: could not compile")
}

// Trouble returns the lines that best show what went wrong, if any do.
func (f *Findings) Trouble() (cause, tally string) {
	tally = cmp.Or(f[TestsFailed], f[Broken])
	if cause = cmp.Or(f[CaseFailed], f[Diagnosed], f[Raised]); cause == "" {
		return Tidy(tally), ""
	}
	if f[CaseFailed] != "" && !strings.Contains(strings.TrimPrefix(strings.TrimPrefix(cause, "--- "), "FAIL: "), ": ") &&
		f[Raised] != "" && !strings.HasPrefix(f[Raised], "Traceback") && !strings.Contains(cause, " - ") {
		cause += ": " + f[Raised]
	}
	if tally == "" || hasPrefix(tally, "FAIL\t", "npm ", "make") || !strings.ContainsAny(tally, "0123456789") {
		return Tidy(cause), ""
	}
	return Tidy(cause), Tidy(tally)
}

// Complainer returns the program whose error message a line is, "sh" for any
// shell, or "".
func Complainer(line string) string {
	switch {
	case hasPrefix(line, "fatal: ", "error: "):
		return "git"
	case hasPrefix(line, "apply_patch verification failed", "Failed to find expected lines", "Invalid patch"):
		return "apply_patch"
	case hasPrefix(line, "Hunk #") && strings.Contains(line, "FAILED"), hasPrefix(line, "can't find file to patch"):
		return "patch"
	}
	head := line[:min(len(line), 48)]
	name, rest, ok := strings.Cut(head, ":")
	if !ok || name == "" || strings.ContainsAny(name, " \t.") || strings.HasPrefix(rest, " created ") {
		return ""
	}
	switch name = name[strings.LastIndexByte(name, '/')+1:]; name {
	case "bash", "zsh", "sh", "dash", "(eval)", "-bash":
		if strings.Contains(head, "cd:") {
			return "cd"
		}
		return "sh"
	}
	if !strings.HasPrefix(rest, " ") {
		return ""
	}
	return name
}

// IsAside reports whether a line at the end of a failure adds nothing to it.
func IsAside(line string) bool {
	line = Plain(line)
	return hasPrefix(line, "hint:", "at ", "Node.js v", "exit status ", "For more information", "Run '", "See '", "Usage:") ||
		!strings.ContainsFunc(line, unicode.IsLetter)
}

// EndsWith reports whether a plain line is among the last n of the output.
func EndsWith(output, line string, n int) bool {
	for range n {
		var last string
		if output, last = lastLine(output); Plain(last) == line {
			return true
		}
	}
	return false
}

// NotInstalled reports whether output ends by saying that there is no such program.
func NotInstalled(output string) bool {
	_, last := lastLine(output)
	return Complainer(last) == "sh" && strings.Contains(last, "not found") ||
		strings.Contains(last, "python") && strings.Contains(last, ": No module named ")
}

// Author returns the tool that prints a line in a form of its own, or "".
func Author(line string) string {
	switch {
	case hasPrefix(line, "ok  ", "FAIL\t", "--- FAIL"):
		return "go test"
	case strings.HasPrefix(line, "test result: "):
		return "cargo test"
	case strings.HasPrefix(line, "Diff in "):
		return "cargo fmt"
	case strings.Contains(line, "error TS"):
		return "tsc"
	case strings.Contains(line, ".py::"), strings.HasPrefix(line, "=") && strings.Contains(line, " in "):
		return "pytest"
	case strings.HasPrefix(line, "All checks passed"):
		return "ruff check"
	case strings.HasPrefix(line, "Success: no issues"), strings.Contains(line, ".py:") && strings.Contains(line, ": error: "):
		return "mypy"
	}
	return ""
}

// Units returns the packages to which go test gives a verdict, "FAIL" or "ok  ".
func Units(output, verdict string) (units []string) {
	for line := range strings.Lines(output) {
		if rest, ok := strings.CutPrefix(line, verdict+"\t"); ok && !strings.Contains(rest, "[no tests") {
			unit, _, _ := strings.Cut(firstWord(rest), "\t")
			units = append(units, unit)
		}
	}
	return units
}
