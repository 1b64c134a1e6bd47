package thread

import (
	"slices"

	"github.com/recap/recap/transcript"
)

// start returns the message that a history follows. That is the system text,
// unless the host has let go of a beginning that is summarised.
func (t *Thread) start(body []transcript.Message) transcript.ID {
	lead := t.tree.lead()
	if len(body) == 0 {
		return lead
	}
	first := body[0].Digest()
	if _, known := t.tree.follow(step{lead, first}); known {
		return lead
	}
	through := t.Active().Through
	for _, from := range slices.Backward(t.between(lead, through)) {
		at, ok := t.tree.follow(step{from, first})
		for n := 1; ok && t.branch.Contains(at); n++ {
			// One message alone, such as "go on", may be the same by chance.
			if at > through && (n > 1 || at == t.branch.Head()) {
				return from
			}
			if ok = n < len(body); ok {
				at, ok = t.tree.follow(step{at, body[n].Digest()})
			}
		}
	}
	return lead
}

// unmerge parts summaries and hints from the user's messages that a host has
// joined them to, as providers ask. It returns nil if there are none.
func (t *tree) unmerge(messages []transcript.Message) (parted []transcript.Message) {
	ours := func(p transcript.Part) bool {
		return p.Kind == transcript.KindText && t.made[transcript.User(p.Text).Digest()] != transcript.OriginAuthor
	}
	merged := func(m transcript.Message) bool {
		return m.Role == transcript.RoleUser && len(m.Parts) > 1 && slices.ContainsFunc(m.Parts, ours)
	}
	if len(t.made) == 0 || !slices.ContainsFunc(messages, merged) {
		return nil
	}
	var stray []transcript.Part
	for i, m := range messages {
		if len(stray) == 0 && !merged(m) {
			parted = append(parted, m)
			continue
		}
		rest := slices.Concat(stray, m.Parts)
		stray, m.Native = nil, nil
		for len(rest) > 0 {
			n := slices.IndexFunc(rest, ours)
			if n == 0 {
				parted, rest = append(parted, transcript.User(rest[0].Text)), rest[1:]
				continue
			}
			if n < 0 {
				n = len(rest)
			}
			m.Parts, rest = rest[:n:n], rest[n:]
			// A decoder that cuts at each text leaves a prompt's opening images behind ours.
			if len(rest) == 0 && !m.Has(transcript.KindText) && i+1 < len(messages) && isUser(messages[i+1]) {
				stray = m.Parts
			} else {
				parted = append(parted, m)
			}
		}
	}
	return parted
}

// Rebind returns the messages of the view, which must be current, as the host of
// the last Sync should get them. Those that it has itself are its own values.
// The others are copies, with the Extra that it gives them now: an old one would
// bring back a cache marker that it has moved on.
func (t *Thread) Rebind() []transcript.Message {
	v := &t.view
	if t.history == nil {
		return slices.Clip(v.messages)
	}
	out := slices.Clone(v.messages)
	lead := len(t.history) - len(t.seen)
	copy(out[:v.lead], transcript.RepairTail(t.history[:lead]))
	end := len(t.seen)
	for i := len(out) - 1; i >= v.lead; i-- {
		m, covers := &out[i], v.slots[i].covers
		for end > 0 && t.seen[end-1].id > covers {
			end--
		}
		first, own := m.ID, false
		if first == 0 {
			first = covers
		}
		for j := end - 1; j >= 0 && t.seen[j].id >= first && !own; j-- {
			switch theirs := &t.history[lead+j]; {
			case sameContent(*m, *theirs):
				id, parent, origin := m.ID, m.Parent, m.Origin
				*m, own = *theirs, true
				m.ID, m.Parent, m.Origin = id, parent, origin
			case m.ID != 0 && m.Role == theirs.Role:
				m.Extra = theirs.Extra
			}
		}
		if !own {
			m.Parts = slices.Clone(m.Parts)
		}
	}
	return out
}
