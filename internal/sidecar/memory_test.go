package sidecar_test

import (
	"strings"
	"testing"
)

func TestMemoryCommand(t *testing.T) {
	h := newHost(t, t.TempDir(), "s").open()
	h.say("user", "Paint it. From now on, always use tabs.")
	for _, step := range [][2]string{
		{"memory", "1 [preference] From now on, always use tabs."},
		{"memory save fact git push --all is blocked", "2 [fact] git push --all is blocked"},
		{"memory save Use spaces instead of tabs", "Saved:"},
		{"memory search --history tabs", "superseded by 3"},
		{"memory consolidate", "No two memories"},
		{"memory forget push", "Forgotten:\n2 "},
		{"memory forget 2", "warning: /recap memory: memory 2 of project"},
		{"memory frobnicate", "warning: /recap memory: unknown action"},
	} {
		mustHold(t, h.command(step[0]), step[1])
	}
}

func TestMemoriesReachTheNextSessionUnlessItsPromptOverrulesThem(t *testing.T) {
	dir := t.TempDir()
	monday := newHost(t, dir, "monday").open()
	monday.say("user", "Always use tabs. Never push to main.")
	monday.call("turn", nil)
	h := newHost(t, dir, "tuesday").open()
	const prompt = "Paint it. Use spaces instead of tabs."
	note := h.call("prompt", object{"text": prompt}).Message.Content
	if mustHold(t, note, "Never push to main."); strings.Contains(note, "tabs") {
		t.Errorf("the note is\n%s", note)
	}
	h.say("user", prompt)
	h.say("assistant", "Done.")
	if out := h.call("prompt", object{"text": "Are there tabs left on main?"}); out.Message.Content != "" {
		t.Errorf("the next note is\n%s", out.Message.Content)
	}
}
