package compact

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/report"
)

// rankLines tells what kind of output lines are, and ranks them to suit.
func rankLines(lines []string) (kind string, ranks []rank) {
	ranks = make([]rank, len(lines))
	if len(lines) == 0 {
		return "output", ranks
	}
	signals := make([]report.Signal, len(lines))
	var tests, diagnostics, hits int
	for i, line := range lines {
		switch signals[i] = report.Read(report.Plain(line)); signals[i] {
		case report.PartPassed, report.TestsPassed, report.CaseFailed, report.TestsFailed:
			tests++
		case report.Raised, report.Diagnosed, report.Broken:
			diagnostics++
		default:
			if hitFile(line) != "" {
				hits++
			}
		}
	}
	switch kind = "output"; {
	case tests == 0 && isDiff(lines):
		kind = "a diff"
		rankDiff(lines, ranks)
	case hits > len(lines)/2:
		kind = "search hits"
		rankHits(lines, ranks)
	case tests > 0:
		kind = "test output"
		rankSignals(lines, signals, ranks)
	case diagnostics > 0:
		kind = "diagnostics"
		rankSignals(lines, signals, ranks)
	}
	// Hosts put the exit status at one end or the other.
	ranks[0], ranks[len(lines)-1] = rankVerdict, rankVerdict
	for i, line := range lines[:min(len(lines), 6)] {
		if strings.HasPrefix(line, "Process ") {
			ranks[i] = rankVerdict
		}
	}
	return kind, ranks
}

func isDiff(lines []string) bool {
	i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@@ -") })
	return i > 0 && strings.HasPrefix(lines[i-1], "+++ ")
}

// rankDiff puts every file's name first, then the start of each file's changes.
func rankDiff(lines []string, ranks []rank) {
	changed := 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "+++ /dev/null") && i > 0:
			ranks[i-1], ranks[i], changed = rankVerdict, rankVerdict, 0
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "rename "), strings.HasPrefix(line, "Binary "), strings.HasPrefix(line, "commit "):
			ranks[i], changed = rankVerdict, 0
		case strings.HasPrefix(line, "--- "):
		case line[0] == '+' || line[0] == '-' || line[0] == '@':
			changed++
			ranks[i] = byTurn(changed, 6, 40)
		}
	}
}

// rankHits puts the first hit in every file before further hits in any.
func rankHits(lines []string, ranks []rank) {
	file, hits := "", 0
	for i, line := range lines {
		name := hitFile(line)
		if name == "" {
			continue
		}
		if hits++; name != file {
			file, hits = name, 1
		}
		ranks[i] = byTurn(hits, 1, 8)
	}
}

func byTurn(n, key, detail int) rank {
	switch {
	case n <= key:
		return rankKey
	case n <= detail:
		return rankDetail
	}
	return rankContext
}

// hitFile returns the file that a line of grep's output starts with.
func hitFile(line string) string {
	name, _, ok := strings.Cut(line[:min(len(line), 300)], ":")
	if !ok || strings.ContainsAny(name, " \t\"'(") || !strings.ContainsAny(name, "./") || name[0] <= '9' && name[0] >= '0' {
		return ""
	}
	return name
}

// rankSignals puts verdicts first, then each distinct failure, then the lines
// around them.
func rankSignals(lines []string, signals []report.Signal, ranks []rank) {
	const (
		before, after = 2, 12
		explanation   = 3   // lines that usually say what went wrong
		distinct      = 512 // more than a preview can show
	)
	raise := func(from, to int, r rank) {
		for i := max(from, 0); i <= min(to, len(ranks)-1); i++ {
			ranks[i] = max(ranks[i], r)
		}
	}
	seen := map[string]bool{}
	for i, s := range signals {
		if s == report.Nothing || s == report.NoTests || seen[lines[i]] {
			continue
		}
		if len(seen) < distinct {
			seen[lines[i]] = true
		}
		switch {
		case s == report.PartPassed:
			raise(i, i, rankContext)
		case s == report.TestsFailed || s == report.Broken || !s.Bad():
			raise(i, i, rankVerdict)
		default:
			raise(i-before, i+after, rankContext)
			raise(i-1, i+explanation, rankDetail)
			raise(i, i+1, rankKey)
		}
	}
	raise(len(lines)-after, len(lines)-1, rankContext)
	raise(len(lines)-explanation, len(lines)-1, rankDetail)
}
