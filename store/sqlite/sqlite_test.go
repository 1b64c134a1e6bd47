package sqlite_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string, options *sqlite.Options) *sqlite.Store {
	t.Helper()
	db, err := sqlite.Open(t.Context(), dir, options)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func put(ctx context.Context, db store.Store, key string, value []byte) error {
	return db.Update(ctx, func(tx store.Tx) error { return tx.Put("test", []byte(key), value) })
}

func get(ctx context.Context, db store.Store, key string) (value []byte, err error) {
	err = db.View(ctx, func(tx store.Tx) error {
		value, err = tx.Get("test", []byte(key))
		return err
	})
	return value, err
}

// contents returns the files of a folder by name.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, t.TempDir(), nil) })
}

func TestFilesAreForTheOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	root := filepath.Join(t.TempDir(), "new")
	db := open(t, filepath.Join(root, "a b+c?d#e%41&f 日本"), nil)
	must(t, put(t.Context(), db, "key", []byte("value")))
	must(t, db.Backup(t.Context(), filepath.Join(root, "it's a copy")))
	count := 0
	must(t, filepath.Walk(root, func(path string, info os.FileInfo, err error) error {
		if count++; err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if count != 7 {
		t.Errorf("found %d entries, want three folders, the database with its log and index, and the copy", count)
	}
}

func TestAValueBeyondTheDriversMemoryLimit(t *testing.T) {
	if os.Getenv("RECAP_SOAK") == "" {
		t.Skip("writes 300 MB; set RECAP_SOAK=1")
	}
	db := open(t, t.TempDir(), nil)
	want := bytes.Repeat([]byte("0123456789"), 30<<20)
	must(t, put(t.Context(), db, "key", want))
	must(t, db.Purge(t.Context()))
	if got, err := get(t.Context(), db, "key"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes of %d, %v", len(got), len(want), err)
	}
}

func TestAnOversizedKeyIsRefused(t *testing.T) {
	db := open(t, t.TempDir(), nil)
	if err := put(t.Context(), db, strings.Repeat("k", 1<<20), nil); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestATransactionIsOfNoUseAfterItsFunction(t *testing.T) {
	db := open(t, t.TempDir(), nil)
	var kept store.Tx
	must(t, db.Update(t.Context(), func(tx store.Tx) error { kept = tx; return nil }))
	if err := kept.Put("test", nil, nil); err == nil {
		t.Error("Put succeeded")
	}
}

func TestStoresThatAreCreatedAtOnceAreOne(t *testing.T) {
	for range 5 {
		dir := t.TempDir()
		var wg sync.WaitGroup
		for i := range 6 {
			wg.Go(func() {
				db, err := sqlite.Open(t.Context(), dir, nil)
				if err == nil {
					err = errors.Join(put(t.Context(), db, strconv.Itoa(i), []byte("x")), db.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		db := open(t, dir, nil)
		for i := range 6 {
			if value, err := get(t.Context(), db, strconv.Itoa(i)); value == nil {
				t.Errorf("write %d is lost: %v", i, err)
			}
		}
	}
}

func TestWaitingForAnotherWriter(t *testing.T) {
	dir := t.TempDir()
	holder, patient := open(t, dir, nil), open(t, dir, nil)
	hasty := open(t, dir, &sqlite.Options{BusyTimeout: 10 * time.Millisecond})
	must(t, holder.Update(t.Context(), func(store.Tx) error {
		if err := put(t.Context(), hasty, "key", nil); err == nil || !strings.Contains(err.Error(), "locked for 10ms") {
			t.Errorf("past the timeout: got %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if err := put(ctx, patient, "key", nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("past the deadline: got %v", err)
		}
		_, err := get(t.Context(), hasty, "key") // readers do not wait
		return err
	}))
	must(t, put(t.Context(), hasty, "key", nil))
	must(t, put(t.Context(), patient, "key", nil))
}

func TestCancellingUndoesAnUpdate(t *testing.T) {
	db := open(t, t.TempDir(), nil)
	ctx, cancel := context.WithCancel(t.Context())
	err := db.Update(ctx, func(tx store.Tx) error {
		defer cancel()
		return tx.Put("test", []byte("key"), []byte("value"))
	})
	if value, _ := get(t.Context(), db, "key"); value != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("the key has %q after %v", value, err)
	}
}

// filled returns the path of a closed store with a few dozen pages.
func filled(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	db := open(t, dir, nil)
	for i := range 400 {
		must(t, put(t.Context(), db, strconv.Itoa(i), bytes.Repeat([]byte{byte(i)}, 300)))
	}
	must(t, db.Close())
	return filepath.Join(dir, sqlite.FileName)
}

func overwrite(t *testing.T, path string, offset int64, data []byte) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteAt(data, offset)
	must(t, errors.Join(err, f.Close()))
}

func TestAnUnusableDatabaseIsRefusedAndLeftAlone(t *testing.T) {
	run := func(sql string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db, err := sqlite3.Open(path)
			must(t, err)
			must(t, errors.Join(db.Exec(sql), db.Close()))
		}
	}
	tests := []struct {
		name   string
		want   error
		change func(t *testing.T, path string)
	}{
		{"newer", store.ErrNewer, run(`PRAGMA user_version = 2`)},
		{"another application", store.ErrForeign, run(`PRAGMA application_id = 7`)},
		{"plain database", store.ErrForeign, func(t *testing.T, path string) {
			must(t, os.Remove(path))
			run(`CREATE TABLE kv (x)`)(t, path)
		}},
		{"dropped table", store.ErrCorrupt, run(`DROP TABLE chunks`)},
		{"text", store.ErrCorrupt, func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte("some notes\n"), 0o600)) }},
		{"one byte", store.ErrCorrupt, func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte("\n"), 0o600)) }},
		{"truncated", store.ErrCorrupt, func(t *testing.T, path string) { must(t, os.Truncate(path, 20000)) }},
		{"wiped header", store.ErrCorrupt, func(t *testing.T, path string) { overwrite(t, path, 0, make([]byte, 100)) }},
		{"wiped schema", store.ErrCorrupt, func(t *testing.T, path string) { overwrite(t, path, 100, make([]byte, 900)) }},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			path := filled(t)
			tt.change(t, path)
			before := contents(t, filepath.Dir(path))
			_, err := sqlite.Open(t.Context(), filepath.Dir(path), nil)
			if !errors.Is(err, tt.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v, want %q with the path", err, tt.want)
			}
			if !maps.Equal(before, contents(t, filepath.Dir(path))) {
				t.Error("the folder has changed")
			}
		})
	}
}

func TestADamagedPageStopsAllWriting(t *testing.T) {
	path := filled(t)
	overwrite(t, path, 40<<10, bytes.Repeat([]byte{0xff}, 4096))
	before := contents(t, filepath.Dir(path))

	db := open(t, filepath.Dir(path), nil)
	err := db.View(t.Context(), func(tx store.Tx) error {
		return tx.Scan("test", nil, nil, func(_, _ []byte) bool { return true })
	})
	if !errors.Is(err, store.ErrCorrupt) {
		t.Errorf("reading: got %v", err)
	}
	if err := put(t.Context(), db, "new", nil); !errors.Is(err, store.ErrCorrupt) {
		t.Errorf("writing: got %v", err)
	}
	if faults, err := db.Check(t.Context()); len(faults) == 0 || err != nil {
		t.Errorf("Check: got %q, %v", faults, err)
	}
	must(t, db.Close())
	if !maps.Equal(before, contents(t, filepath.Dir(path))) {
		t.Error("the folder has changed")
	}
}

func TestPurgeLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir, nil)
	open(t, dir, nil) // while another is open, closing does not remove the log
	const planted = "planted-7f3a9c"
	traces := func() (n int) {
		for _, data := range contents(t, dir) {
			n += strings.Count(data, planted)
		}
		return n
	}
	each := func(step int, fn func(tx store.Tx, key []byte, i int) error) {
		for i := 0; i < 200; i += step {
			must(t, db.Update(t.Context(), func(tx store.Tx) error { return fn(tx, []byte(strconv.Itoa(i)+planted[:14*(1-i%2)]), i) }))
		}
	}
	each(1, func(tx store.Tx, key []byte, i int) error { return tx.Put("test", key, bytes.Repeat(key, 5*i)) })
	each(2, func(tx store.Tx, key []byte, _ int) error { return tx.Delete("test", key) })
	before, _ := db.Size(t.Context())
	if traces() == 0 {
		t.Fatal("there is nothing to purge")
	}
	must(t, db.Purge(t.Context()))
	if after, _ := db.Size(t.Context()); traces() != 0 || after > before/4 {
		t.Errorf("%d traces are left, and %d of %d bytes", traces(), after, before)
	}
}

func TestABackupIsOfOneMoment(t *testing.T) {
	db := open(t, filepath.Dir(filled(t)), nil)
	ctx, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	wg.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			value := bytes.Repeat([]byte(strconv.Itoa(i)), 1000)
			_ = db.Update(ctx, func(tx store.Tx) error {
				return errors.Join(tx.Put("test", []byte("!first"), value), tx.Put("test", []byte("~last"), value))
			})
		}
	})
	for range 3 {
		dir := t.TempDir()
		must(t, db.Backup(t.Context(), dir))
		if err := db.Backup(t.Context(), dir); !errors.Is(err, store.ErrExists) {
			t.Errorf("a backup over a store: got %v", err)
		}
		backup := open(t, dir, nil)
		first, _ := get(t.Context(), backup, "!first")
		last, _ := get(t.Context(), backup, "~last")
		old, _ := get(t.Context(), backup, "399")
		if faults, err := backup.Check(t.Context()); !bytes.Equal(first, last) || len(old) != 300 || faults != nil || err != nil {
			t.Errorf("the backup has %.9q and %.9q, %d old bytes, faults %q, %v", first, last, len(old), faults, err)
		}
	}
}
