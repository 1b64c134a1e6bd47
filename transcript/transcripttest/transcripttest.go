// Package transcripttest generates conversations for property tests with
// pgregory.net/rapid.
//
// They look like a coding agent's: requests in several languages, rounds of
// parallel calls that read, edit and run things, failures, images and signed
// reasoning. A failing case shrinks towards one short request in plain ASCII.
package transcripttest

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"pgregory.net/rapid"

	"github.com/recap/recap/transcript"
)

// Options shape a conversation. The zero value gives valid ones of modest size.
type Options struct {
	MinRounds int // a round is a reply and what answers it
	MaxRounds int // zero means MinRounds + 20
	MaxBytes  int // of a result's text or an image; zero means 4,000

	// Broken adds what real histories have and providers refuse: results without
	// calls and the reverse, repeated ids, empty messages, replies in pieces.
	Broken bool
}

// Conversation generates message lists as a host would hold them, without IDs.
// Unless opts.Broken is set, each passes [transcript.Validate], and so does
// each beginning of it that ends before a reply.
func Conversation(opts Options) *rapid.Generator[[]transcript.Message] {
	return rapid.Custom(func(t *rapid.T) []transcript.Message {
		var ms []transcript.Message
		if sometimes(t, 4, "system") {
			ms = append(ms, transcript.Message{Role: transcript.RoleSystem, Parts: transcript.User("You are a coding agent.").Parts})
		}
		ms = append(ms, request(t, opts))
		return finish(t, append(ms, rounds(t, opts)...), opts, "")
	})
}

// Branches generates the histories that one session has in turn as its user
// goes back and tries another way. Each but the first shares a beginning with
// an earlier one. Equal messages in the same place have the same Alias.
func Branches(opts Options) *rapid.Generator[[][]transcript.Message] {
	return rapid.Custom(func(t *rapid.T) [][]transcript.Message {
		all := [][]transcript.Message{Conversation(opts).Draw(t, "trunk")}
		for n := range rapid.IntRange(0, 3).Draw(t, "branches") {
			base := all[rapid.IntRange(0, n).Draw(t, "base")]
			var forks []int
			for i, m := range base {
				if m.Role == transcript.RoleAssistant && i > 0 {
					forks = append(forks, i)
				}
			}
			at := rapid.SampledFrom(append(forks, len(base))).Draw(t, "fork")
			name := fmt.Sprintf("b%d_", n+1)
			turn := []transcript.Message{transcript.Assistant("Stopping here."), transcript.User("Try another way (" + name + ").")}
			all = append(all, append(base[:at:at], finish(t, append(turn, rounds(t, opts)...), opts, name)...))
		}
		return all
	})
}

// File generates a session with branches as a reader would return it, but
// without Records.
func File(opts Options) *rapid.Generator[*transcript.File] {
	return rapid.Map(Branches(opts), func(branches [][]transcript.Message) *transcript.File {
		f := &transcript.File{Format: "pi", ID: "generated", Dir: "/home/dev/shop"}
		ids := map[string]transcript.ID{}
		for _, branch := range branches {
			f.Head = 0
			for _, m := range branch {
				if ids[m.Alias] == 0 {
					m.ID, m.Parent = transcript.ID(len(f.Messages)+1), f.Head
					f.Messages, ids[m.Alias] = append(f.Messages, m), m.ID
				}
				f.Head = ids[m.Alias]
			}
		}
		return f
	})
}

// Number returns a copy of a list with the IDs and Parents that a new session
// would give it.
func Number(ms []transcript.Message) []transcript.Message {
	out := make([]transcript.Message, len(ms))
	for i, m := range ms {
		m.ID, m.Parent = transcript.ID(i+1), transcript.ID(i)
		out[i] = m
	}
	return out
}

// rounds draws each round apart from the others, so that any can shrink away.
func rounds(t *rapid.T, opts Options) (ms []transcript.Message) {
	most := max(cmp.Or(opts.MaxRounds, opts.MinRounds+20), opts.MinRounds)
	one := rapid.Custom(func(t *rapid.T) []transcript.Message { return round(t, opts) })
	for n, round := range rapid.SliceOfN(one, opts.MinRounds, most).Draw(t, "rounds") {
		ms = append(ms, prefixCalls(round, strconv.Itoa(n)+"_")...)
	}
	return ms
}

// finish breaks the list if asked to, and names and dates its messages.
func finish(t *rapid.T, ms []transcript.Message, opts Options, name string) []transcript.Message {
	ms = prefixCalls(ms, "call_"+name)
	if opts.Broken {
		ms = damage(t, ms)
	}
	start := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	for i := range ms {
		ms[i].Alias, ms[i].Time = name+"m"+strconv.Itoa(i+1), start.Add(time.Duration(i)*time.Minute)
	}
	return ms
}

// prefixCalls returns a copy, because rapid reports drawn values later.
func prefixCalls(ms []transcript.Message, prefix string) []transcript.Message {
	out := make([]transcript.Message, len(ms))
	for i, m := range ms {
		m.Parts = append([]transcript.Part(nil), m.Parts...)
		for j := range m.Parts {
			if p := &m.Parts[j]; p.CallID != "" {
				p.CallID = prefix + p.CallID
			}
		}
		out[i] = m
	}
	return out
}

// sometimes is true about once in n times, and shrinks to false.
func sometimes(t *rapid.T, n int, label string) bool {
	return rapid.IntRange(0, 255).Draw(t, label)%n == n-1
}
