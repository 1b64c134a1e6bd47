package sqlite

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/recap/recap/store"
)

const (
	applicationID = 0x52636170 // "Rcap"
	schemaVersion = 1
)

// All buckets share the table kv. A short value is in its row. A long one is a run
// of consecutive rows of the table chunks, which keeps the tree of keys shallow
// and any one statement far below the driver's memory limit.
const schema = `
CREATE TABLE IF NOT EXISTS kv (
	key   BLOB PRIMARY KEY,
	chunk INTEGER,
	value
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS chunks (
	id   INTEGER PRIMARY KEY,
	data BLOB
);
PRAGMA application_id = %d;
PRAGMA user_version = %d;`

// settings apply to each connection. In write-ahead mode a commit at NORMAL
// survives the process without waiting for the disk.
const settings = `
PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = 4096;
PRAGMA journal_size_limit = 33554432;
PRAGMA cache_size = -4096;
PRAGMA trusted_schema = OFF;`

// A query is one of the statements that connections keep prepared.
type query int

const (
	beginRead query = iota
	beginWrite
	commit
	rollback
	getRow
	scanRows
	putShort
	putRow
	deleteRow
	getChunks
	putChunk
	deleteChunks
	queryCount
)

func (q query) sql() string {
	return [...]string{
		beginRead:    `BEGIN`,
		beginWrite:   `BEGIN IMMEDIATE`,
		commit:       `COMMIT`,
		rollback:     `ROLLBACK`,
		getRow:       `SELECT chunk, value FROM kv WHERE key = ?`,
		scanRows:     `SELECT chunk, value, key FROM kv WHERE key >= ? AND key < ? ORDER BY key`,
		putShort:     `INSERT INTO kv VALUES (?, NULL, ?) ON CONFLICT DO UPDATE SET value = excluded.value WHERE chunk IS NULL`,
		putRow:       `REPLACE INTO kv VALUES (?, ?, ?)`,
		deleteRow:    `DELETE FROM kv WHERE key = ?`,
		getChunks:    `SELECT data FROM chunks WHERE id >= ? ORDER BY id`,
		putChunk:     `INSERT INTO chunks VALUES (NULL, ?)`,
		deleteChunks: `DELETE FROM chunks WHERE id >= ? AND id < ?`,
	}[q]
}

// prepareSchema checks whose database this is before it changes anything, and
// sets up an empty one.
func (c *conn) prepareSchema() error {
	var application, version, tables int
	const identify = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`
	err := c.rows(identify, func(row *sqlite3.Stmt) {
		application, version, tables = row.ColumnInt(0), row.ColumnInt(1), row.ColumnInt(2)
	})
	empty := application == 0 && version == 0 && tables == 0
	switch {
	case err != nil:
		return err
	case !empty && application != applicationID:
		return fmt.Errorf("%w: the database belongs to another program", store.ErrForeign)
	case version > schemaVersion:
		return fmt.Errorf("%w: its format is %d, and this version reads up to %d", store.ErrNewer, version, schemaVersion)
	}
	if err := c.exec(settings); err != nil {
		return err
	}
	if !empty {
		if err := c.exec(`SELECT key, chunk, value, id, data FROM kv, chunks LIMIT 0`); errors.Is(err, sqlite3.ERROR) {
			return fmt.Errorf("%w: %w", store.ErrCorrupt, err)
		}
	}
	if err := c.retry(c.enterWAL); err != nil || !empty {
		return err
	}
	return c.exec("BEGIN IMMEDIATE;" + fmt.Sprintf(schema, applicationID, schemaVersion) + "COMMIT")
}

// enterWAL switches a new or restored database to write-ahead mode, and opens the
// log with a read.
func (c *conn) enterWAL() error {
	return c.exec(`PRAGMA journal_mode = WAL; PRAGMA schema_version`)
}
