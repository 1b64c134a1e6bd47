package recap_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap"
	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

// A script is a conversation and the circumstances in which a host has it.
type script struct {
	Messages []transcript.Message
	Window   int
	Bytes    int
	Adopts   bool
}

func drawScript(t *rapid.T, broken bool) script {
	return script{
		Messages: transcripttest.Conversation(transcripttest.Options{MinRounds: 5, MaxRounds: 40, MaxBytes: 12_000, Broken: broken}).Draw(t, "messages"),
		Window:   rapid.IntRange(2000, 12_000).Draw(t, "window"),
		Bytes:    rapid.SampledFrom([]int{0, 20_000}).Draw(t, "bytes"),
		Adopts:   rapid.Bool().Draw(t, "adopts"),
	}
}

// play asks for a view before each reply, which the host checks, and then calls after.
func (s script) play(t tester, after func(*host)) *host {
	prune := compact.Pruner{Recent: 500, Bulky: 50, Oversized: 4000, CacheWrite: 0.15}
	h := newHost(t, "", s.Window, &recap.Options{Store: memstore.New(), Prune: prune, Now: fixedClock})
	h.limits.Bytes, h.adopts = s.Bytes, s.Adopts
	for i, m := range s.Messages {
		if i > 0 && m.Role == transcript.RoleAssistant && s.Messages[i-1].Role != transcript.RoleAssistant {
			h.send()
			after(h)
		}
		h.add(m)
	}
	h.send()
	after(h)
	return h
}

// archived returns the messages of the current branch.
func (h *host) archived() []transcript.Message {
	info := must(h.engine.Lookup(h.Context(), testKey))(h)
	if info.Last == 0 {
		return nil
	}
	file := transcript.File{Messages: must(h.engine.Messages(h.Context(), testKey, 1, info.Last))(h), Head: info.Head}
	return file.Active()
}

func TestNothingIsLostAndEveryViewIsValidFitsAndExtendsTheLast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		broken := rapid.Bool().Draw(t, "broken")
		s := drawScript(t, broken)
		h := s.play(t, func(h *host) {
			if h.view.Tokens > s.Window*3/4 {
				t.Fatalf("%d tokens leave no room for a reply", h.view.Tokens)
			}
			last := h.view
			if again := h.send(); again.Compacted || !slices.EqualFunc(again.Messages, last.Messages, sameContent) {
				t.Fatalf("asking again changed the view (%s)", again.Decision.Reason)
			}
		})
		// What could not be sent has left an adopting host's history, and so the branch.
		if got := h.archived(); (!s.Adopts || !broken) && !slices.EqualFunc(got, s.Messages, sameContent) {
			t.Fatalf("the branch holds\n%s\nof\n%s", dump(got), dump(s.Messages))
		}
		all := must(h.engine.Messages(t.Context(), testKey, 1, math.MaxInt))(t)
		for _, m := range s.Messages {
			if !slices.ContainsFunc(all, func(stored transcript.Message) bool { return sameContent(stored, m) }) {
				t.Fatalf("the archive lacks %+v", m)
			}
		}
	})
}

func TestStateIsTheSameAfterManyCompactionsAsAfterNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScript(t, rapid.Bool().Draw(t, "broken"))
		warms := rapid.Bool().Draw(t, "warms")
		h := s.play(t, func(h *host) {
			if h.compact(recap.CompactOptions{}); warms {
				ok(t, h.session.Warm(t.Context()))
			}
		})
		var want checkpoint.State
		said := h.archived()
		for len(said) > 0 && said[0].Role == transcript.RoleSystem {
			said = said[1:]
		}
		want.Fold(nil, said...)
		got := must(h.session.Checkpoint(t.Context()))(t)
		if got, want := must(json.Marshal(got))(t), must(json.Marshal(&want))(t); string(got) != string(want) {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestTheSameInputGivesTheSameViews(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScript(t, true)
		var runs [2][]recap.View
		for i := range runs {
			s.play(t, func(h *host) { runs[i] = append(runs[i], h.view) })
		}
		if !reflect.DeepEqual(runs[0], runs[1]) {
			t.Fatalf("two runs differ")
		}
	})
}

func TestHostsThatAdoptTheViewGetTheSameViews(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScript(t, false)
		var runs [2][]string
		for i := range runs {
			s.Adopts = i == 1
			s.play(t, func(h *host) { runs[i] = append(runs[i], dump(h.view.Messages)) })
		}
		for i := range runs[0] {
			if runs[0][i] != runs[1][i] {
				t.Fatalf("view %d of the full history:\n%s\nof the adopted one:\n%s", i, runs[0][i], runs[1][i])
			}
		}
	})
}

// hinting returns options under which a small window soon has hints, previews,
// pruning and summaries, and whose store outlives a restart.
func hinting() *recap.Options {
	return &recap.Options{
		Store: &flakyStore{Store: memstore.New()}, Compactor: self.Compactor{FirstHint: 1}, Now: fixedClock,
		Prune: compact.Pruner{Recent: 500, Bulky: 50, Oversized: 4000, CacheWrite: 0.15},
	}
}

func TestAdoptingThroughAProvidersFormatArchivesEachMessageOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, options := drawScript(t, false), hinting()
		through := wires[rapid.SampledFrom([]string{"openai", "anthropic"}).Draw(t, "format")]
		said := must(through(s.Messages))(t)
		h := newHost(t, "", s.Window, options)
		h.limits.Bytes, h.adopts = s.Bytes, true
		for i, m := range said {
			if m.Role == transcript.RoleAssistant {
				if rapid.IntRange(0, 4).Draw(t, "restarts") == 4 {
					h.reopen("", options)
				}
				h.history = must(through(h.history))(t)
				if h.send(); h.stored() != i {
					t.Fatalf("%d messages were said and %d are archived:\n%s", i, h.stored(), dump(h.archived()))
				}
			}
			h.add(m)
		}
	})
}

func TestReasoningIsSentOnlyBehindThePrefixThatItWasSignedAgainst(t *testing.T) {
	signature := func(prefix []transcript.Message) string {
		var all transcript.Message
		for _, m := range prefix {
			all.Parts = append(all.Parts, m.Parts...)
		}
		return fmt.Sprintf("%x", all.Digest())
	}
	rapid.Check(t, func(rt *rapid.T) {
		options := hinting()
		h := newHost(rt, "", 8000, options)
		h.send(transcript.User("Start."))
		sent := [][]transcript.Message{h.history}
		reply := func(text string, calls ...transcript.Part) transcript.Message {
			m := signed(text, calls...)
			m.Parts[0].Opaque, h.history = signature(h.view.Messages), slices.Clip(h.history)
			return m
		}
		rt.Repeat(map[string]func(*rapid.T){
			"say": func(*rapid.T) { h.add(reply("Done."), transcript.User(fmt.Sprint("Now listing ", len(sent)))) },
			"work": func(rt *rapid.T) {
				round := h.round("bash", filler(h.calls, rapid.SampledFrom([]int{20, 700, 2500}).Draw(rt, "tokens")), "command", "ls")
				h.add(reply("Next.", round[0].Parts...), round[1])
			},
			"go back": func(rt *rapid.T) { h.history, h.rewound = sent[rapid.IntRange(0, len(sent)-1).Draw(rt, "to")], true },
			"compact": func(*rapid.T) { h.compact(recap.CompactOptions{}) },
			"restart": func(*rapid.T) { h.reopen("", options) },
			"": func(rt *rapid.T) {
				view := h.send().Messages
				for i, m := range view {
					if p := m.Parts[0]; p.Kind == transcript.KindReasoning && p.Opaque != signature(view[:i]) {
						rt.Fatalf("the reasoning of %v would be refused in\n%s", m.ID, dump(view))
					}
				}
				sent = append(sent, h.history)
			},
		})
	})
}
