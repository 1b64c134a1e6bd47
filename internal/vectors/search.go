package vectors

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

// shortlistSize is about how many vectors, the nearest by signature, a search scores.
const shortlistSize = 700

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

// Search returns about the k best ids of all the indexes, best first. It counts
// differing signature bits, which every processor does quickly, and scores only
// the nearest. Indexes of another width have no matches.
func (q *Query) Search(indexes []*Index, k int) []Match {
	list := shortlists.Get().(*shortlist)
	defer shortlists.Put(list)
	*list = shortlist{size: max(shortlistSize, 4*k), radius: signatureBits, entries: list.entries[:0]}

	target := sign(q.vector)
	for i, x := range indexes {
		for row := 0; row < x.Len() && x.width == len(q.vector); row++ {
			skipped, distance := firstWithin(x.signatures[row:], &target, list.radius)
			if row += skipped; row < x.Len() {
				list.add(entry{int32(i), int32(row), int32(distance)})
			}
		}
	}
	best := top{k: k}
	for _, e := range list.entries {
		if x := indexes[e.index]; int(e.distance) <= list.radius+1 {
			best.offer(Match{int(e.index), x.ids[e.row], q.cosine(x, int(e.row))})
		}
	}
	return best.matches
}

// firstWithin is the inner loop of a search. It returns the place and distance of
// the first signature within the radius, or the number of signatures.
func firstWithin(signatures []signature, target *signature, radius int) (int, int) {
	t0, t1, t2, t3, t4, t5, t6, t7 := target[0], target[1], target[2], target[3], target[4], target[5], target[6], target[7]
	for i := range signatures {
		s := &signatures[i]
		distance := bits.OnesCount64(s[0]^t0) + bits.OnesCount64(s[1]^t1) + bits.OnesCount64(s[2]^t2) + bits.OnesCount64(s[3]^t3) +
			bits.OnesCount64(s[4]^t4) + bits.OnesCount64(s[5]^t5) + bits.OnesCount64(s[6]^t6) + bits.OnesCount64(s[7]^t7)
		if distance <= radius {
			return i, distance
		}
	}
	return len(signatures), 0
}

// A shortlist collects the rows that are nearest by signature. Its radius
// shrinks as it fills, so that most rows are passed over at once. In the end it
// consists of the entries that are at most one beyond the radius.
type shortlist struct {
	size, radius int
	within       int // entries within the radius, always fewer than size
	histogram    [signatureBits + 1]int32
	entries      []entry
}

type entry struct{ index, row, distance int32 }

var shortlists = sync.Pool{New: func() any { return new(shortlist) }}

func (l *shortlist) add(e entry) {
	l.entries = append(l.entries, e)
	l.histogram[e.distance]++
	for l.within++; l.within >= l.size; l.radius-- {
		l.within -= int(l.histogram[l.radius])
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
