// Package realsessions gives evaluations the session files under the folder
// that RECAP_SESSIONS names, one subfolder for each format.
package realsessions

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// Paths lists the files, or skips the test if the variable is not set.
func Paths(tb testing.TB) []string {
	tb.Helper()
	dir := os.Getenv("RECAP_SESSIONS")
	if dir == "" {
		tb.Skip("RECAP_SESSIONS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.json*"))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no sessions in %s: %v", dir, err)
	}
	return paths
}

// Load reads the files that [Paths] lists.
func Load(tb testing.TB) (files []*transcript.File) {
	tb.Helper()
	for _, path := range Paths(tb) {
		file, err := sessionfile.Open(path)
		if err != nil {
			tb.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

// Chunks returns n distinct pieces of about the given size, or as many as there
// are. If the sessions have too little text, it is cut again at other places.
func Chunks(tb testing.TB, n, size int) (chunks []string) {
	tb.Helper()
	files, seen := Load(tb), map[string]bool{}
	for _, shift := range [...]int{0, size / 2, size / 4, size * 3 / 4} {
		for _, file := range files {
			for _, m := range file.Messages {
				text := transcript.Render(m)
				for i := shift; i+size/4 < len(text) && len(chunks) < n; i += size {
					if chunk := text[i:min(i+size, len(text))]; !seen[chunk] {
						seen[chunk], chunks = true, append(chunks, chunk)
					}
				}
			}
		}
	}
	return chunks
}
