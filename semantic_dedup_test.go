package recap_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/dedup"
	"github.com/recap/recap/transcript"
)

// wantGroups is wantHits in any order, for the hits among the given ids.
func wantGroups(t *testing.T, e *recap.Engine, query string, want ...string) {
	t.Helper()
	got := strings.Fields(hitList(t, e, query))
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("%q found %v, want %v", query, got, want)
	}
}

func TestSearchFoldsRepeatsBehindTheLatestAndRecordsThat(t *testing.T) {
	e := openEngine(t, t.TempDir(), nil)
	archiveTexts(t, e, testKey,
		"Set the timeout of the payment client to 30 seconds.",
		"Set the timeout of the payment client to 60 seconds.",
		"Please set the timeout of the payment client to 30 seconds.")
	wantGroups(t, e, "timeout", "#2", "#3=#1")
	var got []string
	for _, d := range must(e.Duplicates(t.Context(), testKey))(t).Decisions {
		got = append(got, fmt.Sprintf("%v %v %s %s %.2f %s", d.Earlier.ID, d.Later.ID, d.Outcome, d.Tier, d.Score, d.Difference))
	}
	if want := []string{"#1 #2 distinct L1 0.69 number", "#1 #3 folded L1 0.77 "}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestADifferenceOutsideTheSnippetOrInASecretKeepsHitsApart(t *testing.T) {
	long, token := "the gateway failed\n"+filler(1, 2000), "the gateway takes ghp_"+strings.Repeat("aB3d", 8)
	for _, texts := range [][]string{{long + "enable retries", long + "disable retries"}, {token + "aaaa", token + "bbbb"}} {
		e := openEngine(t, t.TempDir(), nil)
		archiveTexts(t, e, testKey, texts...)
		wantGroups(t, e, "gateway", "#1", "#2")
	}
}

func TestTiersThatMarkOrAreOffFoldNothing(t *testing.T) {
	for mode, decisions := range map[dedup.Mode]int{dedup.MarkOnly: 1, dedup.Off: 0} {
		e := openEngine(t, t.TempDir(), &recap.Options{Semantic: recap.SemanticOptions{Dedup: dedup.Options{L0: mode, L1: mode, L2: mode}}})
		archiveTexts(t, e, testKey, "sell my car", "sell my car")
		wantGroups(t, e, "car", "#1", "#2")
		if r := must(e.Duplicates(t.Context(), testKey))(t); len(r.Decisions) != decisions || r.Rate() != 0 {
			t.Errorf("%s: got %+v", mode, r)
		}
	}
}

func TestFalsePositivesDemoteATierUntilItIsRestored(t *testing.T) {
	dir := t.TempDir()
	e := openEngine(t, dir, nil)
	for i := range 30 {
		archiveTexts(t, e, testKey, fmt.Sprintf("Remove the item%d from the list.", i), fmt.Sprintf("Please remove the item%d from the list.", i))
	}
	archiveTexts(t, e, testKey, "unique")
	l1 := func() string {
		r := must(e.Duplicates(t.Context(), testKey))(t)
		return fmt.Sprintf("%d %s %.2f", r.Folded, r.Tiers[1].Mode, r.Tiers[1].FalsePositives)
	}
	if err := e.NotDuplicate(t.Context(), testKey, 61); !errors.Is(err, dedup.ErrNotFolded) {
		t.Fatalf("got %v", err)
	}
	for range 3 { // the same report counts once
		ok(t, e.NotDuplicate(t.Context(), testKey, 1))
	}
	wantText(t, l1(), "29 on 0.03")
	wantText(t, hitList(t, e, "item9"), "#20=#19")
	wantNoText(t, hitList(t, e, "item0"), "#2=#1")

	ok(t, e.NotDuplicate(t.Context(), testKey, 4))
	ok(t, e.Close())
	e = openEngine(t, dir, nil)
	wantText(t, l1(), "28 mark 0.07")
	wantNoText(t, hitList(t, e, "item9"), "=")

	ok(t, e.RestoreTiers(t.Context()))
	wantText(t, hitList(t, e, "item9"), "#20=#19")
	wantNoText(t, hitList(t, e, "item0"), "#2=#1")
}

func TestBackfillInPiecesAndProcessesEqualsOneAtOnce(t *testing.T) {
	var messages []transcript.Message
	for i := range 700 {
		messages = append(messages, transcript.User(fmt.Sprintf("Job %d of the nightly batch has finished without any error.", i%450)))
	}
	dir := t.TempDir()
	whole, engines := openEngine(t, t.TempDir(), nil), []*recap.Engine{openEngine(t, dir, nil), openEngine(t, dir, nil)}
	ok(t, must(whole.Session(t.Context(), testKey))(t).Append(t.Context(), messages...))
	session := must(engines[0].Session(t.Context(), testKey))(t)
	for piece := range slices.Chunk(messages, 300) {
		ok(t, session.Append(t.Context(), piece...))
		var both sync.WaitGroup
		for _, e := range engines {
			both.Go(func() {
				if _, err := e.Duplicates(t.Context(), testKey); err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
	}
	want, got := must(whole.Duplicates(t.Context(), testKey))(t), must(openEngine(t, dir, nil).Duplicates(t.Context(), testKey))(t)
	if want.Folded != 250 || !reflect.DeepEqual(got, want) {
		t.Fatalf("folded %d in pieces and %d at once; tiers %+v and %+v", got.Folded, want.Folded, got.Tiers, want.Tiers)
	}
}

func TestSweepFoldsOnlyWhatALaterMessageHolds(t *testing.T) {
	const plan = "The gateway rollout has four steps. Freeze the schema and announce the window. " +
		"Drain the queue, then snapshot the ledger. Switch the readers over to the replica. Watch the dashboards for an hour."
	e := openEngine(t, t.TempDir(), nil)
	archiveTexts(t, e, testKey, plan, plan+" Tell Kim.", strings.Replace(plan, "an hour", "a day", 1))
	wantGroups(t, e, "gateway", "#1", "#2", "#3")
	if first, second := must(e.Sweep(t.Context(), testKey))(t), must(e.Sweep(t.Context(), testKey))(t); first != 1 || second != 0 {
		t.Fatalf("folded %d and then %d", first, second)
	}
	wantGroups(t, e, "gateway", "#2=#1", "#3")
	ok(t, e.NotDuplicate(t.Context(), testKey, 1))
	must(e.Sweep(t.Context(), testKey))(t)
	wantGroups(t, e, "gateway", "#1", "#2", "#3")

	// Leaving a step out is a correction, which the longer text must not hide.
	e = openEngine(t, t.TempDir(), nil)
	archiveTexts(t, e, testKey, plan+" Tell Kim.", plan)
	must(e.Sweep(t.Context(), testKey))(t)
	wantGroups(t, e, "gateway", "#1", "#2")
}
