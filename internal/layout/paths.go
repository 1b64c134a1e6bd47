package layout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/transcript"
)

// maxPath is the most code points of a path that are shown.
const maxPath = 300

// A Path is an entry in a list of files.
type Path struct {
	Dir, Name string // Dir ends in a slash, or is empty
	Change    string // such as "new", said once of several files in a folder
	Remark    string
	ID        transcript.ID
}

// NewPath returns the entry for a path, as inert text.
func NewPath(path string, id transcript.ID) Path {
	path = inert.Line(path, maxPath)
	name := strings.LastIndexAny(strings.TrimSuffix(path, "/"), `/\`) + 1
	return Path{Dir: path[:name], Name: path[name:], ID: id}
}

// InsideFirst orders relative paths, which lie in the project, before absolute ones.
func InsideFirst(a, b Path) int { return outside(a.Dir) - outside(b.Dir) }

func outside(dir string) int {
	if strings.HasPrefix(dir, "/") || strings.HasPrefix(dir, "~") {
		return 1
	}
	return 0
}

// Folders lists files one folder a line, each line after the newest id in it.
func Folders(paths []Path) string {
	folders := map[string][]Path{}
	for _, p := range paths {
		folders[p.Dir] = append(folders[p.Dir], p)
	}
	var b strings.Builder
	for _, dir := range slices.SortedFunc(maps.Keys(folders), func(a, b string) int { return cmp.Or(outside(a)-outside(b), strings.Compare(a, b)) }) {
		files := folders[dir]
		b.WriteString(slices.MaxFunc(files, func(a, b Path) int { return int(a.ID - b.ID) }).ID.String() + " " + dir)
		if len(files) > 1 && dir != "" {
			b.WriteString(": ")
		}
		writeFolder(&b, files)
	}
	return b.String()
}

// writeFolder ends the line with the groups of files that share a change, each
// after its label.
func writeFolder(b *strings.Builder, files []Path) {
	counts := map[string]int{}
	for _, f := range files {
		counts[f.Change]++
	}
	label := func(f Path) string {
		if n := counts[f.Change]; n > 2 || n == 2 && strings.Contains(f.Change, "/") {
			return f.Change
		}
		return ""
	}
	slices.SortStableFunc(files, func(a, b Path) int {
		return cmp.Or(strings.Compare(label(a), label(b)), strings.Compare(a.Name, b.Name))
	})
	for i, f := range files {
		group := label(f)
		switch opens := group != "" && (i == 0 || group != label(files[i-1])); {
		case opens && i > 0:
			b.WriteString("; [" + group + "] ")
		case opens:
			b.WriteString("[" + group + "] ")
		case i > 0:
			b.WriteString(", ")
		}
		b.WriteString(f.Name)
		if remark := strings.Trim(f.Change[len(group):]+"; "+f.Remark, "; "); remark != "" {
			b.WriteString(" (" + remark + ")")
		}
	}
	b.WriteByte('\n')
}
