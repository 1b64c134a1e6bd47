package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/transcript"
)

// agedStore returns a store whose sessions were last used that many days ago.
func agedStore(t *testing.T, ages map[recap.Key]int) string {
	t.Helper()
	dir := t.TempDir()
	for key, days := range ages {
		engine, err := recap.Open(t.Context(), dir, &recap.Options{Now: func() time.Time { return time.Now().AddDate(0, 0, -days) }})
		if err != nil {
			t.Fatal(err)
		}
		session, err := engine.Session(t.Context(), key)
		if err == nil {
			err = session.Append(t.Context(), transcript.User("Add partial refunds."))
		}
		if engine.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestUpkeepCommands(t *testing.T) {
	dir := agedStore(t, map[recap.Key]int{
		{Project: "shop", ID: "ancient"}: 200, {Project: "shop", ID: "recent"}: 2,
		{Project: "shop", ID: "twin"}: 0, {Project: "blog", ID: "twin"}: 0,
	})
	paths := strings.NewReplacer("COPY", filepath.Join(t.TempDir(), "copy"), "MISSING", filepath.Join(dir, "missing"))
	for _, step := range []struct {
		line   string
		status int
		want   string
	}{
		{"check", 0, "The store is sound."},
		{"check --dir MISSING", 1, "there is no store in"},
		{"backup COPY", 0, "Copied the store"},
		{"backup COPY", 1, "already exists"},
		{"gc", 0, "No session has expired."},
		{"gc --older-than 0d", 2, "want a positive period"},
		{"gc --older-than 6m", 2, "minutes or months"},
		{"gc --older-than 999999999d", 2, "want a positive period"},
		{"gc --older-than 90d --project blog", 0, "No session has expired."},
		{"gc --older-than 90d --dry-run", 0, "Would delete ancient"},
		{"gc --older-than 90d", 0, "Deleted ancient"},
		{"gc --older-than 100h", 0, "No session has expired."},
		{"delete rec", 1, "give its whole id"},
		{"delete recent twin", 1, "2 projects have a session"},
		{"delete recent twin --project shop", 0, "Deleted recent\nDeleted twin\n"},
		{"show recent", 1, "not found"},
		{"rebuild", 0, "rebuilt"},
		{"search --all refunds", 0, "twin#1"},
		{"show ancient --dir COPY", 0, "Add partial refunds."},
		{"check --dir COPY", 0, "The store is sound."},
	} {
		words := strings.Fields(step.line)
		args := []string{words[0], "--dir", dir}
		for _, word := range words[1:] {
			args = append(args, paths.Replace(word))
		}
		var out strings.Builder
		status := run(t.Context(), args, process{stdout: &out, stderr: &out, getenv: func(string) string { return "" }})
		if status != step.status || !strings.Contains(out.String(), step.want) {
			t.Errorf("recap %s: status %d, want %d and %q in:\n%s", step.line, status, step.status, step.want, &out)
		}
	}
	if _, err := os.Stat(paths.Replace("MISSING")); err == nil {
		t.Error("a mistyped folder was created")
	}
}
