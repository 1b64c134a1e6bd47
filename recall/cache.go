package recall

import (
	"sync"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/store"
)

// maxCached is the number of passages and branch entries at which the cache
// starts afresh. That is about 200 MB.
const maxCached = 1 << 22

// A cache keeps the tables and branches of the sessions searched so far. Both
// follow from messages, which never change, so another process can leave them
// short but not wrong. Only read transactions fill it.
type cache struct {
	mu      sync.Mutex
	tables  map[int]table // by session number
	reaches map[int]reach
	size    int

	rows postings.Cache
}

// table returns the table of exactly the messages in the index.
func (c *cache) table(tx store.Tx, num int, index *postings.Index) (table, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tables[num]
	// A transaction older than the cached table reads one of its own.
	ahead := len(t.messages) > index.Through()
	if ahead {
		t = table{}
	}
	had := len(t.passages)
	if err := index.Notes(tx, len(t.messages), t.extend); err != nil {
		return t, err
	}
	if len(t.messages) != index.Through() || len(t.passages) != index.Docs() {
		delete(c.tables, num)
		return t, postings.ErrCorrupt
	}
	if !ahead {
		c.grow(len(t.passages) - had)
		c.tables[num] = t
	}
	return t, nil
}

// reach returns the session's branch as it was last seen.
func (c *cache) reach(s store.Session) reach {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reaches[s.Num]
}

func (c *cache) keepReach(s store.Session, r reach) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.grow(len(r.branch.IDs) - len(c.reaches[s.Num].branch.IDs))
	c.reaches[s.Num] = r
}

func (c *cache) grow(n int) {
	if c.size += n; c.tables == nil || c.size > maxCached {
		c.tables, c.reaches, c.size = map[int]table{}, map[int]reach{}, n
	}
}

func (c *cache) forget(num int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size -= len(c.tables[num].passages) + len(c.reaches[num].branch.IDs)
	delete(c.tables, num)
	delete(c.reaches, num)
	c.rows.Clear()
}

func (c *cache) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tables, c.reaches, c.size = nil, nil, 0
	c.rows.Clear()
}
