package dedup_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/transcript"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func compare(c *dedup.Cascade, a, b string) dedup.Verdict {
	return must(c.Compare(context.Background(), dedup.NewText(transcript.User(a)), dedup.NewText(transcript.User(b))))
}

type pair struct{ kind, a, b string }

func (p pair) repeat() bool { return p.kind == "layout" || p.kind == "reworded" }

func pairs() (all []pair) {
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t")
	for line := range strings.Lines(string(must(os.ReadFile("testdata/pairs.txt")))) {
		if f := strings.Split(unescape.Replace(strings.TrimSuffix(line, "\n")), " | "); len(f) == 3 {
			all = append(all, pair{f[0], f[1], f[2]})
		}
	}
	return all
}

// Even with no threshold in the way, and however much text surrounds it.
func TestOneDifferenceKeepsMessagesApart(t *testing.T) {
	c := must(dedup.New(nil, dedup.Options{Jaccard: 1e-9, Cosine: 1e-9}))
	padding := strings.Repeat("The rest of this report is the same as before.\n", 200)
	for _, p := range pairs() {
		for _, around := range []string{"", padding} {
			a, b := around+p.a+"\n"+around, around+p.b+"\n"+around
			if v, back := compare(c, a, b), compare(c, b, a); !p.repeat() && (v.Repeat() || back.Repeat()) {
				t.Errorf("%q and %q: %+v", p.a, p.b, v)
			}
		}
	}
}

func TestRepeatsAreFolded(t *testing.T) {
	c := must(dedup.New(nil, dedup.Options{}))
	folded, total := 0, 0
	for _, p := range pairs() {
		if !p.repeat() {
			continue
		}
		total++
		if v := compare(c, p.a, p.b); v.Outcome == dedup.Folded && (v.Tier == dedup.L0) == (p.kind == "layout") {
			folded++
		} else {
			t.Logf("missed %q and %q: %+v", p.a, p.b, v)
		}
	}
	if t.Logf("folded %d of %d", folded, total); folded*100 < total*95 {
		t.Error("want 95%")
	}
}

const (
	sentence = "The refund test fails because the amount is rounded twice in 2 places."
	recased  = "the refund test fails  because the amount is rounded twice in 2 places"
	reworded = "The refund test fails since the amount is rounded twice in 2 places."
	rebuilt  = "The refund test is failing because the amount gets rounded twice in 2 places."
	revised  = "The refund test fails because the amount is rounded twice in 3 places."
)

func TestModesAndThresholds(t *testing.T) {
	for _, c := range []struct {
		options dedup.Options
		other   string
		want    string
	}{
		{dedup.Options{}, recased, "folded L0"},
		{dedup.Options{}, reworded, "folded L1"},
		{dedup.Options{}, rebuilt, "folded L2"},
		{dedup.Options{}, revised, "distinct L1 number"},
		{dedup.Options{}, "Something else altogether.", ""},
		{dedup.Options{L0: dedup.MarkOnly}, sentence, "marked L0"},
		{dedup.Options{L1: dedup.MarkOnly}, reworded, "marked L1"},
		{dedup.Options{L2: dedup.MarkOnly}, rebuilt, "marked L2"},
		{dedup.Options{L0: dedup.Off}, sentence, "folded L1"},
		{dedup.Options{L1: dedup.Off}, reworded, "folded L2"},
		{dedup.Options{L0: dedup.Off, L1: dedup.Off, L2: dedup.Off}, sentence, ""},
		{dedup.Options{Jaccard: 0.99}, reworded, "folded L2"},
		{dedup.Options{Jaccard: 0.99, Cosine: 0.99}, reworded, ""},
	} {
		v := compare(must(dedup.New(nil, c.options)), sentence, c.other)
		if got := strings.TrimSpace(fmt.Sprint(v.Outcome, " ", v.Tier, " ", v.Difference)); got != c.want {
			t.Errorf("%+v, %q: got %q, want %q", c.options, c.other, got, c.want)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []dedup.Options{{L1: "maybe"}, {Jaccard: 1.5}, {Cosine: -1}, {FalsePositives: 5}} {
		if _, err := dedup.New(nil, o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func TestWhoSpokeAndHowItEndedCount(t *testing.T) {
	c := must(dedup.New(nil, dedup.Options{}))
	ok := func(text string) transcript.Message { return transcript.Result("1", text, transcript.OutcomeOK) }
	image := func(data string) transcript.Message {
		return transcript.Message{Role: transcript.RoleUser, Parts: []transcript.Part{{Kind: transcript.KindImage, Data: data}}}
	}
	for name, p := range map[string]struct {
		a, b transcript.Message
		want bool
	}{
		"roles":            {transcript.User(sentence), transcript.Assistant(sentence), false},
		"outcomes":         {ok("done"), transcript.Result("2", "done", transcript.OutcomeFailed), false},
		"images":           {image("AAAA"), image("BBBB"), false},
		"blanks":           {ok(" "), ok(""), false},
		"words of a file":  {ok(sentence), ok(reworded), false},
		"case of a file":   {ok(sentence), ok(recased), false},
		"terminal colours": {ok("\x1b[32mPASS\x1b[0m TestRefund\r\n"), ok("PASS TestRefund"), true},
	} {
		if v := must(c.Compare(t.Context(), dedup.NewText(p.a), dedup.NewText(p.b))); v.Repeat() != p.want {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

type embedderFunc func(context.Context, []string) error

func (embedderFunc) Space() string { return "test" }

func (f embedderFunc) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if err := f(ctx, texts); err != nil {
		return nil, err
	}
	return embed.Trigram{}.Embed(ctx, texts)
}

func TestEmbedderGetsNoSecretAndMayFail(t *testing.T) {
	secret, down := "ghp_"+strings.Repeat("aB3d", 9), errors.New("down")
	c := must(dedup.New(embedderFunc(func(_ context.Context, texts []string) error {
		if strings.Contains(strings.Join(texts, ""), secret) {
			t.Error("the embedder got the secret")
		}
		return down
	}), dedup.Options{}))
	if _, err := c.Compare(t.Context(), dedup.NewText(transcript.User(sentence+" "+secret)), dedup.NewText(transcript.User(rebuilt+" "+secret))); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}

func TestCanaryStartsTiersInTurnAndStopsASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var delay time.Duration
		slow := embedderFunc(func(context.Context, []string) error { time.Sleep(delay); return nil })
		c := must(dedup.New(slow, dedup.Options{Canary: 100 * time.Millisecond}))
		folds := func(other string, times int) (n int) {
			for range times {
				if compare(c, sentence, other).Repeat() {
					n++
				}
			}
			return n
		}
		if folds(recased, 1) != 1 || folds(reworded, 18) != 0 || folds(reworded, 1) != 1 {
			t.Fatal("L1 should start when L0 has 20 samples")
		}
		if folds(rebuilt, 18) != 0 || c.Optional(func() {}) || folds(rebuilt, 40) != 40 || !c.Optional(func() {}) {
			t.Fatal("L2 should follow L1, and extra work L2")
		}
		delay = time.Second
		if n := folds(rebuilt, 10); n != 3 {
			t.Fatalf("L2 ran late %d times; the third takes it past 5%% of 43", n)
		}
		delay = 0
		if folds(rebuilt, 2000) != 0 || folds(reworded, 1) != 1 {
			t.Fatal("L2 should stay off, and L1 on")
		}
	})
}

// The oracle is independent of the package: what is left of a text without its
// white space must have the same digits.
func checkRepeat(t interface{ Fatalf(string, ...any) }, c *dedup.Cascade, a, b string) {
	digits := func(s string) string {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, s)
	}
	v, back := compare(c, a, b), compare(c, b, a)
	if v.Repeat() != back.Repeat() || v.Repeat() && !strings.Contains(a+b, "\x1b") && digits(a) != digits(b) {
		t.Fatalf("%q and %q: %+v, and back %+v", a, b, v, back)
	}
}

func TestVerdictsAreSymmetricAndKeepDigits(t *testing.T) {
	c := must(dedup.New(nil, dedup.Options{Jaccard: 1e-9, Cosine: 1e-9}))
	piece := rapid.SampledFrom([]string{" ", " ", "\n", "\t", "the", "Please", "not", "don't", "is", "failing", "can", "you", "1", "2", ".", ",", "?", "*", "`", "'", `"`, "退"})
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "text"), "") }
		before, after := text(), text()
		checkRepeat(t, c, before+text()+after, before+text()+after)
	})
}

func FuzzCompare(f *testing.F) {
	for _, p := range pairs() {
		f.Add(p.a, p.b)
	}
	c := must(dedup.New(nil, dedup.Options{Jaccard: 1e-9, Cosine: 1e-9}))
	f.Fuzz(func(t *testing.T, a, b string) { checkRepeat(t, c, a, b) })
}

func ExampleCascade_Compare() {
	cascade, _ := dedup.New(nil, dedup.Options{})
	first := dedup.NewText(transcript.User("Set the timeout of the payment client to 30 seconds."))
	for _, text := range []string{
		"set the timeout of the payment client\nto 30 seconds",
		"Please set the timeout of the payment client to 30 seconds.",
		"Set the timeout of the payment client to 60 seconds.",
	} {
		v, _ := cascade.Compare(context.Background(), first, dedup.NewText(transcript.User(text)))
		fmt.Printf("%s %.2f %s %q\n", v.Tier, v.Score, v.Outcome, v.Difference)
	}
	// Output:
	// L0 1.00 folded ""
	// L1 0.77 folded ""
	// L1 0.69 distinct "number"
}
