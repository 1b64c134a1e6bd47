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
	shown := -45 // what results keep showing, they will show again
	if u.Marks&names.File != 0 {
		shown = 0
	}
	return 90*is(u.Calls > 0) + 50*(lg(unit-1+u.heatAt(clock))-lg(unit-1)) + 25*lg(u.Said) +
		shown*lg(u.Shown) + 25*lg(u.Near) + 15*lg(u.Count) -
		15*lg(clock-u.Last) - 20*lg(clock-u.First) - 55*is(clock-u.Last <= 2) +
		40*marked(names.Called) + 25*marked(names.Member) + 30*marked(names.InPath) + 25*marked(names.Key) - 35*marked(names.Declared) +
		40*is('A' <= name[0] && name[0] <= 'Z') - 30*is(strings.ContainsAny(name, "0123456789")) - 40*is(names.IsTest(name)) - 95*lg(len(name))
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
	list := make([]Name, 0, len(uses))
	for _, r := range rank(uses, n.Clock) {
		u, isFile := r.use, r.use.Marks&names.File != 0
		if listed := isFile && u.Count == 1 && u.Shown == 1 && u.Near == 0 && u.File == ""; !listed { // once, among many
			list = append(list, Name{r.name, isFile, u.File, u.Signature})
		}
	}
	return list
}

// after returns the record of u together with an earlier one.
func (u *Use) after(old *Use) *Use {
	if u == nil || old == nil {
		return u
	}
	return &Use{
		Calls: old.Calls + u.Calls, Said: old.Said + u.Said, Shown: old.Shown + u.Shown, Near: old.Near + u.Near,
		Count: old.Count + u.Count, Heat: old.heatAt(u.Last) + u.Heat, First: old.First, Last: u.Last, ID: u.ID,
		Marks: old.Marks | u.Marks, File: cmp.Or(u.File, old.File), Signature: cmp.Or(u.Signature, old.Signature),
	}
}
