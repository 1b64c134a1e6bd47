package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSearchAndGrep(t *testing.T) {
	s := newShell(t)
	s.run("import", sample)
	s.want(s.run("search", "--all", "refund", "timeout"), "refunds#9  tool", "/home/dev/shop", "refund_timeout: 45s")
	s.want(s.run("search", "--project", "/home/dev/shop", "refund timeout"), "refunds#9")
	s.want(s.run("grep", "--session", "ref", `TIMEOUT: \d+s`), "refunds#9  tool", "\n    refund_timeout: 45s\n")
	if out := s.run("grep", "--all", "--json", "okapi"); out != "{\"hits\":[]}\n" {
		t.Errorf("no match printed %q", out)
	}
	s.fail(1, "use --all", "search", "refund")
	s.fail(1, "limit of 512", "grep", "--all", strings.Repeat("a", 600))
	s.fail(2, "--limit", "search", "--all", "--limit", "0", "refund")
	s.fail(2, "combined", "search", "--all", "--session", "refunds", "refund")
}

func TestSearchAnswersEachLineOnALine(t *testing.T) {
	s := newShell(t)
	s.run("import", sample)
	s.stdin = "refund timeout\n\nokapi\nrefund"
	var counts []int
	for line := range strings.Lines(s.run("search", "--all", "--json", "--limit", "2", "-")) {
		var answer struct{ Hits []map[string]any }
		if err := json.Unmarshal([]byte(line), &answer); err != nil || answer.Hits == nil {
			t.Fatalf("%q: %v", line, err)
		}
		for _, hit := range answer.Hits {
			for _, field := range []string{"id", "source_id", "session", "role", "time", "score", "snippet"} {
				if hit[field] == nil || hit[field] == "" {
					t.Errorf("no %s in %v", field, hit)
				}
			}
		}
		counts = append(counts, len(answer.Hits))
	}
	if len(counts) != 4 || counts[0] != 2 || counts[1]+counts[2] != 0 || counts[3] != 2 {
		t.Errorf("got %v hits", counts)
	}
}
