package project_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// files returns the contents of the repository's files with the given extension, by path.
func files(t *testing.T, extension string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return filepath.SkipDir
		}
		if err == nil && filepath.Ext(path) == extension {
			var data []byte
			data, err = os.ReadFile(path)
			found[path] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestGoBlocksAreExcerptsOfCodeThatCompiles(t *testing.T) {
	var sources strings.Builder
	for _, source := range files(t, ".go") {
		sources.WriteString(squeeze(source) + "\n")
	}
	for path, page := range files(t, ".md") {
		for _, block := range blocks(page, "go") {
			if !strings.Contains(sources.String(), squeeze(block)) {
				t.Errorf("%s has a block that is in no Go file:\n%s", path, block)
			}
		}
	}
}

// The blocks that only call recap are run, each page's in order on a store of its own.
func TestShellBlocksRun(t *testing.T) {
	bin := t.TempDir()
	goTool(t, "build", "-o", bin, "./cmd/recap")
	other := regexp.MustCompile(`(?m)^[^r#\n]|^recap (dashboard|serve)`)
	for path, page := range files(t, ".md") {
		home := t.TempDir()
		if err := os.CopyFS(filepath.Join(home, "examples", "sessions"), os.DirFS(root+"/examples/sessions")); err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks(page, "sh") {
			if other.MatchString(block) {
				continue
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", block)
			cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s\n%.1000s", path, err, block, out)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, page := range files(t, ".md") {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[)#]`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestExamplesRun(t *testing.T) {
	bin := t.TempDir()
	goTool(t, "build", "-o", bin, "./examples/...")
	programs, _ := filepath.Glob(filepath.Join(bin, "*"))
	for _, program := range programs {
		if out, err := exec.CommandContext(t.Context(), program).CombinedOutput(); err != nil || len(out) == 0 {
			t.Errorf("%s: %v\n%s", filepath.Base(program), err, out)
		}
	}
	if len(programs) == 0 {
		t.Error("no example was built")
	}
}
