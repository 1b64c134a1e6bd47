// Package change describes what edits and patches do to files, and which
// declarations they touch.
package change

import (
	"path"
	"strings"
)

// A Verb says what an [Op] does.
type Verb string

// The verbs.
const (
	Edit    Verb = "edit" // also a write of a whole file that may have existed
	Create  Verb = "create"
	Delete  Verb = "delete"
	Move    Verb = "move"
	Copy    Verb = "copy"
	Restore Verb = "restore" // to what version control holds
)

// An Op is one change to a path, which may be a folder or a glob pattern.
type Op struct {
	Verb Verb   `json:"verb"`
	Path string `json:"path"`
	From string `json:"from,omitempty"` // the source of a move or copy

	Touched []string `json:"touched,omitempty"` // declarations added or altered
	Removed []string `json:"removed,omitempty"` // declarations taken out
}

// In returns op with its paths as seen from dir.
func (op Op) In(dir string) Op {
	if op.Path = Join(dir, op.Path); op.From != "" {
		op.From = Join(dir, op.From)
	}
	return op
}

// Changes returns the paths whose content op changes.
func (op Op) Changes() []string {
	if op.Verb == Move {
		return []string{op.From, op.Path}
	}
	return []string{op.Path}
}

// Join returns p as seen from dir. Paths are compared as text, so they get one
// form: cleaned, and with forward slashes under a Windows drive.
func Join(dir, p string) string {
	if hasDrive(p) || hasDrive(dir) {
		dir, p = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(p, `\`, "/")
	}
	switch {
	case p == "":
		return dir
	case dir == "" || IsAbs(p):
		if p[0] == '/' && p[len(p)-1] != '/' && !strings.Contains(p, "/.") && !strings.Contains(p, "//") {
			return p // as most are, and far quicker to see than to clean
		}
		return path.Clean(p)
	}
	return path.Join(dir, p)
}

// IsAbs reports whether p means the same from any folder.
func IsAbs(p string) bool { return p != "" && (p[0] == '/' || p[0] == '~' || hasDrive(p)) }

func hasDrive(p string) bool { return len(p) > 2 && p[1] == ':' && (p[2] == '\\' || p[2] == '/') }

// Within reports whether p is dir or lies under it.
func Within(dir, p string) bool {
	if dir == "." {
		return !IsAbs(p) && !strings.HasPrefix(p, "..")
	}
	rest, ok := strings.CutPrefix(p, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

// Match reports whether p is or lies under a path that pattern names, and
// returns that path.
func Match(pattern, p string) (string, bool) {
	if Within(pattern, p) {
		return pattern, true
	}
	if !IsGlob(pattern) {
		return "", false
	}
	parts := strings.Split(p, "/")
	head := strings.Join(parts[:min(len(parts), strings.Count(pattern, "/")+1)], "/")
	ok, _ := path.Match(pattern, head) // a malformed pattern matches nothing
	return head, ok
}

// IsGlob reports whether p has a wildcard. Brackets do not count, since web
// frameworks put them in file names.
func IsGlob(p string) bool { return strings.Contains(p, "*") || strings.Contains(p, "?") }
