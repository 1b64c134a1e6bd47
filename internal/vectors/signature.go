package vectors

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

const signatureBits = 512

// A signature is the signs of a vector after a fixed rotation. The share of bits
// in which two signatures differ estimates the angle between their vectors.
// Without the rotation, most signs of a sparse vector would say nothing.
type signature [signatureBits / 64]uint64

// sign rotates v by two rounds of random sign flips and a Hadamard transform.
// Signatures are stored, so the seed must never change.
func sign(v []float32) signature {
	var few [signatureBits]float32
	rotated := few[:]
	if len(v) > len(few) {
		rotated = make([]float32, 1<<bits.Len(uint(len(v)-1)))
	}
	copy(rotated, v)
	var random rand.PCG
	random.Seed(1, 1)
	for range 2 {
		for i := 0; i < len(rotated); i += 64 {
			flips := random.Uint64()
			for j, x := range rotated[i : i+64] {
				rotated[i+j] = math.Float32frombits(math.Float32bits(x) ^ uint32(flips>>j)<<31)
			}
		}
		hadamard(rotated)
	}
	var s signature
	for i, x := range rotated[:signatureBits] {
		s[i/64] |= uint64(math.Float32bits(x)>>31) << (i % 64)
	}
	return s
}

// hadamard transforms v, whose length is a power of two, in place.
func hadamard(v []float32) {
	for step := 1; step < len(v); step *= 2 {
		for i := 0; i < len(v); i += 2 * step {
			low, high := v[i:i+step], v[i+step:i+2*step]
			for j, x := range low {
				low[j], high[j] = x+high[j], x-high[j]
			}
		}
	}
}
