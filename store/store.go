// Package store keeps recap's data: the message log, compactions, and the
// buckets of every other feature.
//
// A [Store] is only ordered key-value buckets under transactions. The [Archive]
// lays the log and the compactions over them, so that numbering, sharing and
// the atomic commit are written once and no backend can get them wrong.
//
// A host needs this package only for the records and errors that recap's Engine
// returns, or to supply a Store of its own.
package store

import "context"

// A Store is a set of named buckets of ordered keys. It must be safe for
// concurrent use. Package storetest checks an implementation.
type Store interface {
	// View calls fn on a consistent snapshot, in which writes fail.
	View(ctx context.Context, fn func(Tx) error) error

	// Update calls fn once, while no other update runs, and applies all of its
	// writes or, if fn or the commit fails, none. It returns fn's error as is.
	// The writes must survive the process; they need not have reached the disk.
	Update(ctx context.Context, fn func(Tx) error) error

	// Sync returns once all earlier updates would survive a loss of power.
	Sync(ctx context.Context) error

	// Close releases the store. Later calls fail.
	Close() error
}

// A Tx is a transaction, valid for one goroutine until its function returns.
// It sees its own writes. A bucket exists once it has a key.
type Tx interface {
	// Get returns the key's value, or nil if the key is absent. The caller may
	// keep the value but must not change it.
	Get(bucket string, key []byte) ([]byte, error)

	// Put sets the key's value. It keeps neither slice.
	Put(bucket string, key, value []byte) error

	// Delete removes the key if it is present.
	Delete(bucket string, key []byte) error

	// Scan calls yield, until that returns false, for each key in [from, to) in
	// byte order. A nil bound is open. The slices are valid during the call, in
	// which yield may read but must not write.
	Scan(bucket string, from, to []byte, yield func(key, value []byte) bool) error
}

// A Backuper is a [Store] that can copy itself while it is in use.
type Backuper interface {
	// Backup writes a consistent copy to dir, which must not hold a store yet.
	Backup(ctx context.Context, dir string) error
}

// A Checker is a [Store] that can examine its own structures.
type Checker interface {
	// Check describes each fault that it finds. It changes nothing.
	Check(ctx context.Context) (faults []string, err error)
}

// A Purger is a [Store] in whose files deleted data can linger.
type Purger interface {
	// Purge removes all traces of deleted data and gives its space back.
	Purge(ctx context.Context) error
}

// A Sizer is a [Store] that knows how much space it takes.
type Sizer interface {
	// Size returns that space in bytes.
	Size(ctx context.Context) (int64, error)
}
