package recap_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

func system(text string) transcript.Message {
	m := transcript.User(text)
	m.Role = transcript.RoleSystem
	return m
}

func TestLongToolLoopIsCutBetweenRounds(t *testing.T) {
	for _, adopts := range []bool{false, true} {
		t.Run(fmt.Sprint("adopts=", adopts), func(t *testing.T) {
			h := newHost(t, t.TempDir(), 16_000, nil)
			h.adopts = adopts
			h.send(transcript.User("Port the billing module to the new client."))
			compactions := 0
			for range 200 {
				if h.work(1, 400); !h.view.Compacted {
					continue
				}
				compactions++
				if !h.view.Unfinished || len(h.view.Messages) < 3 {
					t.Fatalf("after a compaction, Unfinished = %v with %d messages; want a tail to resume from", h.view.Unfinished, len(h.view.Messages))
				}
				wantText(t, h.view.Messages[0].Text(), "Port the billing module to the new client.")
			}
			if compactions < 5 || compactions > 25 {
				t.Errorf("%d compactions for 90,000 tokens in a window of 16,000", compactions)
			}
			if info := must(h.engine.Lookup(t.Context(), testKey))(t); info.Last != 401 {
				t.Errorf("the archive holds %d messages, want the 401 that were said", info.Last)
			}
		})
	}
}

func TestViewsUnderTheThresholdAreTheHistory(t *testing.T) {
	h := newHost(t, t.TempDir(), 200_000, nil)
	h.add(system("You are a careful engineer."))
	for turn := range 20 {
		m := transcript.User(fmt.Sprint("Question ", turn))
		m.Native = turn
		view := h.send(m)
		if !slices.EqualFunc(view.Messages, h.history, sameContent) || view.Decision.Reason != compact.ReasonBelow {
			t.Fatalf("turn %d (%s):\n%s", turn, view.Decision.Reason, dump(view.Messages))
		}
		if got := view.Messages[len(view.Messages)-1].Native; got != turn {
			t.Fatalf("Native = %v, want the host's own %v", got, turn)
		}
		h.add(transcript.Assistant("Answer."))
	}
}

func TestSummaryIsAUserMessageAfterTheSystemText(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.add(system("Be brief."), transcript.User("Name the capital of Peru."), transcript.Assistant("Lima."))
	h.compactAll()
	view := h.send()
	if len(view.Messages) != 2 || view.Messages[0].Text() != "Be brief." || view.Messages[1].Role != transcript.RoleUser || view.Messages[1].Human() {
		t.Fatalf("want the system text and a summary in the user's role, got\n%s", dump(view.Messages))
	}
}

func TestFolderThatCameWithTheSystemTextReachesTheSummary(t *testing.T) {
	h, opening := newHost(t, "", 16_000, inMemory()), system("Be brief.")
	opening.Dir = "/home/dev/depot"
	h.add(opening, transcript.User("Fix the test."), transcript.Assistant("Done."))
	wantText(t, h.compactAll(), "/home/dev/depot")
}

func TestChangingSystemTextForksNothing(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(system("Today is Monday."), transcript.User("Start."))
	h.workUntilCompacted(1)
	before := must(h.engine.Lookup(t.Context(), testKey))(t)
	h.history[0], h.rewound = system("Today is Tuesday."), true
	view := h.send()
	after := must(h.engine.Lookup(t.Context(), testKey))(t)
	if view.Messages[0].Text() != "Today is Tuesday." || view.Compacted || after.Last != before.Last {
		t.Errorf("system text %q, compacted %v, %d messages after %d", view.Messages[0].Text(), view.Compacted, after.Last, before.Last)
	}
}

func TestEditOfAnEarlyMessageStartsABranch(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("Start."), transcript.Assistant("Which port?"), transcript.User("Use port 8080 for the server."))
	h.workUntilCompacted(2)
	old, oldView := slices.Clone(h.history), h.view

	h.history[2].Parts[0].Text, h.rewound = "Use port 9090 for the server.", true // in place
	text := dump(h.send().Messages)
	wantText(t, text, "port 9090")
	wantNoText(t, text, "port 8080")

	old[2] = transcript.User("Use port 8080 for the server.")
	h.history, h.rewound = old, true
	if view := h.send(); view.Compacted || !slices.EqualFunc(view.Messages, oldView.Messages, sameContent) {
		t.Errorf("going back to the first branch gave another view:\n%s", dump(view.Messages))
	}
}

func TestRestartSendsTheSameView(t *testing.T) {
	for _, adopts := range []bool{false, true} {
		dir := t.TempDir()
		h := newHost(t, dir, 16_000, nil)
		h.adopts = adopts
		h.send(transcript.User("Start."))
		h.workUntilCompacted(2)
		h.send(h.round("bash", filler(0, 6000), "command", "make")...)
		before := h.view
		h.reopen(dir, nil)
		if view := h.send(); !slices.EqualFunc(view.Messages, before.Messages, sameContent) {
			t.Errorf("adopts=%v: the view changed across a restart", adopts)
		}
	}
}

func TestCallThatAwaitsItsResultIsNotSummarised(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	round := h.round("bash", "late output", "command", "make")
	h.add(transcript.User("Build it."), round[0])
	h.compactAll()
	wantText(t, dump(h.send(round[1]).Messages), "late output")
	h.workUntilCompacted(2)
}

func TestEveryCutKeepsCallsWithTheirResults(t *testing.T) {
	history := []transcript.Message{
		transcript.User("Compare the two."),
		transcript.Assistant("", transcript.Call("a", "read", `{"path":"a.go"}`), transcript.Call("b", "read", `{"path":"b.go"}`)),
		transcript.Result("a", "package a", transcript.OutcomeOK),
		transcript.Result("b", "package b", transcript.OutcomeOK),
		transcript.Assistant("They differ in name."),
		transcript.User("Thanks."),
	}
	for through := range history {
		h := newHost(t, t.TempDir(), 16_000, nil)
		h.add(history...)
		outcome := h.compact(recap.CompactOptions{Through: transcript.ID(through + 1)})
		if text := dump(h.send().Messages); outcome.Through < 4 {
			wantText(t, text, "package a", "package b")
		}
	}
}

func signed(text string, calls ...transcript.Part) transcript.Message {
	m := transcript.Assistant(text, calls...)
	m.Parts = slices.Insert(m.Parts, 0, transcript.Part{Kind: transcript.KindReasoning, Text: "thinking about " + text, Opaque: "signature of " + text})
	return m
}

func reasoning(messages []transcript.Message) (parts []transcript.Part) {
	for _, m := range messages {
		for _, p := range m.Parts {
			if p.Kind == transcript.KindReasoning {
				parts = append(parts, p)
			}
		}
	}
	return parts
}

func TestReasoningSignedAgainstAnOldPrefixGoesOnce(t *testing.T) {
	dir := t.TempDir()
	h := newHost(t, dir, 16_000, nil)
	h.add(transcript.User("One."), signed("first"), transcript.User("Two."), signed("second"))
	if got := reasoning(h.send(transcript.User("Three.")).Messages); len(got) != 2 {
		t.Fatalf("before any compaction the view has %d reasoning blocks, want 2", len(got))
	}
	h.compact(recap.CompactOptions{Through: 2})
	if got := reasoning(h.send().Messages); len(got) != 0 {
		t.Fatalf("the kept tail still has %v", got)
	}
	h.reopen(dir, nil)
	third := signed("third")
	if got := reasoning(h.send(third, transcript.User("Four.")).Messages); !slices.Equal(got, third.Parts[:1]) {
		t.Errorf("got %v, want only the block that was signed after the compaction", got)
	}
}

func TestSignedReasoningIsNeverShortened(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	call := signed("long", transcript.Call("a", "bash", `{"command":"ls"}`))
	call.Parts[0].Text = filler(0, 30_000)
	view := h.send(transcript.User("Think hard."), call, transcript.Result("a", "main.go", transcript.OutcomeOK))
	if got := reasoning(view.Messages); len(got) != 0 {
		t.Errorf("a block of %d bytes is left of one that cannot fit", len(got[0].Text))
	}
	wantText(t, dump(view.Messages), "main.go")
}

func TestReasoningWithoutItsReplyIsNotSent(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	if got := reasoning(h.send(transcript.User("Hello."), signed(""), transcript.User("Hello?")).Messages); len(got) != 0 {
		t.Errorf("the view has %v", got)
	}
}

func TestLimitsAreChecked(t *testing.T) {
	h := newHost(t, t.TempDir(), 0, nil)
	for _, limits := range []recap.Limits{{Window: -1}, {Window: 1000, Reserve: 1000}, {Bytes: -5}} {
		if _, err := h.session.Prepare(t.Context(), []transcript.Message{transcript.User("Hi.")}, limits); err == nil {
			t.Errorf("%+v was accepted", limits)
		}
	}
	if _, err := h.engine.Session(t.Context(), recap.Key{Project: "p"}); err == nil {
		t.Error("a session without an ID was accepted")
	}
}

func TestAutomaticCompactionCanBeTurnedOff(t *testing.T) {
	dir := t.TempDir()
	h := newHost(t, dir, 16_000, nil)
	ok(t, h.session.SetAuto(t.Context(), false))
	h.reopen(dir, nil)
	h.send(transcript.User("Start."))
	h.work(22, 450)
	if d := h.view.Decision; d.Reason != compact.ReasonOff || d.Pressure != 1 || h.view.Compaction.Seq != 0 {
		t.Fatalf("past the threshold: %+v", d)
	}
	h.add(h.round("bash", filler(0, 3000), "command", "ls")...)
	_, err := h.session.Prepare(t.Context(), h.history, h.limits)
	if _, ok := errors.AsType[*recap.TooLargeError](err); !ok || !strings.Contains(err.Error(), "off") {
		t.Fatalf("past the window: %v", err)
	}
	manual := h.limits
	manual.Manual = true
	ok(t, h.session.SetAuto(t.Context(), true))
	if view := must(h.session.Prepare(t.Context(), h.history, manual))(t); view.Compacted {
		t.Fatal("compacted under manual limits")
	}
	if !h.send().Compacted {
		t.Error("no compaction after turning it on again")
	}
}

func TestMessagesAreValidAcrossAHostsEdits(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	wrong := transcript.User("The customer's name is Zanzibar Quill.")
	wrong.Alias = "e1"
	h.send(wrong)
	h.workUntilCompacted(1)
	edit := transcript.User("The customer's name is withheld.")
	edit.Role, edit.Target = transcript.RoleEdit, "e1"
	h.send(edit)
	h.workUntilCompacted(1)
	wantText(t, h.view.Compaction.Summary, "withheld")
	wantNoText(t, dump(h.view.Messages), "Zanzibar")
}

func TestNothingIsDecidedWithinTheSlack(t *testing.T) {
	h := newHost(t, t.TempDir(), 100_000, nil)
	h.send(transcript.User("Start."))
	quiet, changes := 0, 0
	for range 300 {
		slack, round := h.view.Slack, h.round("bash", filler(h.calls, 700), "command", "ls")
		view := h.send(round...)
		if view.Compacted || view.Pruned {
			changes++
		}
		if weigh(round).Tokens < slack {
			if quiet++; view.Compacted || len(view.Edited) > 0 {
				t.Fatalf("a round of %d tokens changed the view within a slack of %d", weigh(round).Tokens, slack)
			}
		}
	}
	if quiet < 200 || changes == 0 {
		t.Errorf("%d of 300 rounds were within the slack, and %d changed the view", quiet, changes)
	}
}
