package distill

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/text"
)

// For each degree of detail: its price, and the code points that it gives to a
// request and to the reply.
var (
	requestPrices = [...]int{0, 0, 7, 13, 17, 20, 22, 25, 28}
	requestRunes  = [...]int{60, 180, 320, 560, 1000, 1500, 2000, 2600, 4000}
	replyRunes    = [...]int{40, 130, 240, 400, 700, 1000, 1200, 1500, 2000}
)

// essentialRequests is the level that shows the first request and the latest few.
const essentialRequests = 20

// The most code points of a proposal, and of the first words on a request.
const (
	maxProposal = 700
	maxOpening  = 180
)

// recentRequests is how many of the latest requests stand in line by age alone.
const recentRequests = 7

// slight is the length in bytes under which a message is likely just a reaction.
const slight = 20

func requestsSection(p *layout.Page, s *checkpoint.State, f focus, protected string) *layout.Section {
	all := unrepeated(s, protected)
	bases := requestBases(all, f)
	var l ladder
	for _, base := range bases {
		l.add(base, requestPrices[:])
	}
	live, drawn := liveFrom(all), map[entry]string{}
	return p.Add("## Requests, oldest first", l.finish(), func(level int) string {
		lines := make([]string, 0, 2*len(all))
		var gap checkpoint.Span
		detail := l.at(level)
		for i := range all {
			if s.Skipped.Count > 0 && i > 0 && all[i-1].ID < s.Skipped.First && s.Skipped.First < all[i].ID {
				gap = gap.Add(s.Skipped.First)
				gap.Count, gap.Last = gap.Count+s.Skipped.Count-1, s.Skipped.Last
			}
			if detail[i] == 0 {
				gap = gap.Add(all[i].ID)
				continue
			}
			lines = append(lines, gapLine(gap))
			gap = checkpoint.Span{}
			e := entry{index: i, detail: detail[i]}
			e.approved = i+1 < len(all) && detail[i+1] > 0 && all[i+1].Proposal.ID == all[i].Answer.ID
			e.explained = i+1 < len(all) && detail[i+1] > 1 && all[i+1].ID == all[i].Cancelled.ID
			if drawn[e] == "" {
				drawn[e] = e.draw(all, i >= live)
			}
			lines = append(lines, drawn[e])
		}
		if len(lines) > 0 {
			lines = append(lines, gapLine(gap)) // a closing reaction can lose its place
		}
		return strings.Join(lines, "")
	})
}

// unrepeated returns the requests without what the summary quotes elsewhere: the
// standing instructions that follow an opening, and the agent's last words.
func unrepeated(s *checkpoint.State, protected string) []checkpoint.Request {
	all := slices.Clone(s.Requests)
	for _, in := range slices.Backward(s.Instructions) {
		i := slices.IndexFunc(all, func(r checkpoint.Request) bool { return r.ID == in.ID })
		if i < 0 || !strings.Contains(protected, inert.Text(in.Text)) {
			continue
		}
		if before, after, ok := strings.Cut(all[i].Text, in.Text); ok && len(before) >= 2*slight {
			all[i].Text = before + text.Ellipsis + strings.TrimPrefix(after, " "+text.Ellipsis)
		}
	}
	if last, ok := lastWords(s); ok && len(all) > 0 {
		r := &all[len(all)-1]
		if r.Opening.ID == last.ID {
			r.Opening = checkpoint.Quote{}
		}
		if r.Answer.ID == last.ID {
			r.Answer.Text = ""
		}
	}
	return all
}

// liveFrom returns the index of the first request since a turn last ended.
func liveFrom(all []checkpoint.Request) int {
	i := len(all)
	for i > 0 && all[i-1].Status != checkpoint.Answered {
		i--
	}
	return i
}

// requestBases says how far back in line each request stands. The latest comes
// first, and with it the latest that says what is wanted. Of the older ones, those
// that led to much work go before small talk.
func requestBases(all []checkpoint.Request, f focus) []int {
	bases := make([]int, len(all))
	age, live := 0, liveFrom(all)
	first := slices.IndexFunc(all, func(r checkpoint.Request) bool { return len(r.Text) >= slight })
	for i := len(all) - 1; i >= 0; i-- {
		r := &all[i]
		bases[i] = age
		switch reaction := len(r.Text) < slight; {
		case i == len(all)-1 && reaction && r.Status == checkpoint.Answered && r.Answer.ID == r.ID+1:
			bases[i] = 0
		case i == len(all)-1:
			bases[i] = -14
		case age == 0 && !reaction && i >= live:
			bases[i] = -10
		case reaction && r.Proposal.ID == 0:
			bases[i] += 14
		case i == first:
			bases[i] = min(age, 3) - 4
		case f.concerns(r.Text):
			bases[i] = min(age, 3)
		case age >= recentRequests:
			work := bits.Len(uint(max(0, all[i+1].ID-r.ID)))
			bases[i] = max(recentRequests, 19+(age-recentRequests)/3-2*work)
		}
		if len(r.Text) >= slight {
			age++
		}
	}
	return bases
}

func gapLine(gap checkpoint.Span) string {
	switch gap.Count {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("- (1 more request, %v)\n", gap.First)
	}
	return fmt.Sprintf("- (%d more requests, %v-%v)\n", gap.Count, gap.First, gap.Last)
}

// An entry is one way to show a request.
type entry struct {
	index, detail int
	approved      bool // the next entry quotes its answer, as the proposal that it approves
	explained     bool // the next entry quotes the message that cancelled it
}

// draw never gives a request without its outcome.
func (e entry) draw(all []checkpoint.Request, live bool) string {
	var b strings.Builder
	r, last, room := &all[e.index], e.index == len(all)-1, replyRunes[e.detail-1]
	b.WriteString("- " + r.ID.String() + ` "` + inert.Text(text.Ends(r.Text, requestRunes[e.detail-1])) + `"`)
	b.WriteByte('\n')
	if r.Proposal.ID != 0 {
		b.WriteString("  replying to " + r.Proposal.ID.String() + ": " + gist(r.Proposal, min(room+room/2, maxProposal)) + "\n")
	}
	switch {
	case r.Status != checkpoint.Answered:
		b.WriteString("  " + unfinished(r, last, live))
		if r.Opening.ID != 0 && e.detail > 1 {
			b.WriteString("; the agent first said " + r.Opening.ID.String() + ": " + inert.Text(text.Excerpt(r.Opening.Text, min(room, maxOpening))))
		}
	case e.approved || e.detail == 1 || r.Answer.Text == "":
		b.WriteString("  answered " + r.Answer.ID.String())
	default:
		b.WriteString("  answered " + r.Answer.ID.String() + ": " + inert.Text(text.Excerpt(r.Answer.Text, room)))
	}
	if r.Cancelled.ID != 0 {
		b.WriteString("\n  CANCELLED by the user at " + r.Cancelled.ID.String())
		if !e.explained {
			b.WriteString(`: "` + inert.Text(text.Excerpt(r.Cancelled.Text, 120)) + `"`)
		}
	}
	return b.String() + "\n"
}

func unfinished(r *checkpoint.Request, last, live bool) string {
	switch {
	case r.Status == checkpoint.Interrupted && last:
		return "INTERRUPTED"
	case r.Status == checkpoint.Interrupted:
		return "interrupted"
	case last:
		return "IN PROGRESS"
	case live && r.Cancelled.ID == 0:
		return "not finished when the next request came"
	}
	return "carried over to the next request"
}

// gist returns both ends of a reply, since proposals tend to come last, and always
// the question that it asked.
func gist(r checkpoint.Reply, n int) string {
	both := text.Ends(r.Text, n)
	if question := text.Excerpt(r.Question, n*2/3); !strings.Contains(both, question) {
		both = text.Excerpt(r.Text, max(n/3, n-len(question))) + " " + question
	}
	return inert.Text(both)
}
