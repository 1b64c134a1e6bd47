package dedup

import (
	"context"
	"math"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/vectors"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Bounds on the work for one message and for one pair.
const (
	maxSweepPairs = 8
	maxAlignments = 64
)

// Sweep is the offline pass, after SemDeDup (Abbas et al., 2023). It clusters a
// session's messages by the vectors that vectorOf gives, or nil, and looks at
// each close pair in a cluster. It folds the earlier message if the later holds
// all of it, and records the others as [Distinct]. It returns the number of new
// folds, which is zero when it is run again.
func (j *Journal) Sweep(ctx context.Context, session int, vectorOf func(transcript.ID) []float32) (folds int, _ error) {
	report, err := j.Report(ctx, session)
	if err != nil {
		return 0, err
	}
	// Leaving out only the cascade's repeats gives the same clusters each time.
	repeated := map[transcript.ID]bool{}
	for _, d := range report.Decisions {
		if d.Repeat() && d.Tier != SemDeDup && d.Earlier.Session == d.Later.Session {
			repeated[d.Earlier.ID] = true
		}
	}
	var ids []transcript.ID
	var points [][]float32
	for id := transcript.ID(1); int(id) <= report.Messages; id++ {
		if v := vectorOf(id); v != nil && !repeated[id] {
			ids, points = append(ids, id), append(points, v)
		}
	}
	for _, cluster := range vectors.Cluster(points, int(math.Sqrt(float64(len(points)))/4)) {
		var made []Decision
		err := j.store.View(ctx, func(tx store.Tx) (err error) {
			made, err = j.sweepCluster(ctx, tx, session, vectors.Pick(ids, cluster), vectors.Pick(points, cluster))
			return err
		})
		if err == nil && len(made) > 0 {
			err = j.store.Update(ctx, func(tx store.Tx) error {
				n, err := j.record(tx, made)
				folds += n
				return err
			})
		}
		if err != nil {
			return 0, err
		}
	}
	return folds, nil
}

func (j *Journal) sweepCluster(ctx context.Context, tx store.Tx, session int, ids []transcript.ID, points [][]float32) (made []Decision, _ error) {
	for a := range ids {
		var earlier *reading
		var found Decision
		for b, pairs := a+1, 0; b < len(ids) && pairs < maxSweepPairs && !found.Repeat(); b++ {
			cosine := min(1, float64(embed.Cosine(points[a], points[b])))
			if cosine < j.cascade.options.SweepCosine {
				continue
			}
			d := Decision{Earlier: Ref{session, ids[a]}, Later: Ref{session, ids[b]}, Verdict: Verdict{Folded, SemDeDup, cosine, ""}}
			later, err := j.read(tx, d.Later)
			if pairs++; err == nil && earlier == nil {
				earlier, err = j.read(tx, d.Earlier)
			}
			if err != nil {
				return nil, err
			}
			if earlier.kind != later.kind || earlier.kind == "" {
				continue
			}
			if !holds(later.tokens(L0), earlier.tokens(L0)) {
				if d.Difference = differ(earlier.tokens(L2), later.tokens(L2)); d.Difference != "" {
					d.Outcome = Distinct
				}
			}
			if d.Repeat() || found.Outcome == "" {
				found = d
			}
		}
		if found.Outcome != "" {
			made = append(made, found)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return made, nil
}

// holds reports whether part is a run of whole lines or sentences of whole.
func holds(whole, part []token) bool {
	begins := func(i int) bool { return i == 0 || whole[i].indent >= 0 || endsPhrase(whole, i-1, ".!?") }
	ends := func(i int) bool { return i == len(whole) || begins(i) || endsPhrase(whole, i, ".!") }
	for i, tries := 0, 0; len(part) > 0 && i+len(part) <= len(whole) && tries < maxAlignments; i++ {
		if whole[i].text != part[0].text || !begins(i) || !ends(i+len(part)) {
			continue
		}
		if tries++; differ(part, whole[i:i+len(part)]) == "" {
			return true
		}
	}
	return false
}

func (j *Journal) read(tx store.Tx, ref Ref) (*reading, error) {
	info, err := j.archive.SessionByNum(tx, ref.Session)
	if err != nil {
		return nil, err
	}
	m, err := j.archive.Message(tx, info, ref.ID)
	return read(m), err
}
