package recall

import "math"

// The weights of the ranking. TestKnownItemsRankAboveFTS5 measures a change.
const (
	// BM25's k1 and b. Repeating a word says less in a conversation than in a document.
	saturation       = 0.5
	speechLengthCost = 0.4
	toolLengthCost   = 0.65
	ownMeanShare     = 0.6 // how far a length is judged by its kind's mean and not by the whole's

	// Beside 1 for the model's words:
	callWeight   = 0.55
	outputWeight = 0.7

	// How much of a neighbour's word counts for a passage.
	neighbourShare = 0.4
	answerShare    = 0.75 // from the question right before it
	siblingShare   = 0.2  // from elsewhere in its own message
	toolShare      = 0.2  // from a call or its output
	echoShare      = 0.3  // of that, if the passage has the word itself

	stretchShare      = 0.35
	stretchSaturation = 2

	questionWeight = 0.9 // a question has a query's words more often than its answer
	inViewWeight   = 0.5

	periodBoost = 1.5
	periodTrace = 0.01
)

// A curve gives BM25's weight for a count in a passage of some length.
type curve struct{ scale, fixed, perTerm float32 }

func (c *curve) at(count float32, length uint16) float32 {
	return c.scale * count / (count + c.fixed + c.perTerm*float32(length))
}

// weigh fits the curves to the corpus.
func (r *ranking) weigh() {
	counts, lengths := [kinds]float32{1, 1, 1, 1}, [kinds]float32{1, 1, 1, 1}
	var count, length float32
	for k := range kinds {
		for i := range r.sources {
			counts[k] += float32(r.sources[i].counts[k])
			lengths[k] += float32(r.sources[i].lengths[k])
		}
		count, length = count+counts[k], length+lengths[k]
	}
	// The fewer a person's words are, the more they weigh: as much as the model's
	// in a chat, and up to 1.36 times that among the tool calls of a coding session.
	r.request = float32(math.Pow(float64(min(max(count/counts[asked]-1, 1), 30)), 0.09))
	for k, weight := range [kinds]float32{r.request, 1, callWeight, outputWeight} {
		cost := float32(toolLengthCost)
		if kind(k).speech() {
			cost = speechLengthCost
		}
		mean := ownMeanShare*lengths[k]/counts[k] + (1-ownMeanShare)*length/count
		r.curves[k] = curve{weight * (saturation + 1), saturation * (1 - cost), saturation * cost / mean}
	}
}

// share returns how much of a term's strength passes from one passage to another.
func (r *ranking) share(from, to *passageInfo, next bool) (share float32) {
	switch {
	case from.message == to.message:
		return siblingShare
	case !from.kind.speech():
		return toolShare
	case from.question && next:
		share = answerShare
	default:
		share = neighbourShare
	}
	if from.kind == asked {
		share /= r.request // which stays with the person's own words
	}
	return share
}

// demotion lowers a question below its answer, unless it is one of a few requests.
func (r *ranking) demotion(p *passageInfo) float32 {
	switch {
	case !p.question:
		return 1
	case p.kind == asked:
		return min(1, questionWeight*r.request)
	}
	return questionWeight
}
