package project_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/recap/recap"
	root   = "../.."
)

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = root
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

// rows lists the public packages from the top down, as docs/architecture.md does.
var rows = [][]string{
	{"cmd", "examples"},
	{"."},
	{"compact", "recall", "memory"},
	{"store"},
	{"checkpoint", "dedup", "embed"},
	{"transcript"},
}

// sideways holds the imports that are allowed within a row.
var sideways = [][2]string{{"memory", "recall"}, {"dedup", "embed"}}

// family returns the top folder of one of the module's packages.
func family(pkg string) string {
	top, _, _ := strings.Cut(path.Clean("."+strings.TrimPrefix(pkg, module)), "/")
	return top
}

func row(family string) int {
	return slices.IndexFunc(rows, func(r []string) bool { return slices.Contains(r, family) })
}

// Dependencies by way of internal packages count too.
func TestPackagesDependOnlyOnRowsBelow(t *testing.T) {
	for line := range strings.Lines(goTool(t, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		pkgs := strings.Fields(line)
		from := family(pkgs[0])
		if from == "internal" {
			continue
		}
		if row(from) < 0 {
			t.Errorf("%s belongs to no row", pkgs[0])
		}
		for _, dep := range pkgs[1:] {
			to := family(dep)
			if !strings.HasPrefix(dep, module) || to == from || to == "internal" || slices.Contains(sideways, [2]string{from, to}) {
				continue
			}
			if row(to) <= row(from) {
				t.Errorf("%s depends on %s", pkgs[0], dep)
			}
		}
	}
}

func TestHostsLinkOnlyWhatTheyUse(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		"./compact/distill": {"sqlite", "net/http"},
		"./store/memstore":  {"sqlite"},
		"./cmd/recap":       {"pgregory.net/rapid", "fts5", "database/sql\n"},
	} {
		deps := goTool(t, "list", "-deps", pkg)
		for _, name := range unwanted {
			if strings.Contains(deps, name) {
				t.Errorf("%s links %s", pkg, name)
			}
		}
	}
}
