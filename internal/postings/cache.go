package postings

import (
	"sync"

	"github.com/recap/recap/store"
)

// cacheBytes is the size at which a cache starts afresh.
const cacheBytes = 64 << 20

// A Cache keeps the rows that lookups have read. Filters spare the reads for
// rare terms; this spares those for common ones, which every segment has.
//
// A segment's rows follow from its items, so they are never stale. The zero
// value is empty, and it is safe for concurrent use.
type Cache struct {
	mu   sync.Mutex
	rows map[rowID][]byte
	size int
}

type rowID struct {
	owner              int
	first, last, block int32
}

// filterBlock stands for a segment's filter among its blocks.
const filterBlock = -1

// Clear empties the cache.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rows, c.size = nil, 0
}

// Use loads the index's filters and has its lookups go through a cache. The
// transaction must see only what is committed.
func (x *Index) Use(tx store.Tx, c *Cache) (err error) {
	x.cache = c
	for i := 0; i < len(x.segments) && err == nil; i++ {
		x.segments[i].filter, err = x.row(tx, &x.segments[i], filterBlock)
	}
	return err
}

func (x *Index) row(tx store.Tx, s *segment, block int) ([]byte, error) {
	c, id := x.cache, rowID{x.owner, int32(s.first), int32(s.last), int32(block)}
	if c == nil {
		return tx.Get(Bucket, x.blockKey(nil, *s, block))
	}
	c.mu.Lock()
	row, ok := c.rows[id]
	c.mu.Unlock()
	if ok {
		return row, nil
	}
	row, err := tx.Get(Bucket, x.blockKey(make([]byte, 0, 16), *s, block))
	if err != nil {
		return nil, err
	}
	const overhead = 64
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(row) + overhead; c.rows == nil || c.size > cacheBytes {
		c.rows, c.size = map[rowID][]byte{}, len(row)
	}
	c.rows[id] = row
	return row, nil
}
