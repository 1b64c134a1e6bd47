package sqlite

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/recap/recap/store"
)

// connBytes is the address space that a connection reserves. It is the driver's
// limit on 32-bit systems, and ample for the page cache and a chunk.
const connBytes = 32 << 20

// A conn is a connection with its prepared statements, for one goroutine at a time.
type conn struct {
	store   *Store
	db      *sqlite3.Conn
	stmts   [queryCount][]*sqlite3.Stmt // those not in use; scans nest, so there can be several
	key     []byte                      // scratch space
	suspect bool                        // it has failed or panicked, and is not used again
}

// connect opens a connection, and creates the schema if the database is empty.
func (s *Store) connect(ctx context.Context) (_ *conn, err error) {
	c := &conn{store: s}
	defer func() {
		if err != nil && c.db != nil {
			c.suspect = true
			_ = c.close()
		}
	}()
	defer c.guard(&err)
	if c.db, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, connBytes), s.uri(s.path)); err != nil {
		return nil, err
	}
	c.db.SetInterrupt(ctx)
	if err := c.db.BusyTimeout(s.options.BusyTimeout); err != nil {
		return nil, err
	}
	if err := c.prepareSchema(); err != nil {
		return nil, err
	}
	// This is the one file for which the driver ignores "modeof". It holds page
	// numbers only, and may belong to another user.
	_ = os.Chmod(s.path+"-shm", 0o600)
	return c, nil
}

// uri names an existing database, whose journals get the permissions of the store's.
func (s *Store) uri(path string) string {
	query := url.Values{"mode": {"rw"}, "modeof": {s.path}}
	if s.options.VFS != "" {
		query.Set("vfs", s.options.VFS)
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	return "file:" + escaped + "?" + strings.ReplaceAll(query.Encode(), "+", "%20") // SQLite reads a plus as itself
}

// guard is deferred around calls of the driver. It gives their errors the store's
// terms, and turns the panic with which the driver reports a lack of memory into
// an error.
func (c *conn) guard(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("sqlite: %v", cause)
	}
	switch {
	case *err == nil:
	case c.db != nil && c.db.GetInterrupt().Err() != nil && (errors.Is(*err, sqlite3.INTERRUPT) || errors.Is(*err, sqlite3.BUSY)):
		*err = c.db.GetInterrupt().Err()
	case errors.Is(*err, sqlite3.BUSY):
		*err = fmt.Errorf("another process has kept the store locked for %v: %w", c.store.options.BusyTimeout, *err)
	case errors.Is(*err, sqlite3.CORRUPT), errors.Is(*err, sqlite3.NOTADB):
		c.store.damaged.Store(true)
		*err = fmt.Errorf("%w: %w", store.ErrCorrupt, *err)
	default:
		c.suspect = true
	}
}

// transact runs fn in a transaction. If that is left open, by an error or a panic,
// [conn.reset] rolls it back.
func (c *conn) transact(writable bool, fn func(store.Tx) error) error {
	t := &tx{conn: c, writable: writable}
	defer func() { t.err = errFinished }()
	begin := beginRead
	if writable {
		begin = beginWrite
	}
	if err := c.run(begin); err != nil {
		return err
	}
	if err := fn(t); err != nil {
		return err
	}
	if t.err != nil {
		return t.err
	}
	if !writable {
		return nil
	}
	return c.run(commit)
}

// reset makes the connection ready for its next user and reports whether it is.
func (c *conn) reset() bool {
	c.db.SetInterrupt(context.Background())
	return !c.suspect && (c.db.GetAutocommit() || c.run(rollback) == nil)
}

// run executes a statement that has neither parameters nor results.
func (c *conn) run(q query) (err error) {
	defer c.guard(&err)
	stmt, err := c.take(q)
	if err != nil {
		return err
	}
	defer c.give(q, stmt)
	return stmt.Exec()
}

// exec is run for rare statements.
func (c *conn) exec(sql string) (err error) {
	defer c.guard(&err)
	return c.db.Exec(sql)
}

// retry repeats fn while the database is busy. For a few locks SQLite fails at
// once instead of waiting: those of a checkpoint and of a change of journal mode.
func (c *conn) retry(fn func() error) error {
	deadline := time.Now().Add(c.store.options.BusyTimeout)
	for {
		if err := fn(); !errors.Is(err, sqlite3.BUSY) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// rows calls visit for each row of a rare query.
func (c *conn) rows(sql string, visit func(*sqlite3.Stmt)) (err error) {
	defer c.guard(&err)
	stmt, _, err := c.db.Prepare(sql)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for stmt.Step() {
		visit(stmt)
	}
	return stmt.Err()
}

// take returns a prepared statement, which the caller hands back with give.
func (c *conn) take(q query) (*sqlite3.Stmt, error) {
	if last := len(c.stmts[q]) - 1; last >= 0 {
		stmt := c.stmts[q][last]
		c.stmts[q] = c.stmts[q][:last]
		return stmt, nil
	}
	stmt, _, err := c.db.PrepareFlags(q.sql(), sqlite3.PREPARE_PERSISTENT)
	return stmt, err
}

func (c *conn) give(q query, stmt *sqlite3.Stmt) {
	_ = stmt.Reset() // repeats the error of the last step
	c.stmts[q] = append(c.stmts[q], stmt)
}

// syncLog flushes the write-ahead log. Whatever has left the log was flushed to
// the database on its way out.
func (c *conn) syncLog() (err error) {
	defer c.guard(&err)
	file, err := c.db.FileControl("main", sqlite3.FCNTL_JOURNAL_POINTER)
	if err != nil {
		return err
	}
	log, ok := file.(vfs.File)
	if !ok {
		return errors.New("sync: the write-ahead log is not open")
	}
	if err := log.Sync(vfs.SYNC_NORMAL); err != nil {
		return fmt.Errorf("sync: %w", err)
	}
	return nil
}

func (c *conn) close() (err error) {
	defer c.guard(&err)
	c.db.SetInterrupt(context.Background())
	if c.suspect || c.store.damaged.Load() {
		// The last connection would fold the log into a file that is in doubt.
		if log, err := os.Stat(c.store.path + "-wal"); err == nil && log.Size() > 0 {
			_, _ = c.db.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
		}
	}
	for _, stmts := range c.stmts {
		for _, stmt := range stmts {
			_ = stmt.Close()
		}
	}
	return c.db.Close()
}
