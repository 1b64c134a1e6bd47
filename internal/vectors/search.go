package vectors

import (
	"cmp"
	"slices"
	"sync"
)

// shortlist is how many vectors, the nearest by signature, a search scores.
const shortlist = 800

// A Match is an id and the greatest cosine that one of its vectors has with a query.
type Match struct {
	Index  int // among those searched
	ID     int
	Cosine float32
}

// A Query is a vector that is ready to be scored against an index's.
type Query struct {
	vector []float32
	places []int32 // of the components that are not zero, if those are few
}

// NewQuery prepares the unit vector v.
func NewQuery(v []float32) *Query {
	q := &Query{vector: v}
	for i, x := range v {
		if x != 0 {
			q.places = append(q.places, int32(i))
		}
	}
	if len(q.places) > len(v)/2 {
		q.places = nil
	}
	return q
}

func (q *Query) cosine(x *Index, row int) float32 {
	v, values := q.vector, x.row(row)
	var a, b, c, d float32
	if q.places != nil {
		for _, i := range q.places {
			a += v[i] * float32(values[i])
		}
		return a * x.scales[row]
	}
	for ; len(v) >= 4 && len(values) >= 4; v, values = v[4:], values[4:] {
		a += v[0] * float32(values[0])
		b += v[1] * float32(values[1])
		c += v[2] * float32(values[2])
		d += v[3] * float32(values[3])
	}
	for i := range v {
		a += v[i] * float32(values[i])
	}
	return (a + b + c + d) * x.scales[row]
}

// Best returns the greatest cosine of a vector under id, or zero if none is positive.
func (q *Query) Best(x *Index, id int) float32 {
	var best float32
	for i, end := x.rows(id); i < end && x.width == len(q.vector); i++ {
		best = max(best, q.cosine(x, i))
	}
	return best
}

var distancePool = sync.Pool{New: func() any { return new([]uint16) }}

// Search returns about the k best ids of all the indexes, best first. It counts
// differing signature bits, which every processor does quickly, and scores only
// a shortlist. Indexes of another width have no matches.
func (q *Query) Search(indexes []*Index, k int) []Match {
	pooled := distancePool.Get().(*[]uint16)
	defer distancePool.Put(pooled)

	target, distances := sign(q.vector), (*pooled)[:0]
	var histogram [signatureBits + 1]int
	for _, x := range indexes {
		if x.width == len(q.vector) {
			distances = slices.Grow(distances, x.Len())[:len(distances)+x.Len()]
			measure(distances[len(distances)-x.Len():], &histogram, x.signatures, target)
		}
	}
	*pooled = distances

	// All vectors nearer than the radius are on the shortlist, and some at it.
	size := max(shortlist, 4*k)
	radius, room := 0, size
	for ; radius < signatureBits && histogram[radius] < room; radius++ {
		room -= histogram[radius]
	}
	best := top{k: k}
	for i, x := range indexes {
		if x.width != len(q.vector) {
			continue
		}
		for row, d := range distances[:x.Len()] {
			if int(d) > radius || int(d) == radius && room == 0 {
				continue
			}
			if int(d) == radius {
				room--
			}
			best.offer(Match{i, x.ids[row], q.cosine(x, row)})
		}
		distances = distances[x.Len():]
	}
	return best.matches
}

func measure(distances []uint16, histogram *[signatureBits + 1]int, signatures []signature, target signature) {
	for i := range distances {
		d := signatures[i].distance(&target)
		distances[i] = uint16(d)
		histogram[d]++
	}
}

// top keeps the k best matches in order, one for each id.
type top struct {
	k       int
	matches []Match
}

func (t *top) offer(m Match) {
	if n := len(t.matches); n >= t.k && (n == 0 || m.Cosine <= t.matches[n-1].Cosine) {
		return
	}
	if i := slices.IndexFunc(t.matches, func(o Match) bool { return o.Index == m.Index && o.ID == m.ID }); i >= 0 {
		if t.matches[i].Cosine >= m.Cosine {
			return
		}
		t.matches = slices.Delete(t.matches, i, i+1)
	}
	i, _ := slices.BinarySearchFunc(t.matches, m, func(o, m Match) int { return cmp.Or(cmp.Compare(m.Cosine, o.Cosine), -1) })
	t.matches = slices.Insert(t.matches, i, m)
	t.matches = t.matches[:min(len(t.matches), t.k)]
}
