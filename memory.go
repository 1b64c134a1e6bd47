package recap

// MemoryOptions configure memory. The zero value is the default.
type MemoryOptions struct{}

type memoryState struct{}

func (e *Engine) openMemory() (feature, error) { return feature{name: "memory"}, nil }
