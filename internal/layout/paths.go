package layout

import (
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
	Remark    string
	ID        transcript.ID
}

// NewPath returns the entry for a path, as inert text.
func NewPath(path string, id transcript.ID) Path {
	path = inert.Line(path, maxPath)
	name := strings.LastIndexAny(strings.TrimSuffix(path, "/"), `/\`) + 1
	return Path{Dir: path[:name], Name: path[name:], ID: id}
}

// Folders lists files one folder a line, each line after the newest id in it.
func Folders(paths []Path) string {
	folders := map[string][]Path{}
	for _, p := range paths {
		folders[p.Dir] = append(folders[p.Dir], p)
	}
	var b strings.Builder
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		files := folders[dir]
		slices.SortStableFunc(files, func(a, b Path) int { return strings.Compare(a.Name, b.Name) })
		b.WriteString(slices.MaxFunc(files, func(a, b Path) int { return int(a.ID - b.ID) }).ID.String() + " " + dir)
		for i, f := range files {
			switch {
			case i > 0:
				b.WriteString(", ")
			case len(files) > 1 && dir != "":
				b.WriteString(": ")
			}
			b.WriteString(f.Name)
			if f.Remark != "" {
				b.WriteString(" (" + f.Remark + ")")
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}
