package dedup

import (
	"context"
	"slices"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/redact"
)

// An Outcome is what became of two messages that look alike.
type Outcome string

// The outcomes.
const (
	Folded   Outcome = "folded"   // they say the same, and results show the later
	Marked   Outcome = "marked"   // they say the same, but the tier only marks
	Distinct Outcome = "distinct" // they differ in something that may matter
)

// A Verdict is the result of a comparison. It is zero for unlike messages.
type Verdict struct {
	Outcome    Outcome    `json:"outcome"`
	Tier       Tier       `json:"tier"`
	Score      float64    `json:"score"`
	Difference Difference `json:"difference,omitempty"` // why they are Distinct
}

// Repeat reports whether the messages say the same.
func (v Verdict) Repeat() bool { return v.Outcome == Folded || v.Outcome == Marked }

// A Cascade compares messages. It is safe for concurrent use.
type Cascade struct {
	embedder embed.Embedder
	options  Options
	canary   *canary
}

// New returns a cascade whose L2 uses the embedder, or [embed.Trigram] for nil.
func New(embedder embed.Embedder, options Options) (*Cascade, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if embedder == nil {
		embedder = embed.Trigram{}
	}
	tiers := slices.DeleteFunc([]Tier{L0, L1, L2}, func(t Tier) bool { return options.mode(t) == Off })
	return &Cascade{embedder, options, newCanary(options.Canary, append(tiers, lastStep))}, nil
}

// Compare tells whether two messages say the same. The first tier that confirms
// it decides, even if it only marks. Only the embedder can make Compare fail.
//
// Messages of different roles, or with images, never repeat each other. In calls
// and their results only white space and terminal colours are overlooked.
func (c *Cascade) Compare(ctx context.Context, a, b *Text) (Verdict, error) {
	var closest Verdict
	if a.kind != b.kind || a.kind == "" {
		return closest, nil
	}
	for _, tier := range [...]Tier{L0, L1, L2} {
		var v Verdict
		var err error
		if c.options.mode(tier) != Off {
			c.canary.run(tier, func() { v, err = c.try(ctx, tier, a, b) })
		}
		if err != nil || v.Repeat() {
			return v, err
		}
		if closest.Outcome == "" {
			closest = v
		}
	}
	return closest, nil
}

func (c *Cascade) try(ctx context.Context, tier Tier, a, b *Text) (Verdict, error) {
	v := Verdict{Outcome: Folded, Tier: tier, Score: 1}
	if c.options.mode(tier) == MarkOnly {
		v.Outcome = Marked
	}
	if a.text == b.text {
		return v, nil
	}
	if tier == L1 {
		if v.Score = jaccard(a.shingles(), b.shingles()); v.Score < c.options.Jaccard {
			return Verdict{}, nil
		}
	}
	// The lexical test comes before the cosine, as it is the cheaper.
	if v.Difference = differ(a.tokens(tier), b.tokens(tier)); v.Difference != "" {
		if tier != L1 {
			return Verdict{}, nil
		}
		v.Outcome = Distinct
	}
	if tier == L2 {
		var err error
		if v.Score, err = c.cosine(ctx, a.text, b.text); err != nil || v.Score < c.options.Cosine {
			return Verdict{}, err
		}
	}
	return v, nil
}

func (c *Cascade) cosine(ctx context.Context, a, b string) (float64, error) {
	chunks := slices.Collect(embed.Chunks(redact.String(a)))
	split := len(chunks)
	vectors, err := embed.Checked(ctx, c.embedder, slices.AppendSeq(chunks, embed.Chunks(redact.String(b))))
	if err != nil {
		return 0, err
	}
	return min(1, float64(embed.Cosine(embed.Mean(vectors[:split]), embed.Mean(vectors[split:])))), nil
}

// Optional runs work that builds on the tiers, such as the Engine's topic
// tree, as the canary's last step. It reports whether the work was allowed to run,
// which without a canary it always is.
func (c *Cascade) Optional(work func()) bool { return c.canary.run(lastStep, work) }
