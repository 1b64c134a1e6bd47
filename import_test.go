package recap_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

func importText(t tester, engine *recap.Engine, data string) recap.Key {
	t.Helper()
	return must(engine.Import(t.Context(), must(sessionfile.Read([]byte(data)))(t)))(t)
}

func exported(t tester, engine *recap.Engine, key recap.Key) string {
	t.Helper()
	var b bytes.Buffer
	ok(t, engine.Export(t.Context(), key, &b))
	return b.String()
}

func TestImportFollowsAFileAsItGrows(t *testing.T) {
	whole := string(sessions.Refunds) + "{\"type\":\"novelty\"}\nnot JSON \xff\n"
	engine := openEngine(t, t.TempDir(), nil)
	for _, size := range []int{len(whole) / 3, len(whole) / 3, len(whole) / 2, len(whole), len(whole) / 2} { // most end in a torn line
		if key := importText(t, engine, whole[:size]); key != testKey {
			t.Fatalf("%d bytes went to %+v", size, key)
		}
	}
	if got := exported(t, engine, testKey); got != whole {
		t.Errorf("the export has %d bytes of %d", len(got), len(whole))
	}
	want := must(sessionfile.Read(sessions.Refunds))(t).Messages
	if got := must(engine.Messages(t.Context(), testKey, 1, 1000))(t); !slices.EqualFunc(got, want, sameContent) {
		t.Errorf("the archive has %d messages, the file %d", len(got), len(want))
	}
	checkpoints := must(engine.Compactions(t.Context(), testKey))(t)
	summary := must(recap.Summarize(t.Context(), want, "", nil))(t)
	if len(checkpoints) != 3 || checkpoints[2].Summary != summary.Text {
		t.Errorf("%d checkpoints, of which the last should be the file's summary", len(checkpoints))
	}
}

func TestImportFollowsADocumentThatIsRewrittenAsItGrows(t *testing.T) {
	opening := `{"messages": [{"role": "user", "content": "Fix the build."}, {"role": "assistant", "content": "Fixed."}`
	grown := opening + `, {"role": "user", "content": "Now the docs."}]}` + "\n"
	engine := openEngine(t, t.TempDir(), nil)
	key := importText(t, engine, opening+"]}")
	if again := importText(t, engine, grown); again != key || exported(t, engine, key) != grown {
		t.Errorf("the grown document went to %+v, the first to %+v", again, key)
	}
}

func TestImportKeepsFilesThatDifferUnderOneID(t *testing.T) {
	first := string(sessions.Refunds)
	second := strings.Replace(first, "three parts", "four parts", 1)
	engine := openEngine(t, t.TempDir(), nil)
	for range 2 {
		a, b := importText(t, engine, first), importText(t, engine, second)
		if b.ID != "refunds~2" || exported(t, engine, a) != first || exported(t, engine, b) != second {
			t.Fatalf("the files went to %+v and %+v", a, b)
		}
	}
}

func TestImportJoinsTheSessionThatAHostMirrored(t *testing.T) {
	file := must(sessionfile.Read(sessions.Refunds))(t)
	h := newHost(t, t.TempDir(), 16_000, nil)
	must(h.session.Graft(t.Context(), 0, file.Messages[0], transcript.Assistant("A reply that was abandoned.")))(t)
	ids := must(h.session.Graft(t.Context(), 1, file.Messages[1:10]...))(t)
	must(h.engine.Import(t.Context(), file))(t)
	if got := h.archived(); ids[0] != 3 || !slices.EqualFunc(got, file.Messages, sameContent) || int(got[len(got)-1].ID) != len(file.Messages)+1 {
		t.Errorf("ids %v, and then the branch\n%s", ids, dump(got))
	}
}

func TestImportedSessionCanBeContinued(t *testing.T) {
	engine := openEngine(t, t.TempDir(), nil)
	session := must(engine.Session(t.Context(), importText(t, engine, string(sessions.Refunds))))(t)
	view := must(session.View(t.Context(), recap.Limits{}))(t)
	if want := must(sessionfile.Read(sessions.Refunds))(t).Active(); !slices.EqualFunc(view.Messages, want, sameContent) {
		t.Errorf("the view is\n%s", dump(view.Messages))
	}
}

func TestForkInheritsIDsAndTheSummary(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("Start."))
	h.workUntilCompacted(1)
	key := recap.Key{Project: testKey.Project, ID: "fork"}
	fork := must(h.engine.Fork(t.Context(), testKey, key, 0))(t)
	ok(t, fork.Append(t.Context(), transcript.User("Try another way.")))
	view := must(fork.View(t.Context(), h.limits))(t)
	if last := view.Messages[len(h.view.Messages)]; !extends(view.Messages, h.view.Messages) || int(last.ID) != len(h.history)+1 {
		t.Errorf("the fork's view is\n%s", dump(view.Messages))
	}
	wantNoText(t, dump(h.send().Messages), "Try another way.")
	if err := h.engine.Export(t.Context(), key, &bytes.Buffer{}); !errors.Is(err, recap.ErrNotFound) {
		t.Errorf("exporting a session that has no file: %v", err)
	}
}

func TestAdoptedSummaryStandsUntilTheNextCompaction(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	foreign := transcript.User("Goal: refunds.")
	foreign.Origin = transcript.OriginSummary
	h.add(transcript.User("Never touch api/gen."), transcript.Assistant("Understood."), transcript.User("Add refunds."), foreign)
	ok(t, h.session.Sync(t.Context(), h.history))
	ok(t, h.session.Adopt(t.Context(), foreign.Text(), 2))
	if got := dump(h.send().Messages); !strings.HasPrefix(got, "#0 user: Goal: refunds.\n#3 user: Add refunds.\n") || strings.Count(got, "<project-memory>") != 1 {
		t.Errorf("the view is\n%s", got)
	}
	h.workUntilCompacted(1)
	wantText(t, h.view.Compaction.Summary, "Never touch api/gen.")

	ok(t, h.session.Adopt(t.Context(), "", 0))
	if status := must(h.session.Status(t.Context(), h.limits))(t); status.Compactions != 0 || status.TokensSaved != 0 {
		t.Errorf("with no summary the status is %+v", status)
	}
	h.limits.Window, h.rewound = 200_000, true
	if first := h.send().Messages[0]; first.ID != 1 {
		t.Errorf("with no summary the view opens with %v", first.ID)
	}
}
