package store

import (
	"bytes"
	"encoding/binary"
	"math"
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

// appendOrdinal appends n in as few bytes as keep numbers in their order.
func appendOrdinal(key []byte, n int) []byte {
	var buf [8]byte
	binary.BigEndian.PutUint64(buf[:], uint64(n))
	digits := bytes.TrimLeft(buf[:], "\x00")
	return append(append(key, byte(len(digits))), digits...)
}

// cutOrdinal reads the number with which key begins.
func cutOrdinal(key []byte) (n int, rest []byte) {
	if len(key) == 0 || int(key[0]) >= len(key) {
		return 0, nil
	}
	end := 1 + int(key[0])
	for _, digit := range key[1:end] {
		n = n<<8 | int(digit)
	}
	return n, key[end:]
}

func sessionKey(session int) []byte { return appendOrdinal(make([]byte, 0, 18), session) }
func rowKey(session, n int) []byte  { return appendOrdinal(sessionKey(session), n) }

// A row is an entry of a bucket whose keys are a session and a number.
type row struct {
	n     int
	value string
}

// readRows returns up to limit of a session's rows, beginning with number from.
func readRows(tx Tx, bucket string, session, from, limit int) ([]row, error) {
	var rows []row
	err := tx.Scan(bucket, rowKey(session, max(from, 0)), sessionKey(session+1), func(key, value []byte) bool {
		_, key = cutOrdinal(key)
		n, _ := cutOrdinal(key)
		rows = append(rows, row{n, string(value)})
		return len(rows) < limit
	})
	return rows, err
}

// rowsAfter returns all of a session's rows with a number above after.
func rowsAfter(tx Tx, bucket string, session, after int) ([]row, error) {
	return readRows(tx, bucket, session, after+1, math.MaxInt)
}
