package store

import "sync"

const (
	cacheBytes = 32 << 20 // bounds the decompressed blobs that an Archive keeps
	maxCached  = cacheBytes / 8
)

// A cache keeps recently used blobs in two generations. When the young one is
// full the old one is dropped, and with it whatever has not been used since.
type cache struct {
	mu         sync.Mutex
	young, old map[address]string
	size       int // of the young generation
}

func (c *cache) get(at address) (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	data, ok := c.young[at]
	if !ok {
		if data, ok = c.old[at]; ok {
			c.keep(at, data)
		}
	}
	return data, ok
}

func (c *cache) add(at address, data string) {
	if len(data) > maxCached {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(at, data)
}

func (c *cache) keep(at address, data string) {
	if c.young == nil || c.size+len(data) > cacheBytes/2 {
		c.old, c.young, c.size = c.young, map[address]string{}, 0
	}
	c.young[at] = data
	c.size += len(data)
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.size = nil, nil, 0
}
