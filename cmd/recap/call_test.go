package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
)

func TestAMistypedFolderIsNotTakenForAnEmptyStore(t *testing.T) {
	s := newShell(t)
	s.run("import", sample)
	typo := filepath.Join(t.TempDir(), "stroe")
	for _, line := range []string{
		"sessions", "history refunds", "show refunds", "export refunds", "search --all refund", "grep --session refunds x",
		"related refunds refund", "topics", "dedup refunds", "embed --status", "status", "dashboard", "memory",
		"delete refunds", "gc", "check", "rebuild", "backup " + typo + "2",
	} {
		s.fail(1, "there is no store in "+typo, append(strings.Fields(line), "--dir", typo)...)
	}
	if _, err := os.Stat(typo); err == nil {
		t.Error("the folder was made")
	}
}

func TestASessionCannotDriveTheTerminal(t *testing.T) {
	const codes = `\u001b[31mred\u001b]0;title\u0007\u009b2J\r\b`
	records := `{"type":"session","version":3,"id":"loud` + codes + `","cwd":"/shop` + codes + `"}` + "\n"
	parent := "null"
	for i, role := range []string{"user", "assistant", "user", "assistant"} {
		records += fmt.Sprintf(`{"type":"message","id":"m%d","parentId":%s,"message":{"role":%q,"content":"From now on, never commit %s refunds."}}`+"\n", i, parent, role, codes)
		parent = fmt.Sprintf(`"m%d"`, i)
	}
	s := newShell(t)
	path := s.write(records)
	for _, args := range [][]string{
		{"compact", path}, {"import", path}, {"sessions"}, {"status"}, {"history", "loud", "1"}, {"show", "loud"},
		{"search", "--all", "refunds"}, {"grep", "--all", "refunds"}, {"topics"}, {"memory", "save", "\x1b[31mred\a"},
	} {
		out := s.run(args...)
		s.want(out, "red")
		if strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Errorf("recap %s printed %q", args[0], out)
		}
	}
	s.want(s.run("show", "loud#1", "--json"), `\u001b[31mred`)
	if got := s.run("export", "loud"); got != records {
		t.Errorf("the export is %q, want %q", got, records)
	}
}

func TestAProjectMayBeNamedFromTheCurrentFolder(t *testing.T) {
	s, project := newShell(t), t.TempDir()
	s.run("import", s.write(fmt.Sprintf(`{"type":"session","version":3,"id":"near","cwd":%q}
{"type":"message","id":"m","parentId":null,"message":{"role":"user","content":"Add refunds."}}`, project)))
	t.Chdir(filepath.Dir(project))
	for _, line := range []string{"sessions", "search refunds", "gc --dry-run --older-than 1ns"} {
		s.want(s.run(append(strings.Fields(line), "--project", "./"+filepath.Base(project)+"/")...), "near")
	}
}
