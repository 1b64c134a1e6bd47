package linear_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/recap/recap/internal/linear"
)

func features(text string) (found []linear.Feature) {
	for word := range strings.FieldsSeq(text) {
		found = append(found, linear.Word(word))
	}
	return found
}

func TestAModelKeepsWhatTellsAndFallsBackOnTheCommonClass(t *testing.T) {
	var examples []linear.Example
	for i := range 900 {
		cue := [...]string{"always", "now", ""}[i%3]
		examples = append(examples, linear.Example{Features: features(fmt.Sprint(cue, " use tool", i%50)), Positive: cue == "always"})
	}
	model := linear.Fit(examples, 3)
	if len(model) > 4*(3+1) || model != linear.Fit(examples, 3) {
		t.Errorf("the model %q is too large or differs from run to run", model)
	}
	for text, want := range map[string]bool{"always use zig": true, "now use zig": false, "use tool7": false, "": false} {
		if score := model.Score(features(text)); score > 0 != want {
			t.Errorf("%q scores %.1f", text, score)
		}
	}
}

func TestFeaturesKeepTheirOrder(t *testing.T) {
	a, b := linear.Word("tabs"), linear.Word("spaces")
	if a.And(b) == b.And(a) || linear.Word("ab") == linear.Word("ba") {
		t.Error("two orders give one feature")
	}
}
