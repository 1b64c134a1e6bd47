package shell

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
)

// An Aim says what a check looks at.
type Aim string

// The aims.
const (
	Tests  Aim = "tests"
	Static Aim = "static" // builds, types and lint
	Both   Aim = "both"
)

// A Scope says what a check covers. Flags that only change its output or speed
// are left out, so two spellings of one check have equal scopes.
type Scope struct {
	Tool    string   `json:"tool"` // such as "go test" or "npm lint"
	Aim     Aim      `json:"aim"`
	Dir     string   `json:"dir,omitempty"`
	Targets []string `json:"targets,omitempty"` // paths, each standing for all below it
	Filters []string `json:"filters,omitempty"` // flags that leave something out
	Modes   []string `json:"modes,omitempty"`   // flags that can fail what otherwise passes

	Task   bool `json:"task,omitempty"`   // a project's own script, whose content is unknown
	Script bool `json:"script,omitempty"` // a file that is run, and need not report through its status
	Layout bool `json:"layout,omitempty"` // a formatter that only checks
	Quiet  bool `json:"quiet,omitempty"`  // it prints nothing unless something is wrong
}

// Leaf ends a target that does not stand for the folders below it.
const Leaf = "/·"

const maxScope = 16 // items in each list

// verify makes the program a check.
func (p *program) verify(aim Aim, tool string, args []string) bool {
	s := p.Scope
	s.Tool, s.Aim, s.Dir = tool, aim, p.Dir
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, joined := strings.Cut(arg, "=")
		role, valued := flagRole(tool, name)
		if valued && !joined && i+1 < len(args) {
			i++
			arg += "=" + args[i]
		}
		switch {
		case role == narrows || !Known(arg) || joined && !isFlag(arg):
			s.Filters = append(s.Filters, arg)
		case role == widens:
			s.Modes = append(s.Modes, arg)
		case !isFlag(arg):
			s.Targets = append(s.Targets, target(tool, p.Dir, arg))
		}
	}
	if len(s.Targets) == 0 {
		s.Targets = []string{target(tool, p.Dir, ".")}
	}
	for _, list := range []*[]string{&s.Targets, &s.Filters, &s.Modes} {
		slices.Sort(*list)
		if len(*list) > maxScope {
			*list = append((*list)[:maxScope-1], strings.Join((*list)[maxScope-1:], " "))
		}
	}
	p.Kind, p.Scope = Verify, s
	return true
}

func target(tool, dir, arg string) string {
	arg, deep := strings.CutSuffix(strings.ReplaceAll(arg, "::", "/"), "...")
	if arg == "" {
		arg = "."
	}
	if arg = change.Join(dir, arg); strings.HasPrefix(tool, "go ") && !deep {
		arg += Leaf
	}
	return arg
}

type role int

const (
	cosmetic role = iota
	narrows
	widens
)

// flagRole says what a flag does to a check's scope, and whether a value follows.
func flagRole(tool, flag string) (_ role, valued bool) {
	switch flag {
	case "-p", "-n":
		if strings.HasPrefix(tool, "go ") || tool == "pytest" {
			return cosmetic, true
		}
		return narrows, true
	case "-run", "-skip", "-bench", "-fuzz", "-k", "-m", "-t", "-g", "-e", "-E", "-R", "-F", "-pl", "-w", "--grep", "--filter", "--tests",
		"--test", "--bin", "--package", "--workspace", "--project", "--testNamePattern", "--testPathPattern", "--test-name-pattern",
		"--ignore", "--deselect", "--exclude", "--skip", "--example", "--new-from-rev", "--select", "--enable-only", "--manifest-path":
		if flag == "--workspace" && strings.HasPrefix(tool, "cargo") {
			return widens, false
		}
		return narrows, flag != "--tests" || !strings.HasPrefix(tool, "cargo")
	case "-short", "--lib", "--doc", "--lf", "--last-failed", "--onlyChanged", "--changed", "--new", "--no-run", "--ignored", "-Dtest",
		"-DskipTests", "-Dmaven.test.skip":
		return narrows, false
	case "-tags", "--features", "--target", "-D":
		return widens, true
	case "-race", "--all-features", "--no-default-features", "--all-targets", "--release", "--strict", "--workspaces":
		return widens, false
	case "-count", "-timeout", "--timeout", "-parallel", "--parallel", "-j", "--jobs", "-o", "-C", "--prefix", "--dir", "--cwd", "--tb",
		"--maxfail", "--reporter", "--verbosity", "--color", "--format", "--config", "-c", "--settings", "-coverprofile", "-benchtime", "-W":
		return cosmetic, true
	}
	return cosmetic, false
}

// Equal reports whether s and t are the same check.
func (s Scope) Equal(t Scope) bool {
	return s.Tool == t.Tool && slices.Equal(s.Targets, t.Targets) && slices.Equal(s.Filters, t.Filters) && slices.Equal(s.Modes, t.Modes)
}

// Includes reports whether running s surely runs all of t. A project's script
// may differ from folder to folder.
func (s Scope) Includes(t Scope) bool {
	return s.Tool == t.Tool && s.Covers(t) && (!s.Task || s.Dir == t.Dir)
}

// Covers reports whether s takes in all that t does, if they use the same tool.
func (s Scope) Covers(t Scope) bool {
	return subset(s.Filters, t.Filters) && subset(t.Modes, s.Modes) && !slices.ContainsFunc(t.Targets, func(inner string) bool {
		return !slices.ContainsFunc(s.Targets, func(outer string) bool {
			return change.Within(outer, inner) || s.Aim == Tests && strings.HasPrefix(inner, outer+".") // as in app.tests.Case
		})
	})
}

func subset(a, b []string) bool {
	return !slices.ContainsFunc(a, func(s string) bool { return !slices.Contains(b, s) })
}
