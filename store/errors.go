package store

import "errors"

// Errors of the [Archive] and of stores. They come wrapped with their details.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")

	// ErrStale says that another writer changed the session first. Read it again.
	ErrStale = errors.New("the session has changed")

	// ErrDiverged says that a file does not begin with the records archived from it.
	ErrDiverged = errors.New("the file no longer begins with its archived records")

	ErrTooLarge = errors.New("too large")
	ErrCorrupt  = errors.New("the store is corrupt")
	ErrForeign  = errors.New("not a recap store")
	ErrNewer    = errors.New("the store was written by a newer version of recap")
	ErrClosed   = errors.New("the store is closed")
	ErrReadOnly = errors.New("write in a read-only transaction")
)
