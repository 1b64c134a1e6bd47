package config

func (c *Config) memorySettings() []setting {
	o := &c.options.Memory
	return []setting{
		{"memoryReview", negated(&o.NoReview)},
		{"memoryInterval", count(&o.Interval)},
		{"memoryHints", negated(&o.NoHints)},
		{"memoryCount", count(&o.Limits.PerNote)},
		{"memoryInView", count(&o.Limits.InView)},
		{"memoryLength", count(&o.Limits.Length)},
	}
}

// Reviews reports whether sessions are reviewed for memories unasked.
func (c *Config) Reviews() bool { return !c.options.Memory.NoReview }
