package distill

import (
	"maps"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/names"
	"github.com/recap/recap/transcript"
)

// namesPercent is the most of a summary that a bare list of names may take.
const namesPercent = 25

// readsSection lists files that were read and not changed, from the newest back
// and the project's own first.
func readsSection(p *layout.Page, l *checkpoint.Ledger, f focus) *layout.Section {
	var paths []layout.Path
	for _, r := range slices.Backward(l.Reads) {
		if !slices.ContainsFunc(l.Files, func(changed checkpoint.File) bool { return changed.Path == r.Path || changed.From == r.Path }) {
			paths = append(paths, layout.NewPath(l.Rel(r.Path), r.ID))
		}
	}
	slices.SortStableFunc(paths, layout.InsideFirst)
	paths = focusFirst(f, paths, func(p layout.Path) string { return p.Dir + p.Name })
	return p.Add(layout.ReadsHeading, len(paths), func(n int) string { return layout.Folders(paths[:n]) })
}

// maxSignatures is more than a default summary has room for.
const maxSignatures = 64

// signaturesSection gives the heads of functions and the members of records.
func signaturesSection(p *layout.Page, ranked []checkpoint.Name) *layout.Section {
	list := telling(ranked)
	byID := make([]int, len(list))
	for i := range byID {
		byID[i] = i
	}
	slices.SortStableFunc(byID, func(a, b int) int { return int(list[a].ID - list[b].ID) })
	return p.Add(layout.SignaturesHeading, len(list), func(n int) string {
		var b strings.Builder
		var previous transcript.ID
		for _, i := range byID {
			if i >= n {
				continue
			}
			if list[i].ID == previous {
				b.WriteString("; ")
			} else {
				b.WriteString("\n" + list[i].ID.String() + " ")
			}
			b.WriteString(inert.Text(list[i].Text))
			previous = list[i].ID
		}
		return b.String()[1:]
	})
}

// telling returns signatures, first those that say most about the names in use
// for the room that they take. A name counts only in the first that holds it.
func telling(ranked []checkpoint.Name) []checkpoint.Quote {
	ranks, weights := make(map[string]int, len(ranked)), make([]int, len(ranked))
	for rank, name := range ranked {
		ranks[name.Text], weights[rank] = rank, 1<<20/(300+rank)
	}
	type candidate struct {
		checkpoint.Quote
		holds []int // ranks
	}
	var candidates []candidate
	for _, name := range ranked {
		if name.Signature.ID == 0 || names.IsTest(name.Text) || name.Signature.Text == name.Text+"()" {
			continue
		}
		c := candidate{Quote: name.Signature}
		for part := range names.In(c.Text) {
			if rank, ok := ranks[part.Text]; ok && !slices.Contains(c.holds, rank) {
				c.holds = append(c.holds, rank)
			}
		}
		candidates = append(candidates, c)
	}
	var list []checkpoint.Quote
	for len(list) < maxSignatures {
		best, most := -1, 0
		for i, c := range candidates {
			weight := 0
			for _, rank := range c.holds {
				weight += weights[rank]
			}
			if density := weight / (8 + len(c.Text)); density > most {
				best, most = i, density
			}
		}
		if best < 0 {
			break
		}
		for _, rank := range candidates[best].holds {
			weights[rank] = 0
		}
		list = append(list, candidates[best].Quote)
	}
	return list
}

// namesSection lists the names most likely to be wanted that the rest of the
// summary does not hold, each after a file in which it was seen if that is known.
func namesSection(p *layout.Page, ranked []checkpoint.Name, rest string) *layout.Section {
	told := map[string]bool{}
	for name := range names.In(rest) {
		told[name.Text] = true
	}
	var list []checkpoint.Name
	room := p.Room.Minus(p.Used()).Runes
	for _, name := range ranked {
		if !told[name.Text] {
			if room -= len(name.Text) + 1; room < 0 {
				break
			}
			list = append(list, name)
		}
	}
	return p.Add(layout.NamesHeading, len(list), func(n int) string { return byFile(list[:n]) })
}

// In a list of more than fewNames, a file is named only if it holds worthHeading of them.
const (
	fewNames     = 24
	worthHeading = 5
)

func byFile(list []checkpoint.Name) string {
	homes := map[string][]string{}
	var files, library, others []string
	for _, name := range list {
		switch {
		case name.IsFile:
			files = append(files, name.Text)
		case name.Standard:
			library = append(library, name.Text)
		default:
			homes[name.File] = append(homes[name.File], name.Text)
		}
	}
	var b strings.Builder
	write := func(label string, row []string) {
		if slices.Sort(row); len(row) > 0 {
			b.WriteString(label + ": " + strings.Join(row, " ") + "\n")
		}
	}
	for _, home := range slices.Sorted(maps.Keys(homes)) {
		if i := slices.Index(files, home); i >= 0 {
			files = slices.Delete(files, i, i+1)
		} else if home == "" || len(homes[home]) < worthHeading && len(list) > fewNames {
			others = append(others, homes[home]...)
			continue
		}
		write(inert.Text(home), homes[home])
	}
	write("others", others)
	write("files", files)
	write("standard library", library)
	return b.String()
}
