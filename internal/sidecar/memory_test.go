package sidecar_test

import "testing"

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
