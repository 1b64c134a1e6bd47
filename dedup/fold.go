package dedup

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/recap/recap/store"
)

const (
	maxFoldReads = 200     // messages that one search may read in order to fold them
	memoSize     = 1 << 14 // verdicts that a Journal remembers
)

// A Folder folds the results of one search. It needs no backfill, and reads a
// message only if another result is much like it.
type Folder struct {
	journal *Journal
	health  health
	results map[Ref]*result
	reads   int
	made    []Decision
}

// A Passage is a search result: a message and the part of its text that matched.
type Passage struct {
	Ref
	Text string
}

type result struct {
	digits uint64
	lead   uint64 // zero until it is needed
	whole  *reading
	gist   uint64 // likewise
	swept  []Ref  // the messages that a sweep has folded this one into
}

// Folder returns a Folder for one search, which must end with [Folder.Close].
func (j *Journal) Folder() *Folder { return &Folder{journal: j} }

// Repeats reports whether a search should show only the later of two results.
func (f *Folder) Repeats(ctx context.Context, tx store.Tx, earlier, later Passage) (bool, error) {
	a, err := f.result(tx, earlier)
	if err != nil {
		return false, err
	}
	b, err := f.result(tx, later)
	if err != nil {
		return false, err
	}
	d := Decision{Earlier: earlier.Ref, Later: later.Ref}
	if slices.Contains(a.swept, later.Ref) {
		d.Verdict = Verdict{Outcome: Folded, Tier: SemDeDup}
	} else if a.digits == b.digits && (earlier.Text == later.Text || a.leadOf(earlier.Text) == b.leadOf(later.Text)) {
		if d.Verdict, err = f.judge(ctx, tx, d, a, b); err != nil {
			return false, err
		}
	}
	if f.health.apply(d.Verdict).Outcome != Folded || f.journal.cascade.canary.held(d.Tier) != "" {
		return false, nil
	}
	for _, ref := range [...]Ref{d.Earlier, d.Later} {
		if kept, err := keptBucket.Get(tx, ref.key()); err != nil || kept != nil {
			return false, err
		}
	}
	return true, nil
}

func (f *Folder) result(tx store.Tx, p Passage) (r *result, err error) {
	if r = f.results[p.Ref]; r != nil {
		return r, nil
	}
	if f.results == nil {
		f.results = make(map[Ref]*result, 16)
		if f.health, err = loadHealth(tx); err != nil {
			return nil, err
		}
	}
	r = &result{digits: digitsOf(p.Text)}
	f.results[p.Ref] = r
	if f.health.tier(SemDeDup).Folds > 0 {
		err = decisions(tx, withinBucket, p.key(), func(d Decision) {
			if d.Tier == SemDeDup && d.Repeat() {
				r.swept = append(r.swept, d.Later)
			}
		})
	}
	return r, err
}

// judge compares two whole messages, and notes the decision if it is new.
func (f *Folder) judge(ctx context.Context, tx store.Tx, d Decision, a, b *result) (_ Verdict, err error) {
	j, pair := f.journal, [2]Ref{d.Earlier, d.Later}
	if v, ok := j.memo.get(pair); ok {
		return v, nil
	}
	for i, r := range [...]*result{a, b} {
		if r.whole != nil {
			continue
		}
		if f.reads++; f.reads > maxFoldReads {
			return Verdict{}, nil
		}
		if r.whole, err = j.read(tx, pair[i]); err != nil {
			return Verdict{}, err
		}
	}
	if s, t := a.whole.text, b.whole.text; s == t || digitsOf(s) == digitsOf(t) && a.gistOf() == b.gistOf() {
		if d.Verdict, err = j.cascade.compare(ctx, a.whole, b.whole); err != nil {
			return Verdict{}, err
		}
	}
	if j.cascade.canary == nil { // which may have held a tier back
		j.memo.put(pair, d.Verdict)
	}
	var old Verdict
	if place, key := d.place(); d.Outcome != "" {
		if err = place.GetJSON(tx, key, &old); supersedes(f.health.apply(d.Verdict), old) {
			f.made = append(f.made, d)
		}
	}
	return d.Verdict, err
}

// Close records the new decisions. Call it after the search's transaction.
func (f *Folder) Close(ctx context.Context) error {
	if len(f.made) == 0 {
		return nil
	}
	return f.journal.store.Update(ctx, func(tx store.Tx) error {
		_, err := f.journal.record(tx, f.made)
		return err
	})
}

// digitsOf hashes a text's digits, which no tier lets change.
func digitsOf(text string) (h uint64) {
	if strings.Contains(text, "\x1b[") {
		text = clean(text)
	}
	for i := range len(text) {
		if digit := text[i] - '0'; digit < 10 {
			h = h*31 + uint64(digit) + 1
		}
	}
	return h
}

// leadOf hashes the first words of a text that any tier would count.
func (r *result) leadOf(text string) uint64 {
	const words, bytes = 3, 96
	if r.lead == 0 {
		var few [32]token
		tokens := simplify(readProse(tokenize(few[:0], clean(text[:min(len(text), bytes)]))), false)
		tokens = slices.DeleteFunc(ungrammar(tokens), func(t token) bool { return !t.word })
		r.lead = 1
		for _, t := range tokens[:min(len(tokens), words)] {
			r.lead = hashText(r.lead, stem(strings.ToLower(t.text)))
		}
	}
	return r.lead
}

func (r *result) gistOf() uint64 {
	if r.gist == 0 {
		r.gist = r.whole.hash(L2)
	}
	return r.gist
}

// A memo holds recent verdicts, which stay true because messages never change.
type memo struct {
	mu       sync.Mutex
	verdicts map[[2]Ref]Verdict
}

func (m *memo) get(pair [2]Ref) (Verdict, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	v, ok := m.verdicts[pair]
	return v, ok
}

func (m *memo) put(pair [2]Ref, v Verdict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.verdicts == nil || len(m.verdicts) == memoSize {
		m.verdicts = map[[2]Ref]Verdict{}
	}
	m.verdicts[pair] = v
}

func (m *memo) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verdicts = nil
}
