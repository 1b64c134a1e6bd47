package recap_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
)

// hintsIn returns recall's hints in a view.
func hintsIn(view recap.View) (hints []string) {
	for _, m := range view.Messages {
		if m.Origin == transcript.OriginHint && strings.HasPrefix(m.Text(), "<compacted-history-hints>") {
			hints = append(hints, m.Text())
		}
	}
	return hints
}

func TestCompactedChineseIsFoundByTwoCharactersAndByItsIdentifier(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("请把连接池的maxIdleConns改成八个"))
	h.workUntilCompacted(1)
	for _, query := range []string{"连接", "maxIdleConns", "池"} {
		wantText(t, must(h.tool(recall.ToolRecall, `{"query":"`+query+`"}`))(t), "\n#1 user ", "请把连接池的maxIdleConns改成八个")
	}
}

func TestAnIDFromTheSecondSummaryExpandsToItsMessage(t *testing.T) {
	h := newHost(t, t.TempDir(), 32_000, nil)
	var summary string
	for round := range 2 {
		for i := range 5 {
			h.add(transcript.User(fmt.Sprintf("Rename module m%d%d to match the plan.", round, i)), transcript.Assistant("Renamed it."+filler(i, 300)))
		}
		summary = h.compactAll()
	}
	cited := regexp.MustCompile(`(#\d+) "(Rename module m1\d)`).FindAllStringSubmatch(summary, -1)
	if len(cited) == 0 {
		t.Fatalf("the summary cites no later request:\n%s", summary)
	}
	for range 2 {
		for _, ref := range cited {
			wantText(t, must(h.tool(recall.ToolExpand, `{"id":"`+ref[1]+`","before":0,"after":0}`))(t), ref[2])
		}
		h.history, h.rewound = h.history[:4], true // ids hold on another branch too
		h.send(transcript.User("Take another way."))
	}
}

func TestAnotherSessionsProblemComesUpOnlyOnRequest(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, &recap.Options{Now: fixedClock})
	h.send(transcript.User("The invoiceMailer deadlock is still open."))
	h.workUntilCompacted(1)

	h.session = must(h.engine.Session(t.Context(), recap.Key{Project: testKey.Project, ID: "second"}))(t)
	h.history, h.rewound = nil, true
	wantNoText(t, dump(h.send(transcript.User("Good morning.")).Messages), "deadlock")
	h.workUntilCompacted(1)
	if hints := hintsIn(h.send(transcript.User("anything about the invoiceMailer?"))); hints != nil {
		t.Errorf("unasked: %s", hints)
	}
	wantNoText(t, must(h.tool(recall.ToolRecall, `{"query":"invoice mailer"}`))(t), "deadlock")
	wantText(t, must(h.tool(recall.ToolRecall, `{"query":"invoice mailer","scope":"project"}`))(t),
		"refunds#1 user 2026-03-14 09:00 (other session): The invoiceMailer deadlock")
}

// The host checks that each view extends the last, so a hint keeps the cache warm.
func TestAHintIsGivenOnceAndStaysInPlace(t *testing.T) {
	const question = "which port does the staging gateway listen on?"
	for _, adopts := range []bool{false, true} {
		dir := t.TempDir()
		h := newHost(t, dir, 32_000, nil)
		h.adopts = adopts
		h.send(transcript.User("Look around."))
		h.send(h.round("bash", "staging gateway: listening on port 8443", "command", "make status")...)
		if hints := hintsIn(h.send(transcript.Assistant("Done."), transcript.User(question))); hints != nil {
			t.Errorf("a hint at what is in view: %s", hints)
		}
		h.send(transcript.Assistant("Let me go on first."), transcript.User("Go on."))
		h.workUntilCompacted(1)

		hints := hintsIn(h.send(transcript.Assistant("Done."), transcript.User("remind me, the staging gateway port?")))
		if len(hints) != 1 {
			t.Fatalf("got hints %q", hints)
		}
		wantText(t, hints[0], "#3 tool", "port 8443")

		h.reopen(dir, nil)
		if again := hintsIn(h.send(transcript.Assistant("8443."), transcript.User("and is the staging gateway port open?"))); strings.Count(fmt.Sprint(again), "#3 tool") != 1 {
			t.Errorf("got hints %q", again)
		}
		results := must(h.engine.Grep(t.Context(), testKey, recall.Pattern{Expr: "port 8443"}))(t)
		if len(results.Hits) != 1 {
			t.Errorf("the hint can be recalled: %+v", results.Hits)
		}
	}
}

func TestPagesSuitTheWindow(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("List it."))
	h.send(h.round("bash", filler(0, 20_000), "command", "ls")...)
	page := must(h.tool(recall.ToolExpand, `{"id":3}`))(t)
	if tokens := transcript.EstimateText(page); tokens > 2000 || !strings.Contains(page, "More with offset") {
		t.Errorf("a page of %d tokens:\n%.200s", tokens, page)
	}
}

func TestAStoreWrittenInLiteModeCanBeSearchedLater(t *testing.T) {
	dir := t.TempDir()
	h := newHost(t, dir, 16_000, &recap.Options{Recall: recap.RecallOptions{Lite: true}})
	h.send(transcript.User("Mind the zebra crossing."))
	h.workUntilCompacted(1)
	wantText(t, must(h.tool(recall.ToolGrep, `{"pattern":"zebra"}`))(t), "#1 user")
	h.reopen(dir, nil)
	wantText(t, must(h.tool(recall.ToolRecall, `{"query":"zebras"}`))(t), "#1 user")
}
