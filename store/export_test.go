package store

// DropCache lets benchmarks time a cold read with a warm decoder.
func (a *Archive) DropCache() { a.cache.clear() }
