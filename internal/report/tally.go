package report

import (
	"strconv"
	"strings"
)

// A noun is what a word in a tally counts.
type noun int

const (
	foreign noun = iota // no tally has it
	filler
	neutral // counted, but neither good nor bad
	skips
	total
	passes
	failures
	problems
)

func nounOf(word string) noun {
	switch word {
	case "passed", "passing", "pass", "passes", "succeeded", "successes":
		return passes
	case "failed", "failing", "fail", "fails", "failure", "failures":
		return failures
	case "error", "errors", "issue", "issues", "offense", "offenses":
		return problems
	case "tests", "test", "examples", "example", "specs", "spec", "runs", "run", "total", "doctests":
		return total
	case "skipped", "deselected":
		return skips
	case "skips", "skip", "ignored", "pending", "todo", "xfailed", "xpassed", "warning", "warnings", "measured",
		"filtered", "assertions", "assertion", "files", "file", "suites", "unexpected", "problem", "problems", "flaky", "excluded",
		"informations", "notes", "subtests", "rerun", "canceled", "cancelled", "incomplete", "risky":
		return neutral
	case "in", "of", "out", "with", "and", "found", "result", "ok", "finished", "executed", "completed", "seconds", "s", "ms", "m",
		"duration", "time", "elapsed", "summary", "inspected", "detected", "checked", "source", "no", "info", "the", "same", "starting", "at":
		return filler
	}
	return foreign
}

// tally reads a line of counts, such as "1 failed, 12 passed in 0.3s" or "Tests
// run: 5, Failures: 0". One grammar serves every runner: the line must be made of
// numbers and the words of tallies, at least until it has given two counts.
func tally(line string) Signal {
	var (
		counts [problems + 1]int
		given  [problems + 1]bool
		pairs  int
		number = -1      // waiting for its noun
		label  = noun(0) // waiting for its number
	)
	count := func(n noun, v int) {
		counts[n], given[n], pairs = counts[n]+v, true, pairs+1
		number, label = -1, foreign
	}
	for rest := line; rest != ""; {
		var word string
		if word, rest = nextWord(rest); word == "" {
			break
		}
		if word == "no" || strings.TrimLeftFunc(word, isDigit) == "" {
			v, _ := strconv.Atoi(word) // none is 0
			if number = v; label != foreign {
				count(label, v)
			}
			continue
		}
		n := nounOf(strings.ToLower(word))
		if word[0] <= '9' {
			n = filler // a duration or a share
		}
		next, _ := nextWord(rest)
		switch {
		case n == foreign && pairs < 2:
			return Nothing
		case n == foreign:
			rest = ""
		case n == filler:
			number, label = -1, foreign
		case number >= 0 && n == total && strings.HasPrefix(rest, " ") && nounOf(next) >= passes && !strings.HasPrefix(rest, "  "):
			// The count belongs to the next word, as in "3 tests failed".
		case number >= 0:
			count(n, number)
		case hasPrefix(rest, ":", "=") && !hasNoun(rest), (n == passes || n == failures) && strings.HasPrefix(rest, " ") && !hasNoun(rest):
			label = n
		default:
			label = foreign
		}
	}
	tests := given[passes] || given[failures] || given[total]
	switch {
	case counts[failures] > 0 || counts[problems] > 0 && tests:
		return TestsFailed
	case counts[problems] > 0:
		return Broken
	case counts[skips] > 0 && counts[passes] == 0 && counts[total] <= counts[skips] && (tests || strings.Contains(line, " in ")):
		return NoTests
	case !tests:
		return when(given[problems], Clean)
	case strings.HasPrefix(line, "100% tests passed"):
		return TestsPassed
	case counts[passes] == 0 && (given[passes] || given[total] && counts[total] == 0):
		return NoTests
	case counts[passes] > 0 && (pairs == 1 && !strings.Contains(line, " in ") || hasPrefix(line, "test result", "Passed!", "Test Files", "Test Suites")):
		return PartPassed // the failures, if any, have a line of their own
	}
	return when(counts[passes] > 0 || counts[total] > 0 && given[failures], TestsPassed)
}

// hasNoun reports whether the number that starts s is followed directly by what
// it counts, as in "Tests: 3 passed" but not "Failed: 3, Passed: 4".
func hasNoun(s string) bool {
	_, s = nextWord(s)
	word, after := nextWord(s)
	return strings.HasPrefix(s, " "+word) && nounOf(strings.ToLower(word)) > filler && !hasPrefix(after, ":", "=")
}

// nextWord returns the next run of letters and digits, with the dots, colons and
// percent signs that belong to a number.
func nextWord(s string) (word, rest string) {
	start := 0
	for start < len(s) && !isAlnum(s[start]) {
		start++
	}
	end := start
	for end < len(s) && (isAlnum(s[end]) ||
		s[start] <= '9' && (s[end] == '%' || (s[end] == '.' || s[end] == ':') && end+1 < len(s) && '0' <= s[end+1] && s[end+1] <= '9')) {
		end++
	}
	return s[start:end], s[end:]
}

func isAlnum(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
