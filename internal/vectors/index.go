// Package vectors finds, groups and diversifies unit vectors of one space.
package vectors

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
)

// An Index holds vectors under ascending ids, one or several for each. It keeps
// a byte for each component and a [signature] for each vector. The zero value
// is empty.
type Index struct {
	width      int
	ids        []int
	scales     []float32
	signatures []signature
	values     []int8
	groups     []uint8

	sums   [Groups][]float32
	counts [Groups]int
}

// Groups is the number of groups that a vector can be in. See [Query.Split].
const Groups = 4

// ErrMismatch means that a vector does not belong in an index.
var ErrMismatch = errors.New("vectors: width or order differs from the index's")

// Len returns the number of vectors.
func (x *Index) Len() int { return len(x.ids) }

// Add adds v under an id that is no less than those before it. A vector that is
// empty or all zeros is like nothing, and is left out.
func (x *Index) Add(id int, group uint8, v []float32) error {
	if len(v) == 0 {
		return nil
	}
	scale := max(vek32.Max(v), -vek32.Min(v)) / math.MaxInt8
	if scale == 0 {
		return nil
	}
	values, err := x.grow(id, group, len(v), scale, sign(v))
	for i := range values {
		// The offset makes truncation round to the nearest.
		values[i] = int8(int(v[i]/scale+128.5) - 128)
		x.sums[group][i] += float32(values[i]) * scale
	}
	return err
}

// grow adds a row and returns the place for its components.
func (x *Index) grow(id int, group uint8, width int, scale float32, s signature) ([]int8, error) {
	if n := x.Len(); group >= Groups || n > 0 && (width != x.width || id < x.ids[n-1]) {
		return nil, ErrMismatch
	}
	if x.counts[group]++; x.counts[group] == 1 {
		x.sums[group] = make([]float32, width)
	}
	x.width, x.groups = width, append(x.groups, group)
	x.ids = append(x.ids, id)
	x.scales = append(x.scales, scale)
	x.signatures = append(x.signatures, s)
	x.values = append(x.values, make([]int8, width)...)
	return x.row(x.Len() - 1), nil
}

func (x *Index) row(i int) []int8 { return x.values[i*x.width:][:x.width] }

// rows returns the range of rows that id has.
func (x *Index) rows(id int) (from, to int) {
	from, _ = slices.BinarySearch(x.ids, id)
	to = from
	for to < x.Len() && x.ids[to] == id {
		to++
	}
	return from, to
}

// Group returns the group of the first vector under id, if there is one.
func (x *Index) Group(id int) (uint8, bool) {
	if from, to := x.rows(id); from < to {
		return x.groups[from], true
	}
	return 0, false
}

// Vectors returns the vectors under id, in the order in which they were added.
func (x *Index) Vectors(id int) [][]float32 {
	var vectors [][]float32
	for i, end := x.rows(id); i < end; i++ {
		v := make([]float32, x.width)
		for j, value := range x.row(i) {
			v[j] = float32(value) * x.scales[i]
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// rowHeader is the size of an encoded row before its components: id, width,
// scale, signature and group.
const rowHeader = 4 + 2 + 4 + signatureBits/8 + 1

// Encode returns the index in a form that [Index.Load] reads.
func (x *Index) Encode() []byte {
	data := make([]byte, 0, x.Len()*(rowHeader+x.width))
	for i, id := range x.ids {
		data = binary.LittleEndian.AppendUint32(data, uint32(id))
		data = binary.LittleEndian.AppendUint16(data, uint16(x.width))
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x.scales[i]))
		for _, word := range x.signatures[i] {
			data = binary.LittleEndian.AppendUint64(data, word)
		}
		data = append(data, x.groups[i])
		for _, value := range x.row(i) {
			data = append(data, byte(value))
		}
	}
	return data
}

// Load adds the vectors of an encoded index.
func (x *Index) Load(data []byte) error {
	for len(data) > 0 {
		if len(data) < rowHeader {
			return ErrMismatch
		}
		id, width := int(binary.LittleEndian.Uint32(data)), int(binary.LittleEndian.Uint16(data[4:]))
		if len(data) < rowHeader+width {
			return ErrMismatch
		}
		var s signature
		for i := range s {
			s[i] = binary.LittleEndian.Uint64(data[10+8*i:])
		}
		scale, group := math.Float32frombits(binary.LittleEndian.Uint32(data[6:])), data[rowHeader-1]
		values, err := x.grow(id, group, width, scale, s)
		if err != nil {
			return err
		}
		for i := range values {
			values[i] = int8(data[rowHeader+i])
			x.sums[group][i] += float32(values[i]) * scale
		}
		data = data[rowHeader+width:]
	}
	return nil
}
