package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/internal/realsessions"
)

const sample = "../../examples/sessions/refunds.jsonl"

// A shell runs commands with a home folder and an environment of its own.
type shell struct {
	*testing.T
	env   map[string]string
	stdin string
}

func newShell(t *testing.T) *shell {
	home := t.TempDir()
	return &shell{T: t, env: map[string]string{"HOME": home, "RECAP_DIR": filepath.Join(home, "store")}}
}

func (s *shell) try(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(s.Context(), args, process{strings.NewReader(s.stdin), &out, &errs, func(name string) string { return s.env[name] }})
	return status, out.String(), errs.String()
}

// run returns the output of a command that must succeed.
func (s *shell) run(args ...string) string {
	s.Helper()
	status, stdout, stderr := s.try(args...)
	if status != 0 {
		s.Fatalf("recap %q ended with status %d: %s", args, status, stderr)
	}
	return stdout
}

// fail checks that a command ends with the status, and says why on standard error alone.
func (s *shell) fail(status int, cause string, args ...string) {
	s.Helper()
	if got, stdout, stderr := s.try(args...); got != status || stdout != "" || !strings.Contains(stderr, cause) {
		s.Errorf("recap %q: status %d, output %q, errors %q; want status %d and %q", args, got, stdout, stderr, status, cause)
	}
}

func (s *shell) want(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

func (s *shell) write(content string) string {
	s.Helper()
	path := filepath.Join(s.TempDir(), "session.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
	return path
}

func TestEveryCommandHasHelp(t *testing.T) {
	s := newShell(t)
	for _, c := range commands() {
		s.want(s.run("help"), c.name, c.summary)
		if help := s.run("help", c.name); help != s.run(c.name, "-h") || !strings.HasPrefix(help, "Usage: recap "+c.name) {
			t.Errorf("help for %s:\n%s", c.name, help)
		}
	}
	if _, err := os.Stat(s.env["RECAP_DIR"]); err == nil {
		t.Error("asking for help made a store")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	s := newShell(t)
	s.run("import", sample)
	s.fail(2, "Usage:")
	s.fail(2, `unknown command "sumarise"`, "sumarise")
	s.fail(2, "missing FILE", "compact")
	s.fail(2, `unexpected argument "extra"`, "compact", sample, "extra")
	s.fail(2, "-windoe", "replay", "--windoe", "5", sample)
	s.fail(2, "must be positive", "replay", "--window", "0", sample)
	s.fail(1, "tool definitions", "replay", "--window", "500", sample)
	s.fail(1, "absent.jsonl", "compact", "absent.jsonl")
	s.fail(1, "empty", "compact", s.write(""))
	s.fail(1, "format", "compact", s.write("name,amount\nrefund,3\n"))
	s.fail(1, `session "nobody"`, "export", "nobody")
}

func TestCompactPrintsTheSummaryAndStoresNothing(t *testing.T) {
	s := newShell(t)
	s.want(s.run("compact", sample), "Never touch the generated files under api/gen.", "got 333, want 334", "a1b2c3d")
	if short := s.run("compact", sample, "--length", "1200"); utf8.RuneCountInString(short) > 1200 {
		t.Errorf("--length 1200 gave %d characters", utf8.RuneCountInString(short))
	}
	if files, _ := os.ReadDir(s.env["HOME"]); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestDamagedLinesAreReportedAndTheRestIsUsed(t *testing.T) {
	s := newShell(t)
	header, body, _ := strings.Cut(string(sessions.Refunds), "\n")
	status, stdout, stderr := s.try("compact", s.write(header+"\n{\"type\":\x00\n"+body+`{"type":"message","id":"torn`))
	if status != 0 || stdout != s.run("compact", sample) {
		t.Errorf("status %d with\n%s", status, stdout)
	}
	s.want(stderr, "line 2:", "line 50:")
}

func TestHugeResultGivesASummaryWithinBudget(t *testing.T) {
	s := newShell(t)
	huge := strings.Replace(string(sessions.Refunds), "--- FAIL: TestPartialRefund (0.21s)", strings.Repeat("é漢x", 10<<20/6), 1)
	if summary := s.run("compact", s.write(huge)); !utf8.ValidString(summary) || utf8.RuneCountInString(summary) > 8192 {
		t.Errorf("%d characters, valid UTF-8: %v", utf8.RuneCountInString(summary), utf8.ValidString(summary))
	}
}

func TestImportedSessionsCanBeListedShownAndExported(t *testing.T) {
	s := newShell(t)
	for range 2 {
		if ids := s.run("import", sample); ids != "refunds\n" {
			t.Fatalf("import printed %q", ids)
		}
	}
	if s.run("export", "refunds") != string(sessions.Refunds) {
		t.Error("the export is not the file")
	}
	s.want(s.run("sessions"), "refunds  47", "/home/dev/shop")
	s.want(s.run("sessions", "--json"), `"messages":47`, `"compactions":1`)
	s.want(s.run("history", "ref"), "#1-#47", "import")
	s.want(s.run("history", "refunds", "1"), "got 333, want 334")
	s.want(s.run("show", "refunds#9-10"), "#9 tool", "refund_timeout: 45s", "#10 assistant")
	s.want(s.run("show", "--json", "refunds#11"), `"text":"ok, do it"`)
	s.fail(1, "#48", "show", "refunds#48")
	s.fail(2, "range", "show", "refunds#last")
	s.fail(1, `compaction "2"`, "history", "refunds", "2")

	s.run("import", s.write(strings.Replace(string(sessions.Refunds), "/home/dev/shop", "/home/dev/other", 1)))
	s.fail(1, "--project", "export", "refunds")
	s.want(s.run("export", "--project", "/home/dev/other", "refunds"), "/home/dev/other")
}

func TestOneBadFileDoesNotHoldUpAnImport(t *testing.T) {
	s := newShell(t)
	if status, stdout, stderr := s.try("import", s.write(""), sample); status != 1 || stdout != "refunds\n" {
		t.Errorf("status %d, output %q, errors %q", status, stdout, stderr)
	}
}

type replayReport struct {
	Requests, Compactions, Prunes, Cost int

	MaxTokens       int `json:"max_tokens"`
	PrefixBreaks    int `json:"prefix_breaks"`
	CostUncompacted int `json:"cost_uncompacted"`
	CostMasked      int `json:"cost_masked"`
}

func (s *shell) replay(file, window string) (r replayReport) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.run("replay", "--window", window, "--json", file)), &r); err != nil {
		s.Fatal(err)
	}
	return r
}

func TestReplayCountsRequestsAndCompactions(t *testing.T) {
	s := newShell(t)
	if r := s.replay(sample, "4000"); r.Requests != 23 || r.Compactions == 0 || r.MaxTokens > 3000 || r.PrefixBreaks > r.Compactions+r.Prunes {
		t.Errorf("in a small window: %+v", r)
	}
	if r := s.replay(sample, "200000"); r.PrefixBreaks != 0 || r.Cost < r.CostUncompacted {
		t.Errorf("in a large window: %+v", r)
	}
	s.want(s.run("replay", sample), "Requests", "Cost")
}

func TestRealSessions(t *testing.T) {
	var sum replayReport
	for _, file := range realsessions.Paths(t) {
		s := newShell(t)
		data, _ := os.ReadFile(file)
		if strings.TrimSpace(s.run("export", strings.TrimSpace(s.run("import", file)))) != strings.TrimSpace(string(data)) {
			t.Errorf("the export of %s is not the file", file)
		}
		for window, capacity := range map[string]int{"16000": 12_000, "32000": 24_000, "128000": 111_616} {
			if r := s.replay(file, window); r.MaxTokens > capacity || r.PrefixBreaks > r.Compactions+r.Prunes {
				t.Errorf("%s in a window of %s: %+v", file, window, r)
			}
		}
		r := s.replay(file, "200000")
		sum.Cost, sum.CostMasked, sum.CostUncompacted = sum.Cost+r.Cost, sum.CostMasked+r.CostMasked, sum.CostUncompacted+r.CostUncompacted
	}
	if 2*sum.Cost > sum.CostUncompacted || sum.Cost >= sum.CostMasked {
		t.Errorf("in a window of 200,000 the costs add up to %+v", sum)
	}
}

func TestStatusSumsTheProjects(t *testing.T) {
	s := newShell(t)
	s.fail(1, "no store", "status")
	s.run("import", sample)
	s.want(strings.Join(strings.Fields(s.run("status")), " "), "/home/dev/shop 1 47 1", "all 1 47 1")
	s.want(s.run("status", "--json"), `"messages":47`, `"store_bytes":`)
}
