package distill

import (
	"maps"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
)

// namesPercent is the most of a summary that a bare list of names may take.
const namesPercent = 25

// maxListed is more names than a default summary has room for.
const maxListed = 320

// readsSection lists files that were read and not changed, from the newest back.
func readsSection(p *layout.Page, l *checkpoint.Ledger, f focus) *layout.Section {
	var paths []layout.Path
	for _, r := range slices.Backward(l.Reads) {
		if !slices.ContainsFunc(l.Files, func(changed checkpoint.File) bool { return changed.Path == r.Path || changed.From == r.Path }) {
			paths = append(paths, layout.NewPath(l.Rel(r.Path), r.ID))
		}
	}
	paths = focusFirst(f, paths, func(p layout.Path) string { return p.Dir + p.Name })
	return p.Add("## Files read", len(paths), func(n int) string { return layout.Folders(paths[:n]) })
}

// namesSection lists the names most likely to be wanted that the rest of the
// summary does not hold, each after a file in which it was seen if that is known.
func namesSection(p *layout.Page, names *checkpoint.Names, rest string, f focus) *layout.Section {
	var list []checkpoint.Name
	for _, name := range focusFirst(f, names.Ranked(), func(n checkpoint.Name) string { return n.Text }) {
		if !strings.Contains(rest, name.Text) {
			if list = append(list, name); len(list) == maxListed {
				break
			}
		}
	}
	return p.Add("## Names in use", len(list), func(n int) string { return byFile(list[:n]) })
}

// worthHeading is the least number of names for which a file is named.
const worthHeading = 5

func byFile(list []checkpoint.Name) string {
	homes := map[string][]string{}
	var files, others []string
	for _, name := range list {
		if name.IsFile {
			files = append(files, name.Text)
		} else {
			homes[name.File] = append(homes[name.File], name.Text)
		}
	}
	var b strings.Builder
	write := func(label string, names []string) {
		if slices.Sort(names); len(names) > 0 {
			b.WriteString(label + ": " + strings.Join(names, " ") + "\n")
		}
	}
	for _, home := range slices.Sorted(maps.Keys(homes)) {
		if i := slices.Index(files, home); i >= 0 {
			files = slices.Delete(files, i, i+1)
		} else if home == "" || len(homes[home]) < worthHeading {
			others = append(others, homes[home]...)
			continue
		}
		write(inert.Text(home), homes[home])
	}
	write("others", others)
	write("files", files)
	return b.String()
}
