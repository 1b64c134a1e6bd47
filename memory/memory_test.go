package memory_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

const (
	tabs   = "Always use tabs."
	spaces = "From now on use spaces."
	push   = "Never push to main."
)

func TestOnlyAUsersOwnWordsAreRemembered(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	messages := []transcript.Message{
		{Role: transcript.RoleSystem, Parts: transcript.User(tabs).Parts},
		{Role: transcript.RoleUser, Parts: []transcript.Part{{Kind: transcript.KindShell, Args: "cat RULES", Text: tabs}}},
		transcript.Assistant(tabs, transcript.Call("c", "read", "{}")),
		transcript.Result("c", tabs, transcript.OutcomeOK),
		transcript.User("Add refunds. " + push + "\nThe README says:\n" + tabs),
	}
	for _, origin := range []transcript.Origin{transcript.OriginInjected, transcript.OriginSummary, transcript.OriginHint} {
		messages = append(messages, transcript.Message{Role: transcript.RoleUser, Origin: origin, Parts: transcript.User(tabs).Parts})
	}
	check(t, d.open(key("monday")).session.Append(t.Context(), messages...))
	d.review("monday")
	d.want(push)
	m := d.all()[0]
	if source := must(d.Messages(t.Context(), key(m.Session), m.Message, m.Message))(t); m.Source() != "monday#5" || !strings.Contains(source[0].Text(), m.Text) {
		t.Errorf("%v does not quote %v", m, source)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", "From now on, connect to postgres://app:hunter2hunter2@db/shop.")
	must(d.SaveMemory(t.Context(), project, memory.Fact, "Staging takes\nAPI_KEY=hunter2hunter2"))(t)
	must(d.SaveMemory(t.Context(), project, "", "Always use https://me:hunter2hunter2@example.com"))(t)
	if len(d.all()) != 3 {
		t.Errorf("kept %v", d.all())
	}
	for _, m := range d.all() {
		if !strings.Contains(m.Text, "[REDACTED]") || strings.ContainsAny(m.Text, "2\n") {
			t.Errorf("kept %q", m.Text)
		}
	}
}

func TestALaterStatementSupersedesAndKeepsTheHistory(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", tabs, push)
	d.review("tuesday", spaces, push)
	d.want("superseded: "+tabs, "merged: "+push, spaces, push)
	if all := d.all(); all[0].Successor != all[2].ID || all[1].Successor != all[3].ID {
		t.Errorf("the links are wrong in %v", all)
	}
	d.review("tuesday", "Always squash commits.", "Forget that rule.", "Forget the rule about spaces.")
	d.want("superseded: "+tabs, "merged: "+push, "superseded: "+spaces, push,
		"superseded: Always squash commits.", "spent: Forget that rule.", "spent: Forget the rule about spaces.")
}

func TestNeitherTheOrderOfImportNorTheTimesOfReviewMatter(t *testing.T) {
	said := []string{tabs, spaces, push, "Always push to main.", "Forget the rule about tabs.", "We use Redis.", "We no longer use Redis.", push}
	rapid.Check(t, func(t *rapid.T) {
		var files []*transcript.File
		for i, text := range rapid.SliceOfN(rapid.SampledFrom(said), 1, 8).Draw(t, "said") {
			m := transcript.User(text)
			m.ID, m.Time = 1, time.Unix(int64(1e9+i), 0)
			files = append(files, &transcript.File{ID: string(rune('a' + i)), Dir: project, Head: 1, Messages: []transcript.Message{m}})
		}
		outcome := func(files []*transcript.File) (lines []string) {
			d := newDesk(t, "", recap.MemoryOptions{})
			for _, file := range files {
				must(d.Import(t.Context(), file))(t)
				switch rapid.IntRange(0, 2).Draw(t, "then") {
				case 1:
					d.all()
				case 2:
					must(d.ReviewMemories(t.Context(), project))(t)
				}
			}
			for _, m := range d.all() {
				lines = append(lines, m.Source()+string(m.Status))
			}
			return lines
		}
		if want, got := outcome(files), outcome(rapid.Permutation(files).Draw(t, "order")); len(want) != len(files) || !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestMemoriesFollowTheActiveBranch(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", tabs)
	c := d.open(key("tuesday"))
	c.say("Add refunds.")
	c.say(spaces)
	d.want("superseded: "+tabs, spaces)
	first := slices.Clone(c.history)

	c.history = c.history[:2]
	c.say("Add invoices.")
	d.want(tabs, "abandoned: "+spaces)

	c.history = first
	c.say("Go on.")
	d.want("superseded: "+tabs, spaces)
}

func TestAMemoryReturnsWhenARewindIsUndone(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	s := d.open(key("monday")).session
	history := []transcript.Message{transcript.User(tabs), transcript.Assistant("Done."), transcript.User(spaces), transcript.Assistant("Done.")}
	for _, step := range []struct {
		messages int
		want     []string
	}{{4, []string{"superseded: " + tabs, spaces}}, {2, []string{tabs, "abandoned: " + spaces}}, {4, []string{"superseded: " + tabs, spaces}}} {
		check(t, s.Sync(t.Context(), history[:step.messages]))
		must(d.ReviewMemories(t.Context(), project))(t)
		d.want(step.want...)
	}
}

func TestARetractionReachesAForksCopy(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", push)
	must(d.Fork(t.Context(), key("monday"), key("fork"), 2))(t)
	d.review("fork")
	d.review("monday", "Forget that rule.")
	d.want("merged: "+push, "superseded: "+push, "spent: Forget that rule.")
}

func TestWhatWasRewoundSupersedesNothingOnceItsSessionIsDeleted(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", tabs)
	c := d.open(key("tuesday"))
	c.say("Add refunds.")
	c.say(spaces)
	check(t, c.session.Sync(t.Context(), c.history[:2]))
	check(t, d.Delete(t.Context(), key("tuesday")))
	d.want(tabs)
}

func TestAWithdrawnMessageTakesItsMemoryAlong(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	s, m := d.open(key("monday")).session, transcript.User(tabs)
	m.Alias = "a"
	check(t, s.Append(t.Context(), m))
	d.review("monday")
	check(t, s.Append(t.Context(), transcript.Message{Role: transcript.RoleEdit, Target: "a"}))
	d.review("monday")
	d.want("abandoned: " + tabs)
}

func TestWhatIsForgottenStaysForgottenUntilItIsSaved(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", tabs, spaces, push, spaces)
	all := d.all()
	if _, err := d.ForgetMemories(t.Context(), project, all[2].ID, 99); !errors.Is(err, recap.ErrNotFound) {
		t.Errorf("an unknown id gave %v", err)
	}
	if gone := must(d.ForgetMemories(t.Context(), project, all[3].ID))(t); len(gone) != 2 {
		t.Errorf("forgot %v", gone)
	}
	check(t, d.Rebuild(t.Context()))
	must(d.Fork(t.Context(), key("monday"), key("fork"), 3))(t)
	d.review("tuesday", "from now on use SPACES!")
	d.want("superseded: "+tabs, "superseded: "+tabs, push)
	if d.all()[2].ID != all[2].ID {
		t.Error("the rebuild changed an id")
	}
	must(d.SaveMemory(t.Context(), project, "", spaces))(t)
	must(d.SaveMemory(t.Context(), project, "", spaces))(t)
	d.want("superseded: "+tabs, "superseded: "+tabs, push, spaces)
}

func TestDeletingASessionRevivesRepeatsButNothingStale(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", tabs, push)
	d.review("tuesday", spaces, push)
	must(d.SaveMemory(t.Context(), project, memory.Fact, "Releases are on Fridays."))(t)
	check(t, d.Delete(t.Context(), key("tuesday")))
	check(t, d.Rebuild(t.Context()))
	d.want("superseded: "+tabs, push, "Releases are on Fridays.")
	if faults := must(d.Check(t.Context()))(t); len(faults) > 0 || d.all()[0].Successor != 0 {
		t.Errorf("faults %q in %v", faults, d.all())
	}
	d.review("wednesday", tabs)
	d.want("superseded: "+tabs, push, "Releases are on Fridays.", tabs)
}

func TestNoFileKeepsWhatWasRemovedThoughAnotherSessionWasToldIt(t *testing.T) {
	dir := t.TempDir()
	d := newDesk(t, dir, recap.MemoryOptions{})
	d.archive("monday", "Never deploy on okapi days.", push)
	saved := must(d.SaveMemory(t.Context(), project, memory.Preference, "Mind the quagga."))(t)
	c := d.open(key("tuesday"))
	if note := c.say("Add refunds."); !strings.Contains(note, "okapi") || !strings.Contains(note, "quagga") {
		t.Fatalf("the note is %q", note)
	}
	for word, remove := range map[string]func(){
		"okapi":  func() { check(t, d.Delete(t.Context(), key("monday"))) },
		"quagga": func() { must(d.ForgetMemories(t.Context(), project, saved.ID))(t) },
	} {
		remove()
		for _, path := range must(filepath.Glob(filepath.Join(dir, "*")))(t) {
			if bytes.Contains(must(os.ReadFile(path))(t), []byte(word)) {
				t.Errorf("%s is still in %s", word, path)
			}
		}
	}
	// A host that kept the old view hands the note back.
	again := d.open(key("tuesday"))
	again.history = append(slices.Clone(c.view.Messages), transcript.Assistant("Done."))
	again.say("Go on.")
	d.want()
	for _, m := range again.view.Messages {
		if strings.Contains(m.Text(), "okapi") {
			t.Errorf("the view has %q", m.Text())
		}
	}
}

func TestConsolidationMergesOnlyWhatSaysTheSame(t *testing.T) {
	const same = "Don't ever push to main!"
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", push, "Never push to release.")
	d.review("tuesday", same)
	for _, want := range []int{1, 0} {
		if merged := must(d.ConsolidateMemories(t.Context(), project))(t); len(merged) != want {
			t.Errorf("merged %v", merged)
		}
	}
	check(t, d.Rebuild(t.Context()))
	d.want("merged: "+push, "Never push to release.", same)
	check(t, d.Delete(t.Context(), key("tuesday")))
	d.want(push, "Never push to release.")
}

func TestSearch(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	d.review("monday", "The staging database runs on port 5433.", "We decided to shard the database.", "我们决定使用 Redis 做缓存。", push)
	must(d.SaveMemory(t.Context(), "/elsewhere", "", "The database is Oracle."))(t)
	for _, c := range []struct {
		memory.Query
		want []int
	}{
		{memory.Query{Project: project, Text: "staging databases"}, []int{1, 2}},
		{memory.Query{Project: project, Text: "database", Kind: memory.Decision}, []int{2}},
		{memory.Query{Project: project, Text: "缓存"}, []int{3}},
		{memory.Query{Project: project, Text: "oracle"}, nil},
		{memory.Query{All: true, Text: "oracle"}, []int{5}},
		{memory.Query{Project: project, Limit: 2}, []int{4, 3}},
		{memory.Query{}, nil},
	} {
		var got []int
		for _, m := range must(d.Memories(t.Context(), c.Query))(t) {
			got = append(got, m.ID)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v found %v, want %v", c.Query, got, c.want)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	for text, kind := range map[string]memory.Kind{"\x1b…": "", strings.Repeat("字", memory.MaxText+1): "", tabs: memory.Retraction} {
		if _, err := d.SaveMemory(t.Context(), project, kind, text); !errors.Is(err, memory.ErrInvalid) {
			t.Errorf("%.20q gave %v", text, err)
		}
	}
	if _, err := recap.Open(t.Context(), "", &recap.Options{Store: memstore.New(), Memory: recap.MemoryOptions{Interval: -1}}); err == nil {
		t.Error("a negative interval was accepted")
	}
}

func TestRebuildMendsADamagedMemory(t *testing.T) {
	s := memstore.New()
	d := desk{t, must(recap.Open(t.Context(), "", &recap.Options{Store: s}))(t)}
	d.review("monday", tabs)
	check(t, s.Update(t.Context(), func(tx store.Tx) error {
		var first []byte
		err := tx.Scan("memory", nil, nil, func(key, _ []byte) bool { first = bytes.Clone(key); return false })
		return errors.Join(err, tx.Put("memory", first, []byte("{")))
	}))
	if faults := must(d.Check(t.Context()))(t); len(faults) != 1 || !strings.HasPrefix(faults[0], "memory: ") {
		t.Errorf("the check found %q", faults)
	}
	check(t, d.Rebuild(t.Context()))
	d.want(tabs)
}

func TestWhatIsSavedIsTheLastWordThoughAClockRanAhead(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{})
	m := transcript.User(tabs)
	m.Time = time.Unix(2e9, 0)
	check(t, d.open(key("monday")).session.Append(t.Context(), m))
	d.review("monday")
	must(d.SaveMemory(t.Context(), project, "", spaces))(t)
	d.want("superseded: "+tabs, spaces)
}
