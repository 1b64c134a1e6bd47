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

// settle gives each statement its status, by replaying them in order from the
// earliest that is fresh.
func (l *ledger) settle() {
	if !slices.ContainsFunc(l.entries, isFresh) {
		return
	}
	said := l.inOrder()
	first := said[slices.IndexFunc(said, isFresh)]
	ended := map[durable.Print]time.Time{} // which also holds for a fork's copy
	for _, e := range said {
		if !e.Ended.IsZero() {
			if e.Fresh {
				first = said[0]
			}
			if e.Status != Abandoned && e.Ended.After(ended[e.claim().Print]) {
				ended[e.claim().Print] = e.Ended
			}
		}
		e.Fresh = false
	}
	said = slices.DeleteFunc(said, func(e *entry) bool { return e.Status == Abandoned })
	inForce, latest := subjects{}, map[durable.Print]*entry{}
	for i, e := range said {
		if earlier(e, first) < 0 {
			if l.stoodAt(e, first) {
				e.Status, e.Successor, latest[e.claim().Print] = Current, 0, e
				inForce.add(e)
			}
			continue
		}
		e.Status, e.Successor = Current, 0
		if e.Kind == Retraction && e.claim().Vague() { // "forget that rule"
			for _, old := range said[:i] {
				if old.Num != e.Num || old.Message != e.Follows {
					continue
				}
				if rule := latest[old.claim().Print]; rule != nil && rule.Status == Current { // which may be a fork's copy
					rule.Status, rule.Successor = Superseded, e.ID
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

// settleUnstored settles the entries of any projects for a reader, who cannot store them.
func settleUnstored(all []*entry) {
	projects := map[string][]*entry{}
	for _, e := range all {
		projects[e.Project] = append(projects[e.Project], e)
	}
	for _, own := range projects {
		if slices.ContainsFunc(own, isFresh) {
			(&ledger{entries: own}).settle()
			for _, e := range own {
				e.stored = ""
			}
		}
	}
}

func isFresh(e *entry) bool { return e.Fresh }

// stoodAt reports whether a settled entry was in force, consolidation aside, when a
// later one was said.
func (l *ledger) stoodAt(e, later *entry) bool {
	by := l.find(e.Successor)
	return e.Status == Current || by != nil && (earlier(by, later) >= 0 || e.Status == Merged && by.ID == e.Into)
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
	var lists [][]*entry
	for _, key := range e.claim().Keys() {
		lists = append(lists, s.latest(key))
	}
	slices.SortStableFunc(lists, func(a, b []*entry) int { return cmp.Compare(len(a), len(b)) })
	for _, list := range lists {
		// A word that very many statements have is no subject.
		if len(list) == maxSharing && len(found) > 0 {
			break
		}
		found = append(found, list...)
	}
	slices.SortFunc(found, earlier)
	return slices.Compact(found)
}

const maxSharing = 64

// latest returns the last current entries that have a word, up to maxSharing.
func (s subjects) latest(key string) []*entry {
	for {
		from := max(0, len(s[key])-maxSharing)
		kept := slices.DeleteFunc(s[key][from:], func(old *entry) bool { return old.Status != Current })
		if from+len(kept) == len(s[key]) {
			return kept
		}
		s[key] = s[key][:from+len(kept)]
	}
}
