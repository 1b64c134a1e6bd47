// Package faults has no code but its tests, which work an Engine on SQLite while
// its process is killed, its disk fails or loses power, and other processes write.
// Nothing that was acknowledged may be lost, and the store must pass its check.
//
// The tests try a sample of the moments at which a fault can strike. With
// RECAP_SOAK=1 they try all of them, and kill a writer 500 times.
package faults
