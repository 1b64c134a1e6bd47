package checkpoint

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/recap/recap/internal/names"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const (
	// When the table reaches maxNames, the best keptNames stay.
	maxNames  = 1280
	keptNames = 768

	// maxScan is how many bytes of one part are searched for names.
	maxScan = 64 << 10

	// A result of fewer bytes than shortResult is likely what the agent was after.
	shortResult = 2000
)

// Names tracks the identifiers and file names that a conversation uses, in order
// to tell which of them the agent will want again.
type Names struct {
	Clock int             `json:"clock,omitempty"` // calls so far
	Uses  map[string]*Use `json:"uses,omitempty"`
}

// A Use is the record of one name. Its JSON keys are short, as there are many.
type Use struct {
	Calls int `json:"c,omitempty"` // messages in which the agent passed it to a tool
	Said  int `json:"s,omitempty"` // messages in which someone spoke of it
	Shown int `json:"r,omitempty"` // results that held it
	Near  int `json:"e,omitempty"` // those of them that were short
	Count int `json:"n,omitempty"` // occurrences in all of these
	Heat  int `json:"h,omitempty"` // Calls, with older ones counting less

	First int           `json:"f,omitempty"` // the clock at its first occurrence
	Last  int           `json:"l,omitempty"` // and at its latest
	ID    transcript.ID `json:"i,omitempty"` // the latest message

	Marks names.Marks `json:"m,omitempty"` // what its surroundings said of it
	File  string      `json:"p,omitempty"` // the name of the file that declares it, or else of one that holds it

	Signature Quote `json:"d,omitzero"` // of the function or type with this name, as last seen
}

// A Name is a name in use.
type Name struct {
	Text   string
	IsFile bool

	// These are as in [Use].
	File      string
	Signature Quote
}

func (n *Names) fold(m *transcript.Message, ledger *Ledger) {
	if m.Role == transcript.RoleSystem || m.Origin == transcript.OriginSummary || m.Origin == transcript.OriginHint {
		return
	}
	for i := range m.Parts {
		switch p := &m.Parts[i]; {
		case p.Kind == transcript.KindCall:
			n.Clock++
			n.scan(m.ID, p.Kind, p.Args, "")
		case p.Kind == transcript.KindResult:
			n.scan(m.ID, p.Kind, p.Text, fileShown(m, ledger))
		case p.Kind == transcript.KindShell:
			n.scan(m.ID, transcript.KindResult, p.Text, "")
		case p.Kind == transcript.KindText && m.Origin == transcript.OriginAuthor:
			n.scan(m.ID, p.Kind, p.Text, "")
		}
	}
}

// fileShown returns the name of the file that a result shows, if it shows one.
func fileShown(m *transcript.Message, ledger *Ledger) string {
	reads := ledger.Reads
	n := len(reads)
	if len(m.Parts) > 1 || n == 0 || reads[n-1].ID != m.ID || n > 1 && reads[n-2].ID == m.ID {
		return ""
	}
	return text.Line(reads[n-1].Path[strings.LastIndexAny(reads[n-1].Path, `/\`)+1:], 80)
}

func (n *Names) scan(id transcript.ID, kind transcript.Kind, s, file string) {
	s = redact.String(s[:min(len(s), maxScan)])
	for found := range names.In(s) {
		name, marks := found.Text, found.Marks
		if marks&names.Field != 0 && file == "" {
			continue // a tool's parameter, or a field in some service's answer
		}
		u := n.Uses[name]
		if u == nil {
			if u = n.add(name); u == nil {
				continue
			}
		}
		if file != "" && marks&names.File == 0 && (u.File == "" || marks&names.Declared != 0) {
			u.File = file
		}
		if marks&names.Declared != 0 {
			if signature := names.Signature(s, found, file != "" || kind == transcript.KindCall); signature != "" {
				u.Signature = Quote{id, text.Line(signature, len(signature))}
			}
		}
		u.Count++
		u.Marks |= marks
		if u.ID == id {
			continue
		}
		u.ID, u.Heat, u.Last = id, u.heatAt(n.Clock), n.Clock
		switch kind {
		case transcript.KindCall:
			u.Calls++
			u.Heat += unit
		case transcript.KindResult:
			u.Shown++
			if len(s) < shortResult {
				u.Near++
			}
		default:
			u.Said++
		}
	}
}

func (n *Names) add(name string) *Use {
	if names.Common(name) {
		return nil
	}
	if n.Uses == nil {
		n.Uses = map[string]*Use{}
	}
	if len(n.Uses) >= maxNames {
		for _, r := range n.rank()[keptNames:] {
			delete(n.Uses, r.name)
		}
	}
	u := &Use{First: n.Clock, Last: n.Clock}
	n.Uses[strings.Clone(name)] = u
	return u
}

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
	worth int
}

func (n *Names) rank() []rankedName {
	ranked := make([]rankedName, 0, len(n.Uses))
	for name, u := range n.Uses {
		if u != nil && name != "" {
			ranked = append(ranked, rankedName{name, u.worth(name, n.Clock)})
		}
	}
	slices.SortFunc(ranked, func(a, b rankedName) int {
		if a.worth != b.worth {
			return cmp.Compare(b.worth, a.worth)
		}
		return strings.Compare(a.name, b.name)
	})
	return ranked
}

// Ranked returns the names, first those most worth the room to mention them.
func (n *Names) Ranked() []Name {
	var list []Name
	for _, r := range n.rank() {
		// One mention in some output, such as a listing, does not put a name in use.
		if u := n.Uses[r.name]; u.Count > 1 || u.Shown == 0 || u.Near > 0 || u.File != "" || u.Marks&(names.Called|names.Member) != 0 {
			list = append(list, Name{r.name, u.Marks&names.File != 0, u.File, u.Signature})
		}
	}
	return list
}

func (n *Names) clone() Names {
	if n.Uses == nil {
		return *n
	}
	c := Names{n.Clock, make(map[string]*Use, len(n.Uses))}
	for name, u := range n.Uses {
		if u != nil {
			c.Uses[name] = new(*u)
		}
	}
	return c
}
