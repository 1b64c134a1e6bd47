package linear

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// An Example is something to learn from.
type Example struct {
	Features []Feature
	Positive bool
}

const (
	epochs  = 30
	rate    = 2.0
	penalty = 0.25 // on the square of a weight, against the loss summed over the examples
)

// Fit returns a model of at most size weights. The same examples give the same model.
func Fit(examples []Example, size int) Model {
	terms := termsOf(examples)
	descend(examples, terms)
	keys := slices.SortedFunc(maps.Keys(terms), func(a, b uint32) int {
		return cmp.Or(cmp.Compare(terms[b].use(), terms[a].use()), cmp.Compare(a, b))
	})
	for _, key := range keys[min(size, len(keys)):] {
		delete(terms, key)
	}
	bias := descend(examples, terms) // so that those left make up for the others

	var m []byte
	put := func(key uint32, weight float64) {
		if steps := int8(max(math.MinInt8, min(math.MaxInt8, math.Round(weight/step)))); steps != 0 {
			m = append(m, byte(key>>16), byte(key>>8), byte(key), byte(steps))
		}
	}
	put(0, bias)
	for _, key := range slices.Sorted(maps.Keys(terms)) {
		put(key, terms[key].weight)
	}
	return Model(m)
}

// A term is a feature while it is fitted.
type term struct {
	positives, negatives float64
	freedom              float64 // how much more than another it may grow
	weight               float64
}

func (t *term) count() float64 { return t.positives + t.negatives }
func (t *term) use() float64   { return t.weight * t.weight * t.count() }

// termsOf returns the features that recur. One that is lopsided by itself is given
// more freedom, which suits short texts.
func termsOf(examples []Example) map[uint32]*term {
	terms, all := map[uint32]*term{}, term{positives: 1, negatives: 1}
	for _, e := range examples {
		for _, f := range e.Features {
			t := terms[f.key()]
			if t == nil {
				t = new(term)
				terms[f.key()] = t
			}
			if e.Positive {
				t.positives, all.positives = t.positives+1, all.positives+1
			} else {
				t.negatives, all.negatives = t.negatives+1, all.negatives+1
			}
		}
	}
	maps.DeleteFunc(terms, func(_ uint32, t *term) bool { return t.count() < 2 })
	prior := 4 * all.positives / all.count()
	for _, t := range terms {
		lean := math.Log((t.positives + prior) / all.positives / ((t.negatives + 4 - prior) / all.negatives))
		t.freedom = math.Pow(0.3+math.Abs(lean), 2)
	}
	return terms
}

// descend fits the weights by stochastic gradient descent, and returns the bias.
func descend(examples []Example, terms map[uint32]*term) (bias float64) {
	present := make([][]*term, len(examples))
	for i, e := range examples {
		for _, f := range e.Features {
			if t := terms[f.key()]; t != nil {
				present[i] = append(present[i], t)
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for epoch := range epochs {
		pace := rate * math.Pow(0.85, float64(epoch))
		for _, i := range random.Perm(len(examples)) {
			sum, scale := 0.0, norm(examples[i].Features)
			for _, t := range present[i] {
				sum += t.weight
			}
			miss := -1 / (1 + math.Exp(-bias-sum/scale))
			if examples[i].Positive {
				miss++
			}
			bias += pace * miss / 100
			for _, t := range present[i] {
				t.weight = (t.weight + pace*t.freedom*miss/scale) / (1 + pace*penalty/t.count())
			}
		}
	}
	return bias
}
