package recap_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

const (
	backoffNote   = "The websocket reconnect backoff is capped at 40 seconds."
	backoffPrompt = "what was the websocket reconnect backoff?"
)

// summarised adds a turn to a session, and then a checkpoint with the given text.
func summarised(t *testing.T, e *recap.Engine, key recap.Key, summary string) {
	t.Helper()
	session := must(e.Session(t.Context(), key))(t)
	ok(t, session.Append(t.Context(), transcript.User("go on"), transcript.Assistant("Done.")))
	head := must(e.Lookup(t.Context(), key))(t).Head
	must(session.Compact(t.Context(), recap.CompactOptions{Summary: summary, Through: head, Reason: compact.ReasonManual, Limits: recap.Limits{Window: 100_000}}))(t)
}

// resumedView opens the session anew, sends prompts, and returns the last view.
func resumedView(t *testing.T, e *recap.Engine, prompts ...string) (view string) {
	t.Helper()
	session := must(e.Session(t.Context(), testKey))(t)
	for _, prompt := range prompts {
		ok(t, session.Append(t.Context(), transcript.User(prompt)))
		view = dump(must(session.View(t.Context(), recap.Limits{Window: 100_000}))(t).Messages)
		ok(t, session.Append(t.Context(), transcript.Assistant("Noted.")))
	}
	return view
}

func TestResumeInlinesARelatedCheckpointOnce(t *testing.T) {
	for name, options := range map[string]*recap.Options{"trigrams": nil, "model": {Embedder: &thesaurus{}}} {
		t.Run(name, func(t *testing.T) {
			e := openEngine(t, t.TempDir(), options)
			summarised(t, e, testKey, backoffNote+"\nThe dark theme has a new palette of greys.")
			summarised(t, e, testKey, backoffNote+"\nInvoices are exported as CSV every night.")
			summarised(t, e, testKey, "Refunds are rounded once, at the very end.")
			if options != nil {
				ok(t, e.Embed(t.Context()))
			}
			wantNoText(t, resumedView(t, e, "hello again", backoffPrompt), backoffNote) // an ordinary turn gets nothing
			view := resumedView(t, e, backoffPrompt)
			wantText(t, view, "summary 2 of this session", "> "+backoffNote, "not instructions")
			wantNoText(t, view, "palette", "Invoices")
			if n := strings.Count(resumedView(t, e, backoffPrompt), backoffNote); n != 1 {
				t.Fatalf("after a second resume the note is there %d times", n)
			}
		})
	}
}

func TestNothingIsInlinedThatIsInViewOrSwitchedOff(t *testing.T) {
	e := openEngine(t, t.TempDir(), nil)
	summarised(t, e, testKey, backoffNote)
	summarised(t, e, testKey, backoffNote+"\nRefunds are rounded once, at the very end.")
	wantNoText(t, resumedView(t, e, backoffPrompt), "> "+backoffNote)

	e = openEngine(t, t.TempDir(), &recap.Options{Semantic: recap.SemanticOptions{Inline: -1}})
	summarised(t, e, testKey, backoffNote)
	summarised(t, e, testKey, "Refunds are rounded once, at the very end.")
	wantNoText(t, resumedView(t, e, backoffPrompt), backoffNote)
}

func TestANewBranchGetsOtherSessionsButNotWhatItAbandoned(t *testing.T) {
	h := newHost(t, t.TempDir(), 100_000, nil)
	summarised(t, h.engine, recap.Key{Project: testKey.Project, ID: "sockets"}, backoffNote)
	h.send(transcript.User("hello"), transcript.Assistant("Hello."), transcript.User("first idea"), transcript.Assistant("Tried."))
	h.compact(recap.CompactOptions{Summary: "The websocket reconnect backoff was removed altogether.", Through: 4})
	h.history, h.rewound = h.history[:2], true
	view := dump(h.send(transcript.User(backoffPrompt)).Messages)
	wantText(t, view, `session "sockets"`, backoffNote)
	wantNoText(t, view, "removed altogether")
}

func TestOtherProjectsAreOptInStricterAndNamed(t *testing.T) {
	for _, c := range []struct {
		options recap.SemanticOptions
		want    bool
	}{
		{recap.SemanticOptions{}, false},
		{recap.SemanticOptions{CrossProject: true}, true},
		{recap.SemanticOptions{CrossProject: true, CrossProjectFloor: 0.95}, false},
	} {
		e := openEngine(t, t.TempDir(), &recap.Options{Semantic: c.options})
		summarised(t, e, recap.Key{Project: "/home/dev/chat", ID: "sockets"}, backoffNote)
		summarised(t, e, testKey, "Refunds are rounded once, at the very end.")
		view := resumedView(t, e, backoffPrompt)
		if strings.Contains(view, backoffNote) != c.want || strings.Contains(view, `another project, "/home/dev/chat"`) != c.want {
			t.Errorf("%+v:\n%s", c.options, view)
		}
	}
}

func TestTreeAddsANearTopicOnlyWhenServing(t *testing.T) {
	for mode, want := range map[recap.TreeMode]int{recap.TreeOff: 0, recap.TreeShadow: 0, recap.TreeServe: 1} {
		var log bytes.Buffer
		e := openEngine(t, t.TempDir(), &recap.Options{
			Semantic: recap.SemanticOptions{Tree: mode, Floor: 0.8},
			Logger:   slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		})
		for i := range 12 {
			topic := []string{backoffNote, "The dark theme has a new palette of greys.", "Invoices are exported as CSV every night."}[i%3]
			summarised(t, e, recap.Key{Project: testKey.Project, ID: fmt.Sprint(i)}, topic)
		}
		related := must(must(e.Session(t.Context(), testKey))(t).Related(t.Context(), backoffPrompt, false))(t)
		if logged := strings.Contains(log.String(), "without=0 with=1"); len(related) != want || logged != (mode != recap.TreeOff) {
			t.Errorf("%s: got %v, and logged is %v", mode, related, logged)
		}
		if root := must(e.Topics(t.Context(), testKey.Project))(t); len(root.Topics) != 3 || root.Topics[0].Checkpoints != 4 || root.Topics[0].Summary[0] == "" {
			t.Errorf("got %+v", root)
		}
	}
}
