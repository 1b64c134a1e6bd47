package store

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// formatVersion numbers the layout of the buckets below. Every session row
// begins with it, so that any backend refuses data from a newer release.
const formatVersion = 1

// The Archive's buckets. Other features must use other names.
const (
	bucketMeta        = "meta"        // "sessions": the last session number
	bucketNames       = "names"       // project, id: session number
	bucketSessions    = "sessions"    // session: Session
	bucketLog         = "log"         // session, last id: segment
	bucketLinks       = "links"       // session, last id: the links of a sealed segment
	bucketMarks       = "marks"       // session, seq: Mark
	bucketCompactions = "compactions" // session, seq: addresses of a Compaction and its state
	bucketRecords     = "records"     // session, last record: address of a batch of records
	bucketBlobs       = "blobs"       // address: compressed bytes
	bucketRefs        = "refs"        // address: the number of mentions in other rows
)

// An Archive lays sessions over the buckets of a [Store]: their messages, marks,
// compactions and source records. Its methods work inside the caller's
// transaction, so that they commit together with the caller's own writes. After
// an error from a method that writes, the transaction must be abandoned.
//
// An Archive is safe for concurrent use. It caches only immutable, content-
// addressed data, and so stays right when transactions fail or other processes
// write.
type Archive struct {
	cache   cache
	encoder func() (*zstd.Encoder, error)
	decoder func() (*zstd.Decoder, error)
}

// NewArchive returns an Archive with an empty cache.
func NewArchive() *Archive {
	return &Archive{encoder: sync.OnceValues(newEncoder), decoder: sync.OnceValues(newDecoder)}
}
