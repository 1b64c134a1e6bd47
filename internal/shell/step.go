// Package shell works out what a command line does, without running it.
//
// [Parse] flattens a command line into steps. Each says what it reads and
// writes, whether it is a check, and what the command line's exit status and
// output can prove about it. Whatever cannot be understood is [Opaque].
package shell

import (
	"strings"

	"github.com/recap/recap/internal/change"
)

// A Kind says what a step may do to the files of a project.
type Kind string

// The kinds of step.
const (
	Look   Kind = ""       // changes nothing; its failure is only an answer, as with grep
	Act    Kind = "act"    // does something, but to no source file, as git push does
	Edit   Kind = "edit"   // changes only what its Ops say, and complains if it cannot
	Verify Kind = "verify" // tests, builds or lints
	Opaque Kind = "opaque" // may change anything
)

// A Sight says how much of a step's output reaches the tool's result.
type Sight string

// The sights.
const (
	Whole    Sight = ""
	End      Sight = "end"      // through tail
	Start    Sight = "start"    // through head
	Filtered Sight = "filtered" // through grep or the like
	Hidden   Sight = "hidden"
)

// A Step is one simple command. Its paths are joined to the folders that the
// command line itself enters.
type Step struct {
	Kind Kind   `json:"kind,omitempty"`
	Name string `json:"name,omitempty"` // the program, without wrappers such as env and npx
	Verb string `json:"verb,omitempty"` // its subcommand or script, if it is not a Look
	Text string `json:"text,omitempty"` // as typed, without redirections, if it is not a Look
	Dir  string `json:"dir,omitempty"`

	// Guard is the number, from 1, of the step that must succeed for this one to
	// run. Maybe says that it also depends on something less plain.
	Guard int  `json:"guard,omitempty"`
	Maybe bool `json:"maybe,omitempty"`

	// Final says that the command line succeeds only if this step does.
	Final bool `json:"final,omitempty"`

	// Status, if set, starts a line of output that goes on with the step's exit
	// status. Cheer is a line that is printed only if the step succeeds.
	Status string `json:"status,omitempty"`
	Cheer  string `json:"cheer,omitempty"`

	Sight  Sight `json:"sight,omitempty"`
	Lines  int   `json:"lines,omitempty"`  // that head lets through
	Muted  bool  `json:"muted,omitempty"`  // its standard error is thrown away
	Quotes bool  `json:"quotes,omitempty"` // it prints text that could pass for another step's output

	Reads []string    `json:"reads,omitempty"`
	Ops   []change.Op `json:"ops,omitempty"`
	Scope Scope       `json:"scope,omitzero"` // of a Verify
	Git   Git         `json:"git,omitzero"`

	// From and To are the lines that the step prints of the one file that it
	// reads, and nothing else. From is 0 if it is no such step; To, if it prints
	// to the end.
	From int `json:"-"`
	To   int `json:"-"`
}

// Git is what a step does to a repository.
type Git struct {
	Commit  bool   `json:"commit,omitempty"`
	Amend   bool   `json:"amend,omitempty"`
	Subject string `json:"subject,omitempty"`
	Branch  string `json:"branch,omitempty"` // switched to
	Shows   bool   `json:"shows,omitempty"`  // its output may name the current branch
	Undo    int    `json:"undo,omitempty"`   // commits that it takes back
}

// Enter makes the step's paths those of a command line that starts in dir.
func (s *Step) Enter(dir string) {
	if s.Dir = change.Join(dir, s.Dir); s.Kind == Verify {
		s.Scope.Dir = change.Join(dir, s.Scope.Dir)
	}
	for i, op := range s.Ops {
		s.Ops[i] = op.In(dir)
	}
	for _, paths := range [...][]string{s.Reads, s.Scope.Targets} {
		for i, p := range paths {
			paths[i] = change.Join(dir, p)
		}
	}
}

// Rewrite passes each of the step's texts through f.
func (s *Step) Rewrite(f func(string) string) {
	for _, text := range [...]*string{&s.Name, &s.Verb, &s.Text, &s.Dir, &s.Status, &s.Cheer, &s.Scope.Tool, &s.Scope.Dir, &s.Git.Subject, &s.Git.Branch} {
		if *text != "" {
			*text = f(strings.ReplaceAll(*text, unknown, "…"))
		}
	}
	each := func(lists ...[]string) {
		for _, list := range lists {
			for i, text := range list {
				list[i] = f(strings.ReplaceAll(text, unknown, "…"))
			}
		}
	}
	each(s.Reads, s.Scope.Targets, s.Scope.Filters, s.Scope.Modes)
	for i := range s.Ops {
		op := &s.Ops[i]
		op.Path, op.From = f(op.Path), f(op.From)
		each(op.Touched, op.Removed)
	}
}

// Writes reports whether the step may change a file.
func (s *Step) Writes() bool { return s.Kind == Opaque || len(s.Ops) > 0 }

// Steady reports whether the step succeeds unless it complains.
func (s *Step) Steady() bool {
	switch s.Name {
	case "cd", "pushd", "echo", "printf", "pwd", "set", "sleep", "true", "tail", "head", "tee", "cat", "wc", "sort", "source", ".":
		return true
	}
	return s.Kind == Edit || s.Name == "git" && (s.Verb == "add" || s.Verb == "status")
}
