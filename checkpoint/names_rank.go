package checkpoint

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/recap/recap/internal/names"
)

// unit is 1 in the fixed-point numbers below, which unlike floats give the same
// ranking on every processor.
const unit = 16

// halfLife is the number of calls over which heat halves.
const halfLife = 40

func (u *Use) heatAt(clock int) int { return u.Heat * halfLife / (halfLife + max(0, clock-u.Last)) }

// lg returns about log2(1+n), in units.
func lg(n int) int {
	x := uint(max(n, 0)) + 1
	whole := bits.Len(x) - 1
	return whole*unit + int(x*unit>>whole) - unit
}

// known is what a name loses because the agent could come up with it unaided.
const known = 80

// worth estimates, as a logarithm, the odds that the agent will need the name
// when it is no longer in view, per character that it takes to mention. The
// weights come from a logistic regression on recorded sessions.
func (u *Use) worth(name string, clock int) int {
	is := func(b bool) int {
		if b {
			return unit
		}
		return 0
	}
	marked := func(m names.Marks) int { return is(u.Marks&m != 0) }
	worth := 136*is(u.Calls > 0) + 21*(lg(unit-1+u.heatAt(clock))-lg(unit-1)) + 31*lg(u.Said) + 17*lg(u.Near) + 11*lg(u.Count) - 29*is(u.Calls > 0 && u.Shown > 0) -
		16*lg(clock-u.Last) - 17*lg(clock-u.First) + 8*lg(u.Last-u.First) - 52*is(clock-u.Last <= 2) +
		63*marked(names.Called) + 43*marked(names.Member) + 44*marked(names.InPath) + 14*marked(names.Key) - 30*marked(names.Declared) + 28*is(u.Marks == 0) +
		37*is('A' <= name[0] && name[0] <= 'Z') - 44*is(strings.ContainsAny(name, "0123456789")) - 62*is(names.IsTest(name)) - 97*lg(len(name))
	if u.Standard {
		worth -= known * unit
	}
	if u.Marks&names.File != 0 {
		return worth - 33*is(u.Calls == 0)
	}
	return worth - 31*lg(u.Shown) // what results keep showing, they will show again
}

type rankedName struct {
	name  string
	use   *Use
	worth int
}

func rank(uses map[string]*Use, clock int) []rankedName {
	ranked := make([]rankedName, 0, len(uses))
	for name, u := range uses {
		if u != nil && name != "" {
			ranked = append(ranked, rankedName{name, u, u.worth(name, clock)})
		}
	}
	slices.SortFunc(ranked, func(a, b rankedName) int {
		if a.worth != b.worth {
			return b.worth - a.worth
		}
		return strings.Compare(a.name, b.name)
	})
	return ranked
}

// Ranked returns the names, first those most worth the room to mention them.
func (n *Names) Ranked() []Name {
	uses := n.Uses
	if len(n.Earlier) > 0 {
		uses = maps.Clone(n.Earlier)
		for name, u := range n.Uses {
			uses[name] = u.after(uses[name])
		}
	}
	// The agent will look again at a file that it is busy with, and see its names there.
	busy := map[string]int{}
	for _, u := range uses {
		if u != nil && u.File != "" {
			busy[u.File] += u.heatAt(n.Clock)
		}
	}
	ranked := rank(uses, n.Clock)
	ranked = slices.DeleteFunc(ranked, func(r rankedName) bool { return r.use.incidental(r.name) || r.use.Calls == 0 && built(r.name, uses) })
	for i, r := range ranked {
		ranked[i].worth -= 8 * lg(busy[r.use.File]/unit)
	}
	slices.SortStableFunc(ranked, func(a, b rankedName) int { return b.worth - a.worth })
	list := make([]Name, len(ranked))
	for i, r := range ranked {
		list[i] = Name{r.name, r.use.Marks&names.File != 0, r.use.File, r.use.Standard, r.use.Signature}
	}
	return list
}

// incidental reports whether a name only went by in output: a file among many in
// a listing, or a word that nothing shows to be code, as ids and handles are.
func (u *Use) incidental(name string) bool {
	switch {
	case u.Calls > 0 || u.Said > 0 || u.File != "":
		return false
	case u.Marks&names.File != 0:
		return u.Count == 1 && u.Near == 0
	}
	return u.Marks&(names.Declared|names.Called|names.Member) == 0 && u.Shown == 1 && !names.IsConstant(name)
}

// built reports whether a file is what a compiler makes of one that is known.
func built(name string, uses map[string]*Use) bool {
	stem, ok := strings.CutSuffix(name, ".js")
	if !ok {
		stem, ok = strings.CutSuffix(name, ".d.ts")
	}
	return ok && (uses[stem+".ts"] != nil || uses[stem+".d.ts"] != nil && uses[stem+".js"] != nil)
}

// after returns the record of u together with an earlier one.
func (u *Use) after(old *Use) *Use {
	if u == nil || old == nil {
		return u
	}
	return &Use{
		Calls: old.Calls + u.Calls, Said: old.Said + u.Said, Shown: old.Shown + u.Shown, Near: old.Near + u.Near,
		Count: old.Count + u.Count, Heat: old.heatAt(u.Last) + u.Heat, First: old.First, Last: u.Last, ID: u.ID,
		Marks: old.Marks | u.Marks, File: cmp.Or(u.File, old.File), Standard: u.Standard, Signature: cmp.Or(u.Signature, old.Signature),
	}
}
