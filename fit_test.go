package recap_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

var errOverflow = errors.New("400: prompt is too long")

func TestResultLargerThanTheWindowIsMeasuredBeforeItIsSent(t *testing.T) {
	h := newHost(t, t.TempDir(), 32_000, nil)
	h.send(transcript.User("Read the log."))
	round := h.round("read", "first line\n"+filler(0, 100_000)+"last line", "path", "big.log")
	round[0].Usage.Input = 20 // the provider has seen little so far
	view := h.send(round...)
	wantText(t, dump(view.Messages), "first line", "last line", "history_expand #3")
	if view.Tokens >= view.Decision.Threshold {
		t.Errorf("%d tokens is not below the threshold of %d", view.Tokens, view.Decision.Threshold)
	}
	if h.work(1, 50); h.view.Compacted {
		t.Error("a small round caused another compaction")
	}
}

func TestHugeMessagesOfAnyKindFit(t *testing.T) {
	unbroken := strings.Repeat("é漢x", 10<<20/6)
	for name, messages := range map[string][]transcript.Message{
		"result":    {transcript.Assistant("", transcript.Call("a", "bash", "{}")), transcript.Result("a", unbroken, transcript.OutcomeOK)},
		"arguments": {transcript.Assistant("", transcript.Call("a", "write", `{"content":"`+unbroken+`"}`)), transcript.Result("a", "done", transcript.OutcomeOK)},
		"prompt":    {transcript.Assistant("Yes?"), transcript.User(unbroken)},
		"blanks":    {transcript.Assistant("Yes?"), transcript.User("a" + strings.Repeat(" ", 5<<20) + "b")},
		"opaque":    {transcript.Assistant("Yes?"), {Role: transcript.RoleUser, Parts: []transcript.Part{{Kind: transcript.KindOpaque, Opaque: unbroken}}}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, t.TempDir(), 16_000, nil)
			h.limits.Bytes = 1 << 20
			h.send(transcript.User("Start."))
			if text := dump(h.send(messages...).Messages); !utf8.ValidString(text) {
				t.Error("the view is not valid UTF-8")
			}
			h.send(transcript.Assistant("Seen."), transcript.User("Go on."))
			h.workUntilCompacted(1)
		})
	}
}

func TestRoundOfTooManyCallsIsSummarisedWhole(t *testing.T) {
	h := newHost(t, t.TempDir(), 8000, nil)
	h.add(transcript.User("Check every shard."), transcript.Assistant("Checking."))
	for i := range 300 {
		id := fmt.Sprint("c", i)
		h.history[1].Parts = append(h.history[1].Parts, transcript.Call(id, "bash", `{"command":"ls"}`))
		h.add(transcript.Result(id, "fine", transcript.OutcomeOK))
	}
	if view := h.send(); len(view.Messages) != 1 || !view.Unfinished {
		t.Errorf("got %d messages with Unfinished = %v, want the summary alone and work to resume", len(view.Messages), view.Unfinished)
	}
}

func screenshot(h *host, bytes int) []transcript.Message {
	round := h.round("screenshot", "taken")
	image := transcript.Part{Kind: transcript.KindImage, CallID: round[1].Parts[0].CallID, MediaType: "image/png", Data: fmt.Sprint(h.calls) + strings.Repeat("A", bytes)}
	round[1].Parts = append(round[1].Parts, image)
	return round
}

func TestImagesCountAgainstTheByteBudget(t *testing.T) {
	h := newHost(t, t.TempDir(), 1_000_000, nil)
	h.limits.Bytes = 1 << 20
	h.send(transcript.User("Watch the page."))
	for range 40 {
		if view := h.send(screenshot(h, 100<<10)...); !view.Messages[len(view.Messages)-1].Has(transcript.KindImage) {
			t.Fatal("the latest image is not in view")
		}
	}
	wantText(t, dump(h.send(screenshot(h, 2_300_000)...).Messages), "An image was here")
}

func TestRefusalForBytesHalvesTheRequest(t *testing.T) {
	h := newHost(t, t.TempDir(), 1_000_000, nil)
	h.add(transcript.User("Watch the page."))
	for range 20 {
		h.add(screenshot(h, 200<<10)...)
	}
	before := weigh(h.send().Messages).Bytes
	h.accept(must(h.session.Recover(t.Context(), &transcript.StatusError{Status: 413, Err: errors.New("no")}))(t))
	if after := weigh(h.view.Messages).Bytes; after > before/2 {
		t.Errorf("%d bytes after a refusal of %d", after, before)
	}
}

func TestEachRecoveryIsSmallerAndCallsNoModel(t *testing.T) {
	model := compactorFunc(func(context.Context, compact.Request) (compact.Result, error) {
		t.Error("the compactor was called")
		return compact.Result{}, errors.New("unreachable")
	})
	h := newHost(t, t.TempDir(), 200_000, &recap.Options{Compactor: model})
	h.limits.System = filler(0, 3000)
	for turn := range 30 {
		h.add(transcript.User(filler(turn, 500)), transcript.Assistant(filler(-turn, 500)))
	}
	h.send(transcript.User("And now?"))
	for range 40 {
		last := h.view.Tokens
		view, err := h.session.Recover(t.Context(), errOverflow)
		if large, ok := errors.AsType[*recap.TooLargeError](err); ok {
			if large.Part != "system text" {
				t.Errorf("the error blames the %s: %v", large.Part, err)
			}
			if h.rewound = true; h.send().Compacted {
				t.Error("the session stayed under the lowered ceiling")
			}
			return
		}
		ok(t, err)
		if h.accept(view); view.Tokens >= last || view.Decision.Reason != compact.ReasonOverflow {
			t.Fatalf("%d tokens after a refusal of %d (%s)", view.Tokens, last, view.Decision.Reason)
		}
	}
	t.Error("recovery never gave up")
}

func TestRecoverReturnsOtherErrors(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("Hi."))
	cause := errors.New("429: rate limit of 30000 tokens per min")
	if _, err := h.session.Recover(t.Context(), cause); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestFixedPartsThatCannotFitAreNamed(t *testing.T) {
	large := filler(0, 20_000)
	for part, set := range map[string]func(*host){
		"system text":      func(h *host) { h.add(system(large)) },
		"tool definitions": func(h *host) { h.limits.Tools = []transcript.Tool{{Name: "big", Description: large}} },
	} {
		h := newHost(t, t.TempDir(), 16_000, nil)
		set(h)
		h.add(transcript.User("One."), transcript.Assistant("Two."), transcript.User("Three."))
		_, err := h.session.Prepare(t.Context(), h.history, h.limits)
		if got, ok := errors.AsType[*recap.TooLargeError](err); !ok || got.Part != part {
			t.Errorf("got %v, want an error about the %s", err, part)
		}
		if made := must(h.engine.Compactions(t.Context(), testKey))(t); len(made) != 0 {
			t.Errorf("%d compactions were made in vain", len(made))
		}
	}
}

func TestReplyCutOffByTheWindowIsRetriedOnce(t *testing.T) {
	h := newHost(t, t.TempDir(), 200_000, nil)
	h.send(transcript.User("Start."))
	h.work(10, 500)
	cutOff := transcript.Message{Role: transcript.RoleAssistant, Stop: transcript.StopLength}
	if view := h.send(cutOff); !view.Compacted || !view.Unfinished || view.Decision.Reason != compact.ReasonOverflow {
		t.Fatalf("after a reply with no answer: %+v", view.Decision)
	}
	if h.send(cutOff).Compacted {
		t.Error("compacted a second time for the same request")
	}

	long := transcript.Assistant("A long answer that met the limit on output")
	long.Stop, long.Usage = transcript.StopLength, transcript.Usage{Input: 4000, Output: 4096}
	if h.work(5, 500); h.send(long).Compacted {
		t.Error("compacted although the window had room")
	}
}

func TestReportedUsageScalesTheTriggerAndTheCutAlike(t *testing.T) {
	for _, inReply := range []bool{false, true} {
		h := newHost(t, t.TempDir(), 64_000, nil)
		h.send(transcript.User("Start."))
		compactions := 0
		for range 100 {
			usage := transcript.Usage{Input: 100, CacheRead: 3*weigh(h.view.Messages).Tokens - 100}
			if usage.Prompt() > h.limits.Window {
				t.Fatalf("the provider counted %d tokens", usage.Prompt())
			}
			round := h.round("bash", filler(h.calls, 600), "command", "ls")
			if inReply {
				round[0].Usage = usage
			} else {
				h.session.Report(usage)
			}
			if h.send(round...).Compacted {
				compactions++
				if counted := 3 * weigh(h.view.Messages).Tokens; counted > h.view.Decision.Threshold*6/10 {
					t.Fatalf("a compaction left %d tokens, with the threshold at %d", counted, h.view.Decision.Threshold)
				}
			}
		}
		if compactions == 0 {
			t.Error("no compaction")
		}
	}
}

func TestChineseIsNotUndercounted(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	sentence := "请把退款模块迁移到新的客户端，并且保持金额精确到分。"
	for range 60 {
		view := h.send(transcript.User(strings.Repeat(sentence, 20)))
		if characters := strings.Count(dump(view.Messages), sentence) * utf8.RuneCountInString(sentence); view.Tokens < characters*3/4 {
			t.Fatalf("%d tokens for %d characters", view.Tokens, characters)
		}
		h.add(transcript.Assistant("好的。"))
	}
}

func TestOversizedOutputGetsAPreviewWithoutBreakingTheCache(t *testing.T) {
	h := newHost(t, t.TempDir(), 200_000, nil)
	h.send(transcript.User("Build."))
	output := filler(1, 5000) + "main.go:7:2: error: undefined: refundTotal\n" + filler(2, 5000)
	view := h.send(h.round("bash", output, "command", "make")...)
	if view.Pruned || view.Tokens > 4000 {
		t.Errorf("Pruned = %v at %d tokens", view.Pruned, view.Tokens)
	}
	wantText(t, dump(view.Messages), "undefined: refundTotal", "history_expand #3")
	wantText(t, dump(h.send(h.round("read", output, "path", "build.log")...).Messages), output)
}

func TestPruningIsRareAndSparesTheFileBeingEdited(t *testing.T) {
	h := newHost(t, t.TempDir(), 200_000, nil)
	stale, current := "stale version\n"+filler(-1, 2000), "current version\n"+filler(-2, 2000)
	h.send(transcript.User("Fix the service."))
	h.send(h.round("read", stale, "path", "service.go")...)
	h.send(h.round("read", current, "path", "service.go")...)
	h.send(h.round("edit", "done", "path", "/home/dev/shop/service.go", "oldText", "a", "newText", "b")...)
	batches := 0
	for range 150 {
		if h.work(1, 700); h.view.Pruned {
			batches++
		}
	}
	if batches == 0 || batches > 12 || h.view.Compaction.Seq != 0 {
		t.Errorf("%d batches and %d compactions in 150 requests", batches, h.view.Compaction.Seq)
	}
	wantText(t, dump(h.view.Messages), current, "read again in #5")
	wantNoText(t, dump(h.view.Messages), "stale version")
}
