package sidecar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// The custom types by which package pi knows the entries that restate a view.
// They are no messages, so hints are not searched and originals stay whole.
const (
	hintType  = "recap"
	editsType = "recap-edits"
)

// hint returns the hidden message that carries notes, or nil if there are none.
func hint(notes []string) *message {
	if len(notes) == 0 {
		return nil
	}
	return &message{CustomType: hintType, Content: strings.Join(notes, "\n\n")}
}

// edits returns the entries that put the view's new previews and locators in
// the place of the originals, which stay in pi's file. Replies are left alone,
// since only pi knows what its provider needs of them.
func (s *session) edits(view recap.View) []draft {
	if len(view.Edited) == 0 {
		return nil
	}
	entries := map[transcript.ID]string{}
	for _, n := range s.mirror.entries(slices.Min(view.Edited) - 1) {
		if slices.Contains(view.Edited, n.at) {
			entries[n.at] = n.id
		}
	}
	var drafts []draft
	var targets []string
	for _, m := range view.Messages {
		if id, ok := entries[m.ID]; ok && m.Role != transcript.RoleAssistant && !m.Has(transcript.KindShell) {
			edit := &contextEdit{Target: id}
			edit.Replacement.Content = blocks(m)
			drafts, targets = append(drafts, draft{Type: "context_edit", contextEdit: edit}), append(targets, id)
		}
	}
	if len(drafts) == 0 {
		return nil
	}
	label := &message{CustomType: editsType, Data: map[string][]string{"targets": targets}}
	return slices.Insert(drafts, 0, draft{Type: "custom", message: label})
}

func blocks(m transcript.Message) []block {
	content := []block{}
	for _, p := range m.Parts {
		if p.Kind == transcript.KindImage {
			content = append(content, block{Type: "image", Data: p.Data, MimeType: p.MediaType})
		} else if p.Text != "" {
			content = append(content, block{Type: "text", Text: p.Text})
		}
	}
	return content
}

// announce tells the user and the log of a compaction, and returns it in pi's form.
func (s *session) announce(c store.Compaction, faults []string, out *effects) *compaction {
	s.server.log.Info("compacted", "reason", c.Reason, "path", c.Path, "through", c.Through,
		"before", c.TokensBefore, "after", c.TokensAfter, "faults", len(faults))
	if len(faults) > 0 {
		out.warn("recap worked around:\n" + strings.Join(faults, "\n"))
	}
	out.inform(fmt.Sprintf("recap summarised the messages through %v (%s, %s): %s → %s tokens.",
		c.Through, c.Reason, c.Path, text.Tokens(c.TokensBefore), text.Tokens(c.TokensAfter)))

	entry := &compaction{Summary: c.Summary}
	entry.Details.Recap = provenance{c.Through, c.Reason, c.Path}
	if kept := s.mirror.entries(c.Through); len(kept) > 0 {
		entry.FirstKept = &kept[0].id
	}
	return entry
}
