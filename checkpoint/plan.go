package checkpoint

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const (
	maxItems = 40
	maxItem  = 200
)

// A Plan is the agent's own to-do list, as it last left it.
type Plan struct {
	ID    transcript.ID `json:"id,omitempty"` // the last message that changed it
	Items []Item        `json:"items,omitempty"`
}

// A Progress says how far an item of a plan has come, by the agent's account.
type Progress string

// The stages of an item.
const (
	ItemPending   Progress = "pending"
	ItemStarted   Progress = "in progress"
	ItemDone      Progress = "done"
	ItemCancelled Progress = "cancelled"
)

// An Item is one entry of a plan.
type Item struct {
	Text     string   `json:"text"`
	Progress Progress `json:"progress"`

	// CancelledBy is the user's message that called it off, if one did.
	CancelledBy transcript.ID `json:"cancelled_by,omitempty"`

	// Key is the host's name for the item. Until a result tells it, Call is the
	// call that added the item.
	Key  string `json:"key,omitempty"`
	Call string `json:"call,omitempty"`
}

// planArgs covers the to-do tools of the common agents, which either write the
// whole list or add and update one item.
type planArgs struct {
	planEntry
	Todos, Plan, Items, Tasks json.RawMessage
	Merge                     bool
}

type planEntry struct {
	Content, Step, Subject, Title, Text string
	Status                              string
	ID, TaskID                          json.RawMessage
}

func (e planEntry) item() Item {
	key := e.TaskID
	if key == nil {
		key = e.ID
	}
	return Item{
		Text:     text.Line(redact.String(cmp.Or(e.Content, e.Step, e.Subject, e.Title, e.Text)), maxItem),
		Progress: progressOf(e.Status),
		Key:      text.Line(redact.String(strings.Trim(string(key), `"`)), 64),
	}
}

func progressOf(status string) Progress {
	switch strings.ToLower(status) {
	case "in_progress", "in-progress", "in progress", "active", "doing":
		return ItemStarted
	case "completed", "complete", "done":
		return ItemDone
	case "cancelled", "canceled", "deleted", "skipped":
		return ItemCancelled
	}
	return ItemPending
}

func (p *Plan) fold(m *transcript.Message) {
	for i := range m.Parts {
		switch part := &m.Parts[i]; {
		case part.Kind == transcript.KindCall && m.Role == transcript.RoleAssistant:
			if name := strings.ToLower(part.Tool); strings.Contains(name, "todo") || strings.Contains(name, "plan") || strings.Contains(name, "task") {
				p.call(m.ID, name, part)
			}
		case part.Kind == transcript.KindResult:
			p.result(part)
		}
	}
}

func (p *Plan) call(id transcript.ID, tool string, call *transcript.Part) {
	var args planArgs
	if json.Unmarshal([]byte(call.Args), &args) != nil {
		return
	}
	for _, list := range [...]json.RawMessage{args.Todos, args.Plan, args.Items, args.Tasks} {
		var entries []planEntry
		if json.Unmarshal(list, &entries) != nil || entries == nil {
			continue
		}
		if p.ID = id; !args.Merge {
			p.Items = nil
		}
		for _, e := range entries {
			if !args.Merge || !p.update(e) {
				p.add(e.item())
			}
		}
		return
	}
	if item := args.item(); item.Key == "" && item.Text != "" && (strings.Contains(tool, "create") || strings.Contains(tool, "add")) {
		if !slices.ContainsFunc(p.Items, Item.Open) {
			p.Items = nil // a new list begins
		}
		p.ID, item.Call = id, stepKey(call)
		p.add(item)
	} else if strings.Contains(tool, "update") && p.update(args.planEntry) {
		p.ID = id
	}
}

// Open reports whether the item is still to be finished.
func (it Item) Open() bool { return it.Progress == ItemPending || it.Progress == ItemStarted }

func (p *Plan) add(item Item) {
	if item.Text == "" {
		return
	}
	if len(p.Items) == maxItems {
		closed := slices.IndexFunc(p.Items, func(it Item) bool { return !it.Open() })
		if closed < 0 {
			return
		}
		p.Items = slices.Delete(p.Items, closed, closed+1)
	}
	p.Items = append(p.Items, item)
}

func (p *Plan) update(e planEntry) bool {
	change := e.item()
	i := slices.IndexFunc(p.Items, func(it Item) bool { return it.Key != "" && it.Key == change.Key })
	if i < 0 {
		return false
	}
	it := &p.Items[i]
	if it.Text = cmp.Or(change.Text, it.Text); e.Status != "" {
		it.Progress, it.CancelledBy = change.Progress, 0
	}
	return true
}

// result learns an item's key from an answer such as "Task #3 created".
func (p *Plan) result(result *transcript.Part) {
	i := slices.IndexFunc(p.Items, func(it Item) bool { return it.Call != "" && it.Call == stepKey(result) })
	if i < 0 {
		return
	}
	if result.Outcome == transcript.OutcomeFailed {
		p.Items = deleteFunc(p.Items, func(it Item) bool { return it.Call == stepKey(result) })
		return
	}
	_, after, _ := strings.Cut(text.Head(result.Text, 64), "#")
	p.Items[i].Call, p.Items[i].Key = "", strings.Clone(after[:len(after)-len(strings.TrimLeft(after, "0123456789"))])
}

// readChecklist takes a Markdown checklist in the agent's prose as its plan.
func (p *Plan) readChecklist(id transcript.ID, said string) {
	if !strings.Contains(said, "- [") {
		return
	}
	found, fenced := Plan{ID: id}, false
	for line := range strings.Lines(said) {
		line = strings.TrimSpace(line)
		if fenced = fenced != strings.HasPrefix(line, "```"); fenced || len(line) < 6 {
			continue
		}
		switch line[:6] {
		case "- [ ] ":
			found.add(Item{Text: text.Prose(line[6:], maxItem), Progress: ItemPending})
		case "- [x] ", "- [X] ":
			found.add(Item{Text: text.Prose(line[6:], maxItem), Progress: ItemDone})
		}
	}
	if len(found.Items) >= 2 {
		*p = found
	}
}

// cancel calls off the open items that match, and reports whether there were any.
func (p *Plan) cancel(by transcript.ID, matches func(Item) bool) (found bool) {
	for i, it := range p.Items {
		if it.Open() && matches(it) {
			p.Items[i].Progress, p.Items[i].CancelledBy, found = ItemCancelled, by, true
		}
	}
	return found
}
