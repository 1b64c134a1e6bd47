package recap_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/anthropic"
	"github.com/recap/recap/transcript/openai"
)

var errTooLong = errors.New("prompt is too long: 210000 tokens > 200000 maximum")

func inMemory() *recap.Options { return &recap.Options{Store: memstore.New()} }

func (h *host) stored() int { return int(must(h.engine.Lookup(h.Context(), testKey))(h).Last) }

// wires holds the ways in which a list comes back from a provider's format.
var wires = map[string]func([]transcript.Message) ([]transcript.Message, error){
	"openai": func(ms []transcript.Message) ([]transcript.Message, error) { return openai.Decode(openai.Encode(ms)) },
	"anthropic": func(ms []transcript.Message) ([]transcript.Message, error) {
		_, encoded := anthropic.Encode(ms)
		return anthropic.Decode(encoded)
	},
}

func TestViewAdoptedThroughAProvidersFormatAddsNothingToTheArchive(t *testing.T) {
	text := func(n int) transcript.Part { return transcript.User(fmt.Sprint("Look at screen ", n, ".")).Parts[0] }
	image := func(n int) transcript.Part {
		return transcript.Part{Kind: transcript.KindImage, MediaType: "image/png", Data: fmt.Sprintf("%04d", n) + strings.Repeat("A", 8000)}
	}
	prompts := map[string]func(n int) []transcript.Part{
		"text":       func(n int) []transcript.Part { return []transcript.Part{text(n)} },
		"image":      func(n int) []transcript.Part { return []transcript.Part{image(n)} },
		"image,text": func(n int) []transcript.Part { return []transcript.Part{image(n), text(n)} },
		"too large": func(n int) []transcript.Part {
			huge := image(n)
			huge.Data += strings.Repeat("A", 200_000)
			return []transcript.Part{text(n), huge}
		},
	}
	for format, through := range wires {
		for name, prompt := range prompts {
			t.Run(format+"/"+name, func(t *testing.T) {
				h := newHost(t, "", 12_000, &recap.Options{Store: memstore.New(), Compactor: self.Compactor{FirstHint: 1}})
				h.adopts, h.limits.Bytes = true, 150_000
				for n := range 20 {
					if n > 0 {
						h.add(transcript.Assistant(filler(n, 900)))
					}
					h.add(transcript.Message{Role: transcript.RoleUser, Parts: prompt(n)})
					h.history = must(through(h.history))(t)
					if h.send(); h.stored() != 2*n+1 {
						t.Fatalf("%d messages were said and %d are archived", 2*n+1, h.stored())
					}
				}
				if h.view.Compaction.Seq == 0 {
					t.Error("nothing was compacted")
				}
			})
		}
	}
}

func TestRecapsTextJoinedToAPromptIsNotTheUsers(t *testing.T) {
	h := newHost(t, "", 16_000, &recap.Options{Store: memstore.New(), Compactor: self.Compactor{FirstHint: 1}})
	h.add(transcript.User("One."), transcript.Assistant("Done."), transcript.User("Two."))
	h.compact(recap.CompactOptions{Through: 2})
	view := h.send()
	if len(view.Messages) != 3 {
		t.Fatalf("want a summary, a prompt and a hint, got\n%s", dump(view.Messages))
	}
	parts := slices.Concat(view.Messages[0].Parts, view.Messages[1].Parts, view.Messages[2].Parts)
	h.history = []transcript.Message{{Role: transcript.RoleUser, Parts: parts}}
	if h.send(transcript.Assistant("Done too."), transcript.User("Three.")); h.stored() != 5 {
		t.Errorf("5 messages were said, and the branch is\n%s", dump(h.archived()))
	}
}

func TestReminderThatMovesToTheEndOfEachRequestUndoesNothing(t *testing.T) {
	h := newHost(t, "", 32_000, inMemory())
	h.add(transcript.User("Start."))
	compactions := 0
	for n := range 40 {
		reminder := transcript.User(fmt.Sprint("The time is 9:", n))
		reminder.Origin = transcript.OriginInjected
		view := must(h.session.Prepare(t.Context(), append(slices.Clip(h.history), reminder), h.limits))(t)
		if view.Compacted {
			compactions++
		} else if !extends(view.Messages, h.view.Messages) {
			t.Fatalf("request %d does not extend the one before it", n)
		}
		h.view.Messages = view.Messages[:len(view.Messages)-1]
		size := 1000
		if n == 2 {
			size = 8000 // gets a preview
			must(h.session.Declare(t.Context(), checkpoint.Update{Objective: "Ship the refunds"}))(t)
		}
		h.add(h.round("bash", filler(n, size), "command", "ls")...)
	}
	if compactions < 1 || compactions > 3 {
		t.Errorf("%d compactions for 45,000 tokens in a window of 32,000", compactions)
	}
	wantText(t, h.view.Messages[0].Text(), "Ship the refunds")
}

func TestRewordedPromptKeepsTheSummaryUnlessItWasPinned(t *testing.T) {
	for _, pinned := range []bool{false, true} {
		h := newHost(t, "", 16_000, inMemory())
		h.send(transcript.User("One."), transcript.Assistant("Done."), transcript.User("Paint it mauve."))
		if pinned {
			must(h.session.Pin(t.Context(), "Paint it mauve."))(t)
		}
		h.compact(recap.CompactOptions{Through: 2})
		h.history[2] = transcript.User("Paint it green.")
		view := h.send()
		if wantNoText(t, dump(view.Messages), "mauve"); (view.Compaction.Seq == 0) != pinned {
			t.Errorf("pinned=%v: compaction %d is in force", pinned, view.Compaction.Seq)
		}
	}
}

func TestCompactionAfterARewindLeavesTheOldBranchAlone(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	old := h.send(transcript.User("One."), signed("first"), transcript.User("Two."), signed("second"), transcript.User("Three."))
	h.history = append(h.history[:2:2], transcript.User("Another two."))
	h.compact(recap.CompactOptions{Through: 2})
	h.history = old.Messages
	if view := h.send(); !slices.EqualFunc(view.Messages, old.Messages, sameContent) {
		t.Errorf("the first branch now shows\n%s", dump(view.Messages))
	}
}

func TestHostMayDropWhatIsSummarised(t *testing.T) {
	for _, adopts := range []bool{false, true} {
		h := newHost(t, "", 16_000, inMemory())
		h.adopts = adopts
		h.send(system("Be brief."), transcript.User("Port the billing module."))
		h.workUntilCompacted(2)
		for range 30 {
			if adopts {
				h.history = slices.Delete(h.history, 1, 2) // the summary
			} else {
				h.history = slices.Delete(h.history, 1, max(1, len(h.history)-32))
			}
			h.work(1, 800)
		}
		if wantText(t, h.view.Messages[1].Text(), "Port the billing module."); h.stored() != 2+2*h.calls {
			t.Errorf("adopts=%v: %d messages were said and %d are archived", adopts, 2+2*h.calls, h.stored())
		}
	}
}

func TestCacheMarkersThatTheHostMovedDoNotComeBack(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	want := func(view recap.View) {
		t.Helper()
		for i, m := range view.Messages {
			if marked := m.Extra != nil; marked != (i >= len(view.Messages)-2) {
				t.Fatalf("message %d of %d: marked = %v", i+1, len(view.Messages), marked)
			}
		}
	}
	h.add(transcript.User("Start."))
	for n := range 30 {
		for i := range h.history {
			h.history[i].Extra = nil
		}
		round := h.round("bash", filler(n, 600), "command", "ls")
		round[0] = signed("Next.", round[0].Parts...)
		round[0].Extra, round[1].Extra = json.RawMessage(`{"cache":true}`), json.RawMessage(`{"cache":true}`)
		want(h.send(round...))
	}
	want(must(h.session.Recover(t.Context(), errTooLong))(t))
}

func TestHostThatWritesOnAPreparedViewChangesNoLaterOne(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	h.send(transcript.User("Start."))
	h.workUntilCompacted(1)
	want := dump(h.view.Messages)
	h.view.Messages[0].Parts[0].Text, h.rewound = "Scribble.", true
	if got := dump(h.send().Messages); got != want {
		t.Errorf("the next view is\n%.500s", got)
	}
}

func TestRestartRepeatsNoHint(t *testing.T) {
	dir, options := t.TempDir(), &recap.Options{Compactor: self.Compactor{FirstHint: 1}}
	h := newHost(t, dir, 16_000, options)
	first := h.send(transcript.User("Start."))
	h.reopen(dir, options)
	if again := h.send(); len(first.Messages) != 2 || !slices.EqualFunc(again.Messages, first.Messages, sameContent) {
		t.Errorf("before the restart\n%s\nafter it\n%s", dump(first.Messages), dump(again.Messages))
	}
}

func TestHintThatCrossesTheThresholdDoesNotChangeARetry(t *testing.T) {
	history := longHistory(21)
	h := newHost(t, "", 16_000, &recap.Options{
		Store: memstore.New(), Compactor: self.Compactor{FirstHint: 1}, Trigger: compact.Trigger{Threshold: weigh(history).Tokens + 1},
	})
	first := h.send(history...)
	if again := h.send(); len(first.Hints) != 1 || !slices.EqualFunc(again.Messages, first.Messages, sameContent) {
		t.Errorf("with the hints %q, the retry was decided as %+v", first.Hints, again.Decision)
	}
}

func TestViewShowsWhatAnotherSessionValueAppended(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	h.send(transcript.User("Start."))
	other := must(h.engine.Session(t.Context(), testKey))(t)
	ok(t, other.Append(t.Context(), transcript.Assistant("Started."), transcript.User("Go on.")))
	wantText(t, dump(must(h.session.View(t.Context(), h.limits))(t).Messages), "Go on.")
}

func TestViewTellsOfACompactionThatWasMadeElsewhere(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	h.send(transcript.User("Start."))
	h.work(5, 600)
	must(must(h.engine.Session(t.Context(), testKey))(t).Compact(t.Context(), recap.CompactOptions{}))(t)
	if h.work(1, 600); !h.view.Compacted {
		t.Error("the view does not say that it was compacted")
	}
}

func TestAnotherSessionValueCanRecover(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	h.send(transcript.User("Start."))
	h.work(10, 600)
	view := must(must(h.engine.Session(t.Context(), testKey))(t).Recover(t.Context(), errTooLong))(t)
	if view.Tokens >= h.view.Tokens {
		t.Errorf("%d tokens after %d were refused", view.Tokens, h.view.Tokens)
	}
}

func TestStatusUnderOtherLimitsChangesNothing(t *testing.T) {
	h := newHost(t, "", 16_000, inMemory())
	h.send(transcript.User("Start."))
	must(h.session.Status(t.Context(), recap.Limits{Window: compact.TierUltra}))(t)
	if status := must(h.session.Status(t.Context(), recap.Limits{}))(t); status.Window != 16_000 {
		t.Errorf("the window is %d, want that of the last view", status.Window)
	}
}

func TestSessionDoesNotHoldEveryRequestThatWasDecoded(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	h := newHost(t, t.TempDir(), compact.TierMega, nil)
	history := []transcript.Message{transcript.User("Start."), transcript.Assistant(strings.Repeat("word ", 200_000))}
	var before int
	for n := range 40 {
		history = append(history, transcript.User(fmt.Sprint("Question ", n)))
		must(h.session.Prepare(t.Context(), must(openai.Decode(openai.Encode(history)))(t), h.limits))(t)
		if history = append(history, transcript.Assistant("Answer.")); n == 0 {
			before = heap()
		}
	}
	if grown := heap() - before; grown > 20<<20 {
		t.Errorf("40 short turns on a history of 1 MB hold %d MB", grown>>20)
	}
	runtime.KeepAlive(h)
}
