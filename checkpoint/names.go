package checkpoint

import (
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

	// era is the number of messages after which a new table begins.
	era = 768

	// maxScan is how many bytes of one part are searched for names.
	maxScan = 64 << 10

	// A result of fewer bytes than shortResult is likely what the agent was after.
	shortResult = 2000
)

// Names tracks the identifiers and file names that a conversation uses, in order
// to tell which of them the agent will want again. It covers the present era and
// the one before; a name unused for that long is not in use.
type Names struct {
	Messages int `json:"messages,omitempty"` // so far
	Clock    int `json:"clock,omitempty"`    // calls so far

	Uses    map[string]*Use `json:"uses,omitempty"`
	Earlier map[string]*Use `json:"earlier,omitempty"` // never changed, so clones share it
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

	Standard bool `json:"b,omitempty"` // it comes from a standard library

	Signature Quote `json:"d,omitzero"` // of the function or type with this name, as last seen
}

// A Name is a name in use.
type Name struct {
	Text   string
	IsFile bool

	// These are as in [Use].
	File      string
	Standard  bool
	Signature Quote
}

// fold takes in a message, which shows the named file, if any. If the number of
// messages known to follow will make it forgotten, it is only counted.
func (n *Names) fold(m *transcript.Message, file string, following int) {
	if n.Messages%era == 0 {
		n.Earlier, n.Uses = n.Uses, nil
	}
	forgotten := (n.Messages+following)/era > n.Messages/era+1
	n.Messages++
	if m.Role == transcript.RoleSystem || m.Origin == transcript.OriginSummary || m.Origin == transcript.OriginHint {
		return
	}
	for i := range m.Parts {
		switch p := &m.Parts[i]; {
		case p.Kind == transcript.KindCall:
			if n.Clock++; !forgotten {
				n.scan(m.ID, p.Kind, p.Args, "")
			}
		case forgotten:
		case p.Kind == transcript.KindResult:
			n.scan(m.ID, p.Kind, p.Text, file)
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
	s = s[:min(len(s), maxScan)]
	// Most texts bring nothing new, and need not be searched for secrets.
	var redacted string
	public := func(name string) bool {
		if redacted == "" {
			redacted = redact.String(s)
		}
		return redacted == s || strings.Contains(redacted, name)
	}
	for found := range names.In(s) {
		name, marks := found.Text, found.Marks
		if marks&names.Field != 0 && file == "" {
			continue // a tool's parameter, or a field in some service's answer
		}
		u := n.Uses[name]
		if u == nil {
			if !names.Plausible(name) || names.Common(found) || !public(name) {
				continue
			}
			u = n.add(name)
			u.Standard = names.Standard(s, found)
		}
		if file != "" && marks&names.File == 0 && (u.File == "" || marks&names.Declared != 0) {
			u.File = file
		}
		if signature := names.Signature(s, found); signature != "" {
			if u.Signature.ID = id; signature != u.Signature.Text {
				u.Signature.Text = text.Line(redact.String(signature), len(signature))
			}
		}
		u.Count++
		u.Standard = u.Standard && marks&names.Declared == 0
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
	if n.Uses == nil {
		n.Uses = map[string]*Use{}
	}
	if len(n.Uses) >= maxNames {
		for _, r := range rank(n.Uses, n.Clock)[keptNames:] {
			delete(n.Uses, r.name)
		}
	}
	u := &Use{First: n.Clock, Last: n.Clock}
	n.Uses[strings.Clone(name)] = u
	return u
}

func (n *Names) clone() Names {
	if n.Uses == nil {
		return *n
	}
	c := *n
	c.Uses = make(map[string]*Use, len(n.Uses))
	for name, u := range n.Uses {
		if u != nil {
			c.Uses[name] = new(*u)
		}
	}
	return c
}
