package report

import (
	"cmp"
	"strings"
	"unicode"
)

// Findings hold the telling line of each kind in some output: the first of each
// kind of trouble, and the last of the other kinds.
type Findings [Broken + 1]string

// Scan reads output to its end.
func Scan(output string) (f Findings) {
	var (
		logged string // the line that a Go test logged last, which precedes its verdict under -v
		open   Signal // a finding that a following line may explain
		since  int
	)
	for line := range strings.Lines(output) {
		if line = Plain(line); line == "" {
			continue
		}
		s := Read(line)
		if since++; open != Nothing && since <= 4 && explains(open, line, s) {
			f[open] += ": " + strings.TrimLeft(line, "->×✖ ")
			open = Nothing
		}
		switch {
		case s == Nothing:
			if strings.HasPrefix(line, "=== RUN") {
				logged = ""
			} else if strings.Contains(line, "_test.go:") {
				logged = line
			}
		case !s.Bad(), s == Raised && strings.HasPrefix(f[s], "Traceback"), s == TestsFailed && strings.ContainsAny(line, "0123456789") && line[0] != 'F':
			f[s] = line
		case f[s] == "":
			if f[s], open, since = line, s, 0; logged != "" && strings.HasPrefix(line, "--- FAIL") {
				f[s], open = line+": "+logged, Nothing
			}
		}
	}
	return f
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

// Trouble returns the lines that best show what went wrong, if any do.
func (f *Findings) Trouble() (cause, tally string) {
	tally = cmp.Or(f[TestsFailed], f[Broken])
	if cause = cmp.Or(f[CaseFailed], f[Diagnosed], f[Raised]); cause == "" {
		return tally, ""
	}
	if f[CaseFailed] != "" && !strings.Contains(strings.TrimPrefix(strings.TrimPrefix(cause, "--- "), "FAIL: "), ": ") &&
		f[Raised] != "" && !strings.HasPrefix(f[Raised], "Traceback") && !strings.Contains(cause, " - ") {
		cause += ": " + f[Raised]
	}
	if tally == "" || hasPrefix(tally, "FAIL\t", "npm ", "make") || !strings.ContainsAny(tally, "0123456789") {
		return cause, ""
	}
	return cause, strings.Trim(tally, "= ")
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

// EndsWith reports whether a plain line is among the last few of the output.
func EndsWith(output, line string) bool {
	for range 6 {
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

// Author returns the tool that prints a passing line in a form of its own.
func Author(line string) string {
	switch {
	case strings.HasPrefix(line, "ok  "):
		return "go test"
	case strings.HasPrefix(line, "test result: "):
		return "cargo test"
	}
	return ""
}
