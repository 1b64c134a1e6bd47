package sqlite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/recap/recap/store"
)

const (
	shortBytes  = 400     // the longest value that stays in its row
	chunkBytes  = 1 << 20 // the size of each chunk but a value's last
	maxKeyBytes = 64 << 10
)

var errFinished = errors.New("the transaction has finished")

// A tx implements [store.Tx].
type tx struct {
	*conn
	writable bool

	// err is the first failure. SQLite may have rolled back on it, after which any
	// further write would commit alone; so all later calls fail, and the commit too.
	err error
}

// appendKey appends the key of kv for a key of a bucket.
func appendKey(dst []byte, bucket string, key []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(bucket)))
	return append(append(append(dst, bucket...), 0), key...)
}

// bindKey binds a statement's first parameter.
func (t *tx) bindKey(stmt *sqlite3.Stmt, bucket string, key []byte) error {
	t.key = appendKey(t.key[:0], bucket, key)
	return stmt.BindBlob(1, t.key)
}

// call runs calls of the driver.
func (t *tx) call(fn func() error) (err error) {
	if t.err != nil {
		return t.err
	}
	defer func() { t.err = err }()
	defer t.guard(&err)
	return fn()
}

// use lends fn a statement.
func (t *tx) use(q query, fn func(*sqlite3.Stmt) error) error {
	return t.call(func() error {
		stmt, err := t.take(q)
		if err != nil {
			return err
		}
		defer t.give(q, stmt)
		return fn(stmt)
	})
}

// A location says where a long value is. It is zero for a short one.
type location struct{ chunk, size int64 }

// readRow returns the value of a row of kv, valid until the statement moves on,
// or else its location.
func readRow(row *sqlite3.Stmt) ([]byte, location) {
	if chunk := row.ColumnInt64(0); chunk != 0 {
		return nil, location{chunk, row.ColumnInt64(1)}
	}
	return row.ColumnRawBlob(1), location{}
}

// find returns a copy of a short value, or the location of a long one.
func (t *tx) find(bucket string, key []byte) (value []byte, at location, err error) {
	err = t.use(getRow, func(stmt *sqlite3.Stmt) error {
		if err := t.bindKey(stmt, bucket, key); err != nil {
			return err
		}
		if stmt.Step() {
			value, at = readRow(stmt)
			value = append([]byte{}, value...)
		}
		return stmt.Err()
	})
	return value, at, err
}

func (t *tx) Get(bucket string, key []byte) ([]byte, error) {
	value, at, err := t.find(bucket, key)
	if err != nil || at.chunk == 0 {
		return value, err
	}
	return t.readChunks(nil, at)
}

func (t *tx) Scan(bucket string, from, to []byte, yield func(key, value []byte) bool) error {
	var stmt *sqlite3.Stmt
	// yield runs outside of guard, so that a panic in it stays the caller's.
	err := t.call(func() (err error) {
		if stmt, err = t.take(scanRows); err != nil {
			return err
		}
		if err := t.bindKey(stmt, bucket, from); err != nil {
			return err
		}
		if t.key = appendKey(t.key[:0], bucket, to); to == nil {
			t.key[len(t.key)-1]++
		}
		return stmt.BindBlob(2, t.key)
	})
	if stmt != nil {
		defer t.give(scanRows, stmt)
	}
	if err != nil {
		return err
	}
	prefix := len(t.key) - len(to)
	var key, value []byte // copies, as a read in yield can move the driver's memory
	for {
		var at location
		more := false
		err := t.call(func() error {
			if more = stmt.Step(); more {
				var short []byte
				short, at = readRow(stmt)
				value = append(value[:0], short...)
				key = append(key[:0], stmt.ColumnRawBlob(2)...)
			}
			return stmt.Err()
		})
		if err == nil && at.chunk != 0 {
			value, err = t.readChunks(value[:0], at)
		}
		if err != nil || !more || !yield(key[min(prefix, len(key)):], value) {
			return err
		}
	}
}

func (t *tx) Put(bucket string, key, value []byte) error {
	if !t.writable {
		return store.ErrReadOnly
	}
	if size := len(bucket) + len(key); size > maxKeyBytes {
		return fmt.Errorf("key is %w: %d bytes, and the limit is %d", store.ErrTooLarge, size, maxKeyBytes)
	}
	if len(value) <= shortBytes {
		if done, err := t.putShort(bucket, key, value); done || err != nil {
			return err
		}
	}
	_, old, err := t.find(bucket, key)
	if err != nil {
		return err
	}
	if err := t.dropChunks(old); err != nil {
		return err
	}
	var chunk int64
	if len(value) > shortBytes {
		if chunk, err = t.writeChunks(value); err != nil {
			return err
		}
	}
	return t.use(putRow, func(stmt *sqlite3.Stmt) error {
		if chunk == 0 {
			return execute(stmt, t.bindKey(stmt, bucket, key), stmt.BindNull(2), stmt.BindBlob(3, value))
		}
		return execute(stmt, t.bindKey(stmt, bucket, key), stmt.BindInt64(2, chunk), stmt.BindInt(3, len(value)))
	})
}

// putShort is the common case in one statement. It does nothing if the value that
// is there is long.
func (t *tx) putShort(bucket string, key, value []byte) (done bool, err error) {
	err = t.use(putShort, func(stmt *sqlite3.Stmt) error {
		return execute(stmt, t.bindKey(stmt, bucket, key), stmt.BindBlob(2, value))
	})
	return err == nil && t.db.Changes() > 0, err
}

func (t *tx) Delete(bucket string, key []byte) error {
	if !t.writable {
		return store.ErrReadOnly
	}
	value, at, err := t.find(bucket, key)
	if err != nil || value == nil {
		return err
	}
	if err := t.dropChunks(at); err != nil {
		return err
	}
	return t.use(deleteRow, func(stmt *sqlite3.Stmt) error {
		return execute(stmt, t.bindKey(stmt, bucket, key))
	})
}

// execute runs a statement if its parameters were bound without error.
func execute(stmt *sqlite3.Stmt, bound ...error) error {
	if err := errors.Join(bound...); err != nil {
		return err
	}
	return stmt.Exec()
}

// writeChunks stores a long value and returns its first chunk. Each new row's id
// is one above the highest, so they are consecutive.
func (t *tx) writeChunks(value []byte) (first int64, err error) {
	err = t.use(putChunk, func(stmt *sqlite3.Stmt) error {
		for chunk := range slices.Chunk(value, chunkBytes) {
			if err := execute(stmt, stmt.BindBlob(1, chunk)); err != nil {
				return err
			}
			if first == 0 {
				first = t.db.LastInsertRowID()
			}
		}
		return nil
	})
	return first, err
}

func (t *tx) readChunks(dst []byte, at location) ([]byte, error) {
	err := t.use(getChunks, func(stmt *sqlite3.Stmt) error {
		if err := stmt.BindInt64(1, at.chunk); err != nil {
			return err
		}
		dst = slices.Grow(dst, int(min(max(at.size, 0), store.MaxMessageBytes))) // a damaged size is no reason to allocate
		for int64(len(dst)) < at.size && stmt.Step() {
			dst = append(dst, stmt.ColumnRawBlob(0)...)
		}
		if stmt.Err() == nil && int64(len(dst)) != at.size {
			return fmt.Errorf("%w: a value lacks some of its chunks", sqlite3.CORRUPT)
		}
		return stmt.Err()
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

func (t *tx) dropChunks(at location) error {
	if at.chunk == 0 {
		return nil
	}
	return t.use(deleteChunks, func(stmt *sqlite3.Stmt) error {
		return execute(stmt, stmt.BindInt64(1, at.chunk), stmt.BindInt64(2, at.chunk+(at.size+chunkBytes-1)/chunkBytes))
	})
}
