package memory

import (
	"cmp"
	"slices"
	"time"

	"github.com/recap/recap/internal/durable"
)

// inOrder returns the entries in the order in which they were said.
func (l *ledger) inOrder() []*entry { return slices.SortedFunc(slices.Values(l.entries), earlier) }

func earlier(x, y *entry) int { return cmp.Or(x.Time.Compare(y.Time), cmp.Compare(x.ID, y.ID)) }

// settle replays the statements in order, and gives each its status.
func (l *ledger) settle() {
	said := slices.DeleteFunc(l.inOrder(), func(e *entry) bool { return e.Status == Abandoned })
	ended := map[durable.Print]time.Time{} // which also holds for a fork's copy
	for _, e := range said {
		if e.Ended.After(ended[e.claim().Print]) {
			ended[e.claim().Print] = e.Ended
		}
	}
	inForce, latest := subjects{}, map[durable.Print]*entry{}
	for i, e := range said {
		e.Status, e.Successor = Current, 0
		if e.Kind == Retraction && e.claim().Vague() { // "forget that rule"
			for _, old := range said[:i] {
				if old.Status == Current && old.Num == e.Num && old.Message == e.Follows {
					old.Status, old.Successor = Superseded, e.ID
				}
			}
		}
		for _, old := range inForce.near(e) {
			together := old.Num != 0 && old.Num == e.Num && old.Message == e.Message
			if !together && old.claim().Print != e.claim().Print && e.claim().Ends(old.claim()) {
				old.Status, old.Successor = Superseded, e.ID
			}
		}
		switch twin := latest[e.claim().Print]; {
		case e.Kind == Retraction:
			e.Status = Spent
		case !e.Ended.IsZero() || e.Time.Before(ended[e.claim().Print]):
			e.Status = Superseded
		case twin != nil && twin.Status == Current && twin.Origin == Saved && e.Origin != Saved:
			e.Status, e.Successor = Merged, twin.ID
		default:
			if twin != nil && twin.Status == Current {
				twin.Status, twin.Successor = Merged, e.ID
			}
			latest[e.claim().Print] = e
			inForce.add(e)
		}
	}
	for _, e := range said {
		if into := l.find(e.Into); into != nil && into.Status != Abandoned && e.Status == Current {
			e.Status, e.Successor = Merged, into.ID
		} else if into == nil {
			e.Into = 0
		}
	}
}

// subjects finds entries by the words of their subjects, so that a statement is
// not compared with every other.
type subjects map[string][]*entry

func (s subjects) add(e *entry) {
	for _, key := range e.claim().Keys() {
		s[key] = append(s[key], e)
	}
}

// near returns the current entries that share enough of e's subject to bear on it.
func (s subjects) near(e *entry) (found []*entry) {
	keys := slices.Clone(e.claim().Keys())
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(s[a]), len(s[b])) })
	for _, key := range keys {
		// A word that very many statements have is no subject.
		if len(s[key]) > maxSharing && len(found) > 0 {
			break
		}
		s[key] = slices.DeleteFunc(s[key], func(old *entry) bool { return old.Status != Current })
		found = append(found, s[key][max(0, len(s[key])-maxSharing):]...)
	}
	slices.SortFunc(found, earlier)
	return slices.Compact(found)
}

const maxSharing = 64
