package recap_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/recap/recap"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/transcript"
)

// A tapped store tells of each write.
type tapped struct {
	*sqlite.Store
	mu     sync.Mutex
	writes []write
}

type write struct {
	bucket     string
	key, value []byte
}

type tappedTx struct {
	store.Tx
	tap *tapped
}

func (s *tapped) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Update(ctx, func(tx store.Tx) error { return fn(tappedTx{tx, s}) })
}

func (tx tappedTx) Put(bucket string, key, value []byte) error {
	tx.tap.mu.Lock()
	defer tx.tap.mu.Unlock()
	tx.tap.writes = append(tx.tap.writes, write{bucket, bytes.Clone(key), bytes.Clone(value)})
	return tx.Tx.Put(bucket, key, value)
}

func (s *tapped) written() []write {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

func openTapped(t *testing.T, dir string) (*recap.Engine, *tapped) {
	db := &tapped{Store: must(sqlite.Open(t.Context(), dir, nil))(t)}
	return openEngine(t, "", &recap.Options{Store: db}), db
}

// fileAbout returns a session file that has the word in every kind of place.
func fileAbout(id, word string) *transcript.File {
	messages := []transcript.Message{transcript.User("Always use the " + word + " account for refunds.")}
	for i := range 12 {
		call := fmt.Sprint("call_", i)
		messages = append(messages,
			transcript.Assistant("Next is "+word+".", transcript.Call(call, "write", fmt.Sprintf(`{"path":"%s/%d.go"}`, word, i))),
			transcript.Result(call, word+"\n"+filler(i, 400*(1+i%7)), transcript.OutcomeOK))
	}
	messages = append(messages, transcript.User("Thanks. Is "+word+" done?"))
	file := &transcript.File{Format: "pi", ID: id, Dir: testKey.Project, Messages: messages, Head: transcript.ID(len(messages))}
	for i := range messages {
		messages[i].ID, messages[i].Parent = transcript.ID(i+1), transcript.ID(i)
		record, _ := json.Marshal(map[string]any{"message": messages[i], "note": word})
		file.Records = append(file.Records, record)
	}
	return file
}

func folderBytes(t *testing.T, dir string) (all []byte) {
	for _, entry := range must(os.ReadDir(dir))(t) {
		all = append(all, must(os.ReadFile(filepath.Join(dir, entry.Name())))(t)...)
	}
	return all
}

func wantSound(t *testing.T, engine *recap.Engine) {
	t.Helper()
	if faults := must(engine.Check(t.Context()))(t); len(faults) > 0 {
		t.Fatalf("faults: %q", faults)
	}
}

func wantWhole(t *testing.T, engine *recap.Engine, key recap.Key, want []transcript.Message) {
	t.Helper()
	if got := must(engine.Messages(t.Context(), key, 1, transcript.ID(len(want))))(t); !slices.EqualFunc(got, want, sameContent) {
		t.Fatalf("%s has changed:\n%.2000s", key.ID, dump(got))
	}
}

func TestDeleteLeavesNoTraceInAnyFile(t *testing.T) {
	const planted = "zqxplanted7"
	ctx, dir := t.Context(), t.TempDir()
	engine, db := openTapped(t, dir)
	openEngine(t, dir, nil) // as another process would, it keeps the log in place
	kept := fileAbout("kept", "ordinary")
	keptKey := must(engine.Import(ctx, kept))(t)
	key := must(engine.Import(ctx, fileAbout("doomed", planted)))(t)
	session := must(engine.Session(ctx, key))(t)
	ok(t, session.Append(ctx, transcript.Assistant("Yes."), transcript.User("Never rename "+planted+".")))
	must(session.Compact(ctx, recap.CompactOptions{Limits: recap.Limits{Window: 8000}}))(t)

	// Compression hides the word, so also look for pieces of the frames that hold it.
	decoder := must(zstd.NewReader(nil))(t)
	defer decoder.Close()
	traces := [][]byte{[]byte(planted)}
	for _, w := range db.written() {
		if plain, err := decoder.DecodeAll(w.value, nil); err == nil && bytes.Contains(plain, []byte(planted)) {
			traces = append(traces, w.value[len(w.value)-16:]) // ends in a checksum of the content
		}
	}
	count := func() (n int) {
		files := folderBytes(t, dir)
		for _, trace := range traces {
			if bytes.Contains(files, trace) {
				n++
			}
		}
		return n
	}
	if found := count(); found < 8 || !bytes.Contains(folderBytes(t, dir), traces[0]) {
		t.Fatalf("before the deletion the search finds only %d of %d traces", found, len(traces))
	}

	events := engine.Subscribe(ctx)
	ok(t, engine.Delete(ctx, key))
	if found := count(); found > 0 {
		t.Errorf("%d of %d traces are left", found, len(traces))
	}
	for event := range events {
		if event.Kind == recap.EventDeleted && event.Session == key {
			break
		}
	}
	if err := session.Append(ctx, transcript.User(planted)); !errors.Is(err, recap.ErrNotFound) {
		t.Errorf("appending to the deleted session: got %v", err)
	}
	wantWhole(t, engine, keptKey, kept.Messages)
	wantSound(t, engine)
}

func TestNothingDerivedOutlivesTheLastSession(t *testing.T) {
	ctx := t.Context()
	engine, db := openTapped(t, t.TempDir())
	first, second := must(engine.Import(ctx, fileAbout("a", "apple")))(t), must(engine.Import(ctx, fileAbout("b", "apple")))(t)
	ok(t, engine.Delete(ctx, first, second, first))
	ok(t, db.View(ctx, func(tx store.Tx) error {
		for _, w := range db.written() {
			if value := must(tx.Get(w.bucket, w.key))(t); len(value) > 8 { // counters may stay
				t.Errorf("bucket %s keeps %q: %.60q", w.bucket, w.key, value)
			}
		}
		return nil
	}))
}

func TestDeleteSparesWhatAForkShares(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	engine, file := openEngine(t, dir, nil), fileAbout("source", "apple")
	source, fork := must(engine.Import(ctx, file))(t), recap.Key{Project: testKey.Project, ID: "fork"}
	must(engine.Fork(ctx, source, fork, 0))(t)
	ok(t, must(engine.Session(ctx, source))(t).Append(ctx, transcript.Assistant("after the fork")))

	if err := engine.Delete(ctx, source, recap.Key{ID: "unknown"}); !errors.Is(err, recap.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
	wantWhole(t, engine, source, file.Messages)
	ok(t, engine.Delete(ctx, source))
	wantNoText(t, string(folderBytes(t, dir)), "after the fork")
	wantWhole(t, openEngine(t, dir, nil), fork, file.Messages)
	wantSound(t, engine)
}

func TestGCExpiresOnlyWhatItIsAskedTo(t *testing.T) {
	const day = 24 * time.Hour
	ctx := t.Context()
	var age atomic.Int64
	engine := openEngine(t, t.TempDir(), &recap.Options{Now: func() time.Time { return fixedClock().Add(time.Duration(age.Load())) }})
	elsewhere := fileAbout("elsewhere", "cherry")
	elsewhere.Dir = "/home/dev/blog"
	for _, file := range []*transcript.File{fileAbout("old", "apple"), fileAbout("resumed", "banana"), elsewhere} {
		must(engine.Import(ctx, file))(t)
	}
	age.Add(int64(80 * day))
	resumed := must(engine.Session(ctx, recap.Key{Project: testKey.Project, ID: "resumed"}))(t)
	ok(t, resumed.Append(ctx, transcript.Assistant("Back again.")))
	age.Add(int64(20 * day))

	ids := func(sessions []store.Session) string {
		var list []string
		for _, s := range sessions {
			list = append(list, s.ID)
		}
		return strings.Join(list, " ")
	}
	for _, step := range []struct {
		options       recap.GCOptions
		expired, left string
	}{
		{recap.GCOptions{}, "", "old resumed elsewhere"},
		{recap.GCOptions{Retention: 100 * day}, "", "old resumed elsewhere"},
		{recap.GCOptions{Retention: 90 * day, DryRun: true}, "old elsewhere", "old resumed elsewhere"},
		{recap.GCOptions{Retention: 90 * day, Project: testKey.Project}, "old", "resumed elsewhere"},
		{recap.GCOptions{Retention: day}, "resumed elsewhere", ""},
	} {
		report := must(engine.GC(ctx, step.options))(t)
		if expired, left := ids(report.Expired), ids(must(engine.Sessions(ctx, ""))(t)); expired != step.expired || left != step.left {
			t.Errorf("%+v expires %q and leaves %q", step.options, expired, left)
		}
		if step.expired != "" && (report.SizeAfter < report.SizeBefore) == step.options.DryRun {
			t.Errorf("%+v takes the size from %d to %d", step.options, report.SizeBefore, report.SizeAfter)
		}
		wantSound(t, engine)
	}
	if _, err := engine.GC(ctx, recap.GCOptions{Retention: -day}); err == nil {
		t.Error("a negative retention was accepted")
	}
}

func TestGCLeavesACorruptStoreAlone(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	engine := openEngine(t, dir, nil)
	must(engine.Import(ctx, fileAbout("a", "apple")))(t)
	ok(t, engine.Close())
	damaged := folderBytes(t, dir)
	clear(damaged[2*4096 : 3*4096])
	ok(t, os.WriteFile(filepath.Join(dir, sqlite.FileName), damaged, 0o600))

	engine = openEngine(t, dir, nil)
	if _, err := engine.GC(ctx, recap.GCOptions{Retention: 1}); !errors.Is(err, store.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
	if len(must(engine.Check(ctx))(t)) == 0 {
		t.Error("Check finds nothing")
	}
	ok(t, engine.Close())
	if !bytes.Equal(folderBytes(t, dir), damaged) {
		t.Error("the store has changed")
	}
}

func TestRebuildMendsDerivedData(t *testing.T) {
	ctx := t.Context()
	engine, db := openTapped(t, t.TempDir())
	must(engine.Import(ctx, fileAbout("a", "apple")))(t)
	before := len(db.written())
	ok(t, engine.Rebuild(ctx))
	derived := db.written()[before:]

	ok(t, db.Update(ctx, func(tx store.Tx) error {
		largest := slices.MaxFunc(derived, func(a, b write) int { return len(a.value) - len(b.value) })
		return tx.Put(largest.bucket, largest.key, largest.value[:len(largest.value)/2])
	}))
	if len(must(engine.Check(ctx))(t)) == 0 {
		t.Error("Check finds nothing")
	}
	ok(t, engine.Rebuild(ctx))
	wantSound(t, engine)
}

func TestBackupOfALiveStore(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	engine, file := openEngine(t, t.TempDir(), nil), fileAbout("a", "apple")
	key := must(engine.Import(ctx, file))(t)
	ok(t, engine.Backup(ctx, dir))
	ok(t, engine.Delete(ctx, key))

	backup := openEngine(t, dir, nil)
	wantWhole(t, backup, key, file.Messages)
	wantSound(t, backup)

	err := openEngine(t, "", &recap.Options{Store: memstore.New()}).Backup(ctx, t.TempDir())
	if !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a store that cannot copy itself: got %v", err)
	}
}
