package sqlite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/recap/recap/store"
)

// Size implements [store.Sizer]. It counts the database and its log.
func (s *Store) Size(context.Context) (int64, error) {
	var size int64
	for _, suffix := range [...]string{"", "-wal"} {
		info, err := os.Stat(s.path + suffix)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return 0, err
		}
		size += info.Size()
	}
	return size, nil
}

// Check implements [store.Checker] with SQLite's integrity check.
func (s *Store) Check(ctx context.Context) (faults []string, err error) {
	err = s.withConn(ctx, func(c *conn) error {
		// Pages in the cache would hide what has happened to the file.
		if err := c.exec(`PRAGMA shrink_memory`); err != nil {
			return err
		}
		return c.rows(`PRAGMA integrity_check`, func(row *sqlite3.Stmt) {
			for line := range strings.SplitSeq(row.ColumnText(0), "\n") {
				if line != "ok" && !strings.HasPrefix(line, "***") {
					faults = append(faults, "database: "+line)
				}
			}
		})
	})
	if errors.Is(err, store.ErrCorrupt) {
		faults, err = append(faults, "database: "+err.Error()), nil
	}
	if len(faults) > 0 {
		s.damaged.Store(true)
	}
	return faults, err
}

// Purge implements [store.Purger]. It rewrites the database and empties the log,
// for which it needs up to twice the database's size in free space, and waits for
// transactions that began earlier.
func (s *Store) Purge(ctx context.Context) error {
	return s.withWriter(ctx, func(c *conn) error {
		if err := c.exec(`VACUUM`); err != nil {
			return err
		}
		return c.retry(c.truncateLog)
	})
}

func (c *conn) truncateLog() (err error) {
	defer c.guard(&err)
	_, _, err = c.db.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
	return err
}

// Backup implements [store.Backuper]. The copy is a store that [Open] can open,
// and holds no trace of deleted data. Writers carry on meanwhile.
func (s *Store) Backup(ctx context.Context, dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	for _, name := range [...]string{path, path + "-wal"} { // a stray log would be applied to the copy
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("%s %w", name, store.ErrExists)
		}
	}
	// The copy gets its name once it is whole.
	partial := path + ".partial-" + rand.Text()
	if err := createPrivate(partial); err != nil {
		return err
	}
	defer os.Remove(partial)
	err = s.withConn(ctx, func(c *conn) error {
		return c.exec(`VACUUM INTO ` + sqlite3.Quote(s.uri(partial)))
	})
	if err != nil {
		return err
	}
	return os.Rename(partial, path)
}
