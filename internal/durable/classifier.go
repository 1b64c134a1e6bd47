package durable

import (
	_ "embed"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/linear"
)

// Rules know what an explicit statement looks like, but not what people tend to
// make one about, and no list has all the ways to make one in passing. So a
// classifier strikes out the least likely of their finds, and adds what it is sure of.
// The command in the folder fit writes its weights.
var (
	//go:embed weights/lasting
	lasting linear.Model
	//go:embed weights/preference
	preference linear.Model // among those that last
	//go:embed weights/decision
	decision linear.Model // among those that are no preference
)

// The log odds that a sentence needs, by what else speaks for it. They lie far above
// zero since the classifier was fitted on many more lasting sentences than prompts have.
const (
	ifRuled    = -0.5 // a rule found it
	ifStated   = 2    // it has the form of a rule, a preference or a decision
	ifUnmarked = 3
)

// plausible checks what a rule found. It does not question an outright "always".
func plausible(w wording, sentence string) bool {
	return w.Bare().Starts("always|never|"+forGood) || lasting.Score(Features(sentence)) > ifRuled
}

// guess puts a sentence that no rule knows to the classifier.
func guess(s intent.Statement) (Kind, bool) {
	plain := unquoted(s.Text)
	w, needed := intent.Normalize(plain), float64(ifUnmarked)
	switch {
	case s.Kind == intent.Retraction || w.Question():
		return 0, false
	case s.Kind != 0 && s.Kind != intent.Constraint:
		needed = ifStated
	}
	features := featuresOf(plain, s)
	switch {
	case lasting.Score(features) <= needed, s.Passing(), w.Has(doubts), points(w), ruledOut(w), !selfContained(w, s.Text):
		return 0, false
	case preference.Score(features) > 0:
		return Preference, true
	case decision.Score(features) > 0:
		return Decision, true
	default:
		return Fact, true
	}
}
