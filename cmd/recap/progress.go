package main

import (
	"fmt"
	"time"
)

// progress returns a function that reports how much of the work is done, once a
// second on standard error. Quick work reports nothing.
func (c *call) progress(unit string, total int) func(done int) {
	last := time.Now()
	return func(done int) {
		if time.Since(last) >= time.Second {
			fmt.Fprintf(c.stderr, "recap %s: %d of %d %s\n", c.name, done, total, unit)
			last = time.Now()
		}
	}
}
