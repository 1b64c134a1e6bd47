package checkpoint

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/transcript"
)

// A Ledger is what the tool calls of a conversation show of the workspace. Each
// list is bounded and runs from oldest to newest. Paths are absolute wherever
// the transcript allows; [Ledger.Rel] shortens them. [State.Fold] keeps it up to date.
type Ledger struct {
	Dir    string `json:"dir,omitempty"` // the project's folder
	Branch string `json:"branch,omitempty"`

	Files    []File    `json:"files,omitempty"`
	Reads    []Read    `json:"reads,omitempty"`
	Checks   []Check   `json:"checks,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	Risks    []Risk    `json:"risks,omitempty"`
	Commits  []Commit  `json:"commits,omitempty"`

	// Work is what the fold must remember between messages. It is exported only
	// so that it is stored.
	Work work `json:"work,omitzero"`
}

// A Change says what became of a file.
type Change string

// The changes.
const (
	Edited  Change = "edited" // also a file written whole that may have existed
	Created Change = "new"
	Deleted Change = "deleted"

	// Restored means that git threw its uncommitted changes away.
	Restored Change = "restored"
)

// A File is a file that a successful call changed. If a shell command named a
// folder or a glob pattern, the path is that.
type File struct {
	Path    string        `json:"path"`
	Change  Change        `json:"change"`
	From    string        `json:"from,omitempty"`    // its first path, if it was renamed
	Symbols []string      `json:"symbols,omitempty"` // declarations that edits touched, newest last
	ID      transcript.ID `json:"id"`                // the call that changed it last

	Tick int `json:"tick"` // the fold's count of changes, as of this one
}

// A Read is a file that a successful call read.
type Read struct {
	Path string        `json:"path"`
	ID   transcript.ID `json:"id"` // the latest result

	Tick int `json:"tick,omitempty"` // the fold's count of changes at the time
}

// A Verdict is what a check's output and exit status show.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "PASS"
	Fail    Verdict = "FAIL"
	Unknown Verdict = "UNKNOWN"
)

// A Check is the latest run of a test, build or lint command. A failed one stays
// until the same command or a wider one passes.
type Check struct {
	Command  string        `json:"command"`       // without cd, redirections and filters
	Dir      string        `json:"dir,omitempty"` // where it ran
	Verdict  Verdict       `json:"verdict"`
	Evidence string        `json:"evidence,omitempty"` // the decisive line of output
	ID       transcript.ID `json:"id"`                 // the result
	Count    int           `json:"count,omitempty"`    // failures since the last pass

	// Stale says that something may have been written since, and Changed how many
	// files are known to have been.
	Stale   bool `json:"stale,omitempty"`
	Changed int  `json:"changed,omitempty"`

	// LastFail is the result in which it last failed, if it has not passed since.
	LastFail transcript.ID `json:"last_fail,omitempty"`

	Run run `json:"run"` // for the fold alone
}

// A Failure is a recent command, other than a check or a look around, that
// failed and has not succeeded since.
type Failure struct {
	Command  string        `json:"command"`
	Evidence string        `json:"evidence,omitempty"`
	ID       transcript.ID `json:"id"` // the latest result
	Count    int           `json:"count"`

	Program string `json:"program"` // and its subcommand; their success resolves the failure
}

// A Risk is a file to inspect before retrying: a write to it failed or was never
// answered, and it has been neither read nor written since.
type Risk struct {
	Path   string        `json:"path"`
	Reason string        `json:"reason"`
	ID     transcript.ID `json:"id"` // the call
}

// A Commit is a commit that a command's output shows to have been made.
type Commit struct {
	Hash    string        `json:"hash,omitempty"` // empty if git was quiet
	Subject string        `json:"subject"`
	ID      transcript.ID `json:"id"`
}

// clone returns a ledger that shares nothing that a fold changes. A fold replaces
// the lists inside an entry and never writes to them.
func (l *Ledger) clone() Ledger {
	c := *l
	c.Files, c.Reads, c.Checks = slices.Clone(l.Files), slices.Clone(l.Reads), slices.Clone(l.Checks)
	c.Failures, c.Risks, c.Commits = slices.Clone(l.Failures), slices.Clone(l.Risks), slices.Clone(l.Commits)
	c.Work.Calls = slices.Clone(l.Work.Calls)
	return c
}

// Rel returns path relative to the project's folder if it lies inside, and "."
// for the folder itself.
func (l *Ledger) Rel(path string) string {
	if path == l.Dir || path == "" {
		return "."
	}
	if l.Dir == "" {
		return path
	}
	return strings.TrimPrefix(path, l.Dir+"/")
}

// Rerun returns the checks most worth running again, best first: those that
// failed, then those whose targets have changed, then those that other changes
// have made stale or that gave no verdict. Newer ones come first among equals.
func (l *Ledger) Rerun() []Check {
	var ranks [3][]Check
	for _, c := range slices.Backward(l.Checks) {
		hit := func(f File) bool { return f.Tick > c.Run.Tick && c.aimsAt(f.Path) }
		switch {
		case c.LastFail != 0 || c.Verdict == Fail:
			ranks[0] = append(ranks[0], c)
		case slices.ContainsFunc(l.Files, hit):
			ranks[1] = append(ranks[1], c)
		case c.Changed > 0 || c.Verdict == Unknown:
			ranks[2] = append(ranks[2], c)
		}
	}
	return slices.Concat(ranks[:]...)
}

// Scratch reports whether a path lies in a temporary folder outside the project.
func (l *Ledger) Scratch(path string) bool {
	for _, dir := range [...]string{"/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/private/var/folders"} {
		if change.Within(dir, path) {
			return !change.Within(l.Dir, path)
		}
	}
	return false
}
