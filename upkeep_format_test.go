package recap_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
)

// The folder holds a store as the first format wrote it, and a list of what is in
// it. Every later release must open it. A new format gets a new folder.
const formatFixture = "testdata/format1"

var rewriteFixture = flag.Bool("rewrite-fixture", false, "write "+formatFixture+" anew; only for a format that no release has had")

const fixturePin = "Refunds must add up to the cent"

// A fixtureEmbedder has a space of its own, so its vectors are stored.
type fixtureEmbedder struct{ embed.Trigram }

func (fixtureEmbedder) Space() string { return "fixture" }

func writeFormatFixture(t *testing.T) {
	ctx := t.Context()
	engine := openEngine(t, t.TempDir(), &recap.Options{Now: fixedClock, Embedder: fixtureEmbedder{}})
	imported := must(engine.Import(ctx, fileAbout("imported", "apple")))(t)
	must(engine.Fork(ctx, imported, recap.Key{Project: imported.Project, ID: "fork"}, 19))(t)

	h := &host{tester: t, engine: engine, session: must(engine.Session(ctx, testKey))(t), limits: recap.Limits{Window: 8000}}
	h.send(transcript.User(fixturePin + ". 端数は最後の行に入れる。 Ask the quokka team about \xff."))
	must(h.session.Pin(ctx, fixturePin))(t)
	h.send(transcript.Assistant("Noted."), transcript.User("From now on, never push to main."))
	for range 2 {
		h.send(h.round("bash", filler(-1, 100), "command", "ls")...)
	}
	h.workUntilCompacted(2)
	h.history, h.rewound = h.history[:len(h.history)-2], true
	h.send(transcript.User("Try another way."))

	ok(t, os.RemoveAll(formatFixture))
	ok(t, engine.Rebuild(ctx))
	for _, text := range []string{"Always use npm.", "From now on use pnpm.", "The staging database runs on port 5433."} {
		must(engine.SaveMemory(ctx, testKey.Project, "", text))(t)
	}
	must(engine.Duplicates(ctx, testKey))(t)
	ok(t, engine.Embed(ctx))
	ok(t, engine.Backup(ctx, formatFixture))
	ok(t, os.WriteFile(filepath.Join(formatFixture, "contents.txt"), []byte(listContents(t, engine)), 0o644))
}

// listContents describes all that is archived, with hashes in place of texts.
func listContents(t *testing.T, engine *recap.Engine) string {
	ctx := t.Context()
	hash := func(s string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(s))) }
	var b strings.Builder
	for _, s := range must(engine.Sessions(ctx, ""))(t) {
		fmt.Fprintf(&b, "session %s of %s: head %v, %d marks, created %v\n", s.ID, s.Project, s.Head, s.Marks, s.Created.UTC())
		for _, m := range must(engine.Messages(ctx, s.Key, 1, s.Last))(t) {
			fmt.Fprintf(&b, "  %v after %v: %s %.6x\n", m.ID, m.Parent, m.Role, m.Digest())
		}
		for _, c := range must(engine.Compactions(ctx, s.Key))(t) {
			fmt.Fprintf(&b, "  compaction through %v: %s %s\n", c.Through, c.Reason, hash(c.Summary))
		}
		if s.Records > 0 {
			var records strings.Builder
			ok(t, engine.Export(ctx, s.Key, &records))
			fmt.Fprintf(&b, "  %d records: %s\n", s.Records, hash(records.String()))
		}
	}
	for _, m := range must(engine.Memories(ctx, memory.Query{All: true, History: true}))(t) {
		fmt.Fprintf(&b, "memory %d from %q: %s %s %s\n", m.ID, m.Source(), m.Kind, m.Status, hash(m.Text))
	}
	stats := must(engine.Stats(ctx))(t)
	fmt.Fprintf(&b, "%d of %d messages folded\n", stats.Folded, stats.Compared)
	for _, e := range must(engine.Embeddings(ctx))(t) {
		fmt.Fprintf(&b, "%d vectors of %s\n", e.Vectors, e.Space)
	}
	return b.String()
}

func TestAStoreOfFormatOneOpensWhole(t *testing.T) {
	if *rewriteFixture {
		writeFormatFixture(t)
	}
	t.Log("a failure means that a stored format has changed; see -rewrite-fixture")
	ctx, dir := t.Context(), t.TempDir()
	ok(t, os.CopyFS(dir, os.DirFS(formatFixture)))
	engine := openEngine(t, dir, nil)

	want := string(must(os.ReadFile(filepath.Join(dir, "contents.txt")))(t))
	if got := listContents(t, engine); !slices.Equal(strings.Fields(got), strings.Fields(want)) {
		t.Fatalf("the store now reads as:\n%s", got)
	}
	wantSound(t, engine)
	hits := must(engine.Search(ctx, recap.Key{}, recall.Query{Text: "quokka", Scope: recall.ScopeAll}))(t).Hits
	if len(hits) == 0 || hits[0].Session != testKey.ID || hits[0].ID != 1 {
		t.Errorf("the index finds %+v", hits)
	}

	// The conversation goes on from its stored view and checkpoint.
	session, limits := must(engine.Session(ctx, testKey))(t), recap.Limits{Window: 8000}
	compactions := must(engine.Compactions(ctx, testKey))(t)
	view := dump(must(session.View(ctx, limits))(t).Messages)
	wantText(t, view, "Try another way.")
	if !strings.Contains(view, compactions[0].Summary) && !strings.Contains(view, compactions[1].Summary) {
		t.Errorf("the view has no stored summary:\n%.2000s", view)
	}
	ok(t, session.Append(ctx, transcript.Assistant("Done.")))
	head := must(engine.Lookup(ctx, testKey))(t).Head
	wantText(t, must(session.Compact(ctx, recap.CompactOptions{Through: head, Limits: limits}))(t).Summary, fixturePin)
	wantSound(t, engine)
}
