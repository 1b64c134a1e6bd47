package recall

import (
	"cmp"
	"slices"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// sessions returns the sessions in scope, oldest first and the asking one last.
func (h *History) sessions(tx store.Tx, from store.Key, scope Scope) (all []store.Session, err error) {
	switch scope {
	case "", ScopeBranch, ScopeSession:
		s, err := h.archive.Session(tx, from)
		return []store.Session{s}, err
	case ScopeProject:
		// To the archive the empty project means every project.
		all, err = h.archive.Sessions(tx, from.Project)
		all = slices.DeleteFunc(all, func(s store.Session) bool { return s.Project != from.Project })
	case ScopeAll:
		all, err = h.archive.Sessions(tx, "")
	default:
		return nil, badQuery("the scope must be branch, session, project or all, not %.40q", scope)
	}
	slices.SortFunc(all, func(a, b store.Session) int { return cmp.Compare(a.Num, b.Num) })
	if i := slices.IndexFunc(all, func(s store.Session) bool { return s.Key == from }); i >= 0 {
		own := all[i]
		all = append(slices.Delete(all, i, i+1), own)
	}
	return all, err
}

func (s Scope) branchOnly() bool { return s == "" || s == ScopeBranch }

// A reach tells which of a session's messages may be shown. The edits on the
// current branch hold in every scope.
type reach struct {
	branch     store.Branch
	targets    map[transcript.ID]transcript.ID // of the edits in force, removals included
	branchOnly bool
}

func (h *History) reach(tx store.Tx, s store.Session, scope Scope) (reach, error) {
	r := h.cache.reach(s)
	if r.branch.Head() != s.Head {
		var err error
		if r, err = h.moveReach(tx, s, r); err != nil {
			return r, err
		}
		h.cache.keepReach(s, r)
	}
	r.branchOnly = scope.branchOnly()
	return r, nil
}

// moveReach brings a reach to the session's head. Usually the branch has only
// grown, and the new links are all that must be read.
func (h *History) moveReach(tx store.Tx, s store.Session, r reach) (reach, error) {
	head := r.branch.Head()
	if head == 0 || head > s.Head {
		return h.readReach(tx, s)
	}
	links, err := h.archive.Links(tx, s, head)
	if err != nil {
		return r, err
	}
	r.branch.IDs = slices.Clip(r.branch.IDs) // other searches share them
	for _, link := range links[:s.Head-head] {
		if link.Parent != link.ID-1 || link.Role == transcript.RoleEdit {
			return h.readReach(tx, s)
		}
		r.branch.IDs = append(r.branch.IDs, link.ID)
	}
	return r, nil
}

func (h *History) readReach(tx store.Tx, s store.Session) (r reach, _ error) {
	links, err := h.archive.Links(tx, s, 0)
	if err != nil {
		return r, err
	}
	r.branch = store.NewBranch(links, s.Head)
	if len(r.branch.Edits) == 0 {
		return r, nil
	}
	latest := map[string]transcript.ID{} // by the alias of the target
	for _, id := range r.branch.IDs {
		if link := &links[id-1]; link.Role == transcript.RoleEdit {
			latest[link.Target] = id
		}
	}
	r.targets = make(map[transcript.ID]transcript.ID, len(r.branch.Edits))
	for target, edit := range r.branch.Edits {
		r.targets[cmp.Or(edit, latest[links[target-1].Alias])] = target
	}
	return r, nil
}

// shownAs returns the message whose content the given one holds: itself, or the
// target of an edit. It returns zero for content that may not be shown.
func (r *reach) shownAs(id transcript.ID, isEdit bool) transcript.ID {
	if r.holder(id) != id || r.branchOnly && !r.onBranch(id) {
		return 0
	}
	if isEdit {
		return r.targets[id]
	}
	return id
}

func (r *reach) onBranch(id transcript.ID) bool {
	if ids := r.branch.IDs; int(id) <= len(ids) && ids[id-1] == id {
		return true // nothing has branched before it
	}
	return r.branch.Contains(id)
}

// holder returns the message that holds the content of the given one now, or
// zero if an edit removed it.
func (r *reach) holder(id transcript.ID) transcript.ID {
	if edit, amended := r.branch.Edits[id]; amended {
		return edit
	}
	return id
}

// describe returns the hit for a message, without its text.
func describe(s store.Session, m *transcript.Message) Hit {
	return Hit{
		ID: m.ID, SourceID: m.Alias, Session: s.ID, Project: s.Project, Num: s.Num,
		Role: m.Role, Origin: m.Origin, Time: m.Time,
	}
}
