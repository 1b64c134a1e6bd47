package compact_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

func TestTriggerGivesAReasonForEveryDecision(t *testing.T) {
	gauge := func(tokens, capacity int, change func(*compact.Gauge)) compact.Gauge {
		g := compact.Gauge{Size: compact.Weight{Tokens: tokens}, Capacity: compact.Weight{Tokens: capacity, Bytes: 1000}}
		if change != nil {
			change(&g)
		}
		return g
	}
	justCompacted := func(g *compact.Gauge) { g.Compacted, g.Grown = true, 100 }
	for name, c := range map[string]struct {
		trigger   compact.Trigger
		gauge     compact.Gauge
		threshold int
		reason    compact.Reason
		band      compact.Band
	}{
		"small window":     {gauge: gauge(5000, 10_000, nil), threshold: 8500, reason: compact.ReasonBelow, band: compact.BandMedium},
		"usual window":     {gauge: gauge(100_000, 183_000, nil), threshold: 110_000, reason: compact.ReasonBelow, band: compact.BandUltra},
		"huge window":      {gauge: gauge(600_000, 1_000_000, nil), threshold: 600_000, reason: compact.ReasonThreshold, band: compact.BandMega},
		"fixed overhead":   {gauge: gauge(7500, 10_000, func(g *compact.Gauge) { g.Fixed = 6000 }), threshold: 9400, reason: compact.ReasonBelow, band: compact.BandHigh},
		"fraction":         {compact.Trigger{Fraction: 0.5}, gauge(1000, 10_000, nil), 5000, compact.ReasonBelow, compact.BandLow},
		"tier":             {compact.Trigger{Threshold: compact.TierLow}, gauge(50_000, 183_000, nil), 50_000, compact.ReasonThreshold, compact.BandMega},
		"tier past window": {compact.Trigger{Threshold: compact.TierMega}, gauge(10_001, 10_000, nil), 10_000, compact.ReasonFull, compact.BandMega},
		"too soon":         {gauge: gauge(9000, 10_000, justCompacted), threshold: 8500, reason: compact.ReasonTooSoon, band: compact.BandMega},
		"little growth":    {compact.Trigger{Growth: 50}, gauge(9000, 10_000, justCompacted), 8500, compact.ReasonThreshold, compact.BandMega},
		"full, if soon":    {gauge: gauge(10_001, 10_000, justCompacted), threshold: 8500, reason: compact.ReasonFull, band: compact.BandMega},
		"bytes":            {gauge: gauge(10, 10_000, func(g *compact.Gauge) { g.Size.Bytes = 1001 }), threshold: 8500, reason: compact.ReasonBytes},
		"off":              {gauge: gauge(20_000, 10_000, func(g *compact.Gauge) { g.Off = true }), threshold: 8500, reason: compact.ReasonOff, band: compact.BandMega},
	} {
		d := c.trigger.Decide(c.gauge)
		due := slices.Contains([]compact.Reason{compact.ReasonThreshold, compact.ReasonFull, compact.ReasonBytes}, c.reason)
		if d.Threshold != c.threshold || d.Reason != c.reason || d.Band() != c.band || d.Compact != due {
			t.Errorf("%s: %+v in band %v, want %d, %q and %v", name, d, d.Band(), c.threshold, c.reason, c.band)
		}
	}
}

func TestTiersHaveTheNamesOfBands(t *testing.T) {
	if tokens, err := compact.ParseTier("high"); tokens != 200_000 || err != nil {
		t.Errorf("high is %d, %v", tokens, err)
	}
	if _, err := compact.ParseTier("huge"); err == nil {
		t.Error("huge was accepted")
	}
}

func weighAll(messages []transcript.Message) (w compact.Weight) {
	for _, m := range messages {
		w = w.Plus(compact.Weigh(m))
	}
	return w
}

func TestCutLeavesAValidTailWithinItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := transcripttest.Conversation(transcripttest.Options{}).Draw(t, "messages")
		limit := compact.Weight{Tokens: rapid.IntRange(0, 8000).Draw(t, "tokens"), Bytes: rapid.IntRange(0, 40_000).Draw(t, "bytes")}
		kept := messages[compact.Keep{}.Cut(messages, limit, compact.BandLow):]
		if err := transcript.Validate(slices.Concat([]transcript.Message{transcript.User("summary")}, kept)); err != nil || len(kept) == 0 {
			t.Fatalf("%d messages are kept: %v", len(kept), err)
		}
		lastRound := !slices.ContainsFunc(kept[1:], func(m transcript.Message) bool { return m.Role != transcript.RoleTool })
		if !weighAll(kept).Within(limit) && !lastRound {
			t.Fatalf("%+v is kept under a limit of %+v", weighAll(kept), limit)
		}
	})
}

func TestCutKeepsLessUnderPressureAndReachesForUserMessages(t *testing.T) {
	reply := transcript.Assistant(strings.Repeat("word ", 70))
	var messages []transcript.Message
	for range 20 {
		injected := transcript.User("Go on.")
		injected.Origin = transcript.OriginInjected
		messages = append(messages, reply, injected)
	}
	keep, room := compact.Keep{Tokens: weighAll(messages[:16]).Tokens}, compact.Weight{Tokens: 1e6, Bytes: 1e6}
	if low, mega := keep.Cut(messages, room, compact.BandLow), keep.Cut(messages, room, compact.BandMega); low != 24 || mega != 32 {
		t.Errorf("the cut is at %d under low pressure and %d under the most, want 24 and 32", low, mega)
	}
	messages[5].Origin, messages[19].Origin = transcript.OriginAuthor, transcript.OriginAuthor
	if cut := keep.Cut(messages, room, compact.BandLow); cut != 19 {
		t.Errorf("the cut is at %d, want the nearby user message at 19", cut)
	}
	if keep.UserMessages = -1; keep.Cut(messages, room, compact.BandLow) != 24 {
		t.Error("the cut moved for a user message although told not to")
	}
}

func reads(args ...string) compact.Tail {
	messages := []transcript.Message{transcript.User("Read.")}
	for _, a := range args {
		messages = append(messages, transcript.Assistant("", transcript.Call("c", "read", a)), transcript.Result("c", strings.Repeat("some source text\n", 300), transcript.OutcomeOK))
	}
	return compact.Tail{Messages: transcripttest.Number(messages)}
}

func prunedIDs(edits []compact.Edit) (ids []transcript.ID) {
	for _, edit := range edits {
		ids = append(ids, edit.ID)
	}
	return ids
}

func TestPruningWaitsUntilItPays(t *testing.T) {
	tail, pruner := reads(`{"path":"a"}`, `{"path":"b"}`, `{"path":"c"}`, `{"path":"d"}`), compact.Pruner{Recent: 2000}
	if edits := pruner.Prune(tail, 3); len(edits) != 0 {
		t.Errorf("with 3 requests to come it pruned %v", prunedIDs(edits))
	}
	if got := prunedIDs(pruner.Prune(tail, 30)); !slices.Equal(got, []transcript.ID{3, 5}) {
		t.Errorf("with 30 requests to come it pruned %v", got)
	}
	if pruner.CacheRead = 1; len(pruner.Prune(tail, 3)) != 2 {
		t.Error("without a cheap cache it should prune at once")
	}
}

func TestOnlyAReadOfTheSameLinesSupersedesOne(t *testing.T) {
	tail := reads(`{"path":"a","offset":10,"limit":5}`, `{"path":"a","offset":100,"limit":50}`, `{"path":"b"}`, `{"path":"a","offset":1,"limit":50}`)
	if got := prunedIDs(compact.Pruner{}.Prune(tail, 1000)); !slices.Equal(got, []transcript.ID{3}) {
		t.Errorf("it pruned %v, want #3", got)
	}
}

func TestShrinkTakesOffTheExcessAndKeepsTheListValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := transcripttest.Number(transcripttest.Conversation(transcripttest.Options{MaxBytes: 20_000}).Draw(t, "messages"))
		tail := compact.Tail{Messages: messages, Edits: compact.Edits{}}
		before, parts := weighAll(messages), 0
		excess := before.Share(rapid.IntRange(0, 100).Draw(t, "percent"))
		tail.Edits.Add(tail.Shrink(excess, true)...)
		var shrunk []transcript.Message
		for _, m := range messages {
			shrunk, parts = append(shrunk, tail.Edits.Apply(m)), parts+len(m.Parts)
		}
		if err := transcript.Validate(shrunk); err != nil {
			t.Fatal(err)
		}
		if after := weighAll(shrunk); after.Tokens > max(before.Minus(excess).Tokens, 150*parts) {
			t.Fatalf("%+v is left of %+v with an excess of %+v", after, before, excess)
		}
	})
}
