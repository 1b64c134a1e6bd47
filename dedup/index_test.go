package dedup_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/transcript"
)

// The index and the sieves are shortcuts, which must not change an answer.
func TestShortcutsFindEveryRepeat(t *testing.T) {
	c, s := must(dedup.New(nil, dedup.Options{})), newShelf()
	for _, p := range pairs() {
		s.add(transcript.User(p.a))
	}
	for _, p := range pairs() {
		if !compare(c, p.a, p.b).Repeat() {
			continue
		}
		a, b := dedup.NewExcerpt(p.a), dedup.NewExcerpt(p.b)
		_, v := s.add(transcript.User(p.b))
		if whole := dedup.NewText(transcript.User(p.a)).MayRepeat(dedup.NewText(transcript.User(p.b))); !whole || !a.MayRepeat(&b) || !v.Repeat() {
			t.Errorf("%q and %q: texts %v, excerpts %v, index %+v", p.a, p.b, whole, a.MayRepeat(&b), v)
		}
	}
}

func TestFalsePositiveRateRollsAndNeedsEnoughFolds(t *testing.T) {
	c, fold := must(dedup.New(nil, dedup.Options{})), dedup.Verdict{Outcome: dedup.Folded, Tier: dedup.L1}
	var m dedup.Monitor
	// wrongAfter counts folds and then reports, and tells whether those demoted the tier.
	wrongAfter := func(folds, reports int) (demoted bool) {
		for range folds {
			m.Folded(dedup.L1)
		}
		for range reports {
			demoted = m.Wrong(c, dedup.L1) || demoted
		}
		encoded := must(json.Marshal(m))
		m = dedup.Monitor{}
		must(0, json.Unmarshal(encoded, &m))
		return demoted
	}
	if wrongAfter(19, 5) || wrongAfter(200, 10) || wrongAfter(200, 10) || m.Apply(fold) != fold {
		t.Fatal("demoted on too few folds, or by reports that had left the window")
	}
	if !wrongAfter(0, 1) || m.Apply(fold).Outcome != dedup.Marked {
		t.Fatal("11 reports in 200 folds are past 5%")
	}
}

func ExampleIndex() {
	cascade, _ := dedup.New(nil, dedup.Options{})
	index := cascade.NewIndex()
	texts := []string{"Don't push to main.", "Run the tests.", "Do not push to main!"}
	load := func(id transcript.ID) (transcript.Message, error) { return transcript.User(texts[id-1]), nil }
	for i, text := range texts {
		m := transcript.User(text)
		m.ID = transcript.ID(i + 1)
		if pair, _, _ := index.Add(context.Background(), m, load); pair.Repeat() {
			fmt.Println(pair.Later, "repeats", pair.Earlier)
		}
	}
	// Output: #3 repeats #1
}
