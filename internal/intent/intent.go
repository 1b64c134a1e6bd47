// Package intent reads what a sentence is meant to do: lay down a rule, take one
// back, approve a proposal, call work off. It goes by wording alone, in English,
// Chinese, Japanese and Korean, and by the plainest cues in a few more languages.
// It does not know who wrote a text; callers must.
package intent

import (
	"strings"

	"github.com/recap/recap/internal/text"
)

// A Kind says what a [Statement] does.
type Kind uint8

// The kinds of statement.
const (
	// A Rule says in so many words that it lasts: "never push to main".
	Rule Kind = iota + 1
	// A Constraint limits the work in hand, and may not outlast it: "don't touch the API".
	Constraint
	// A Preference says what the writer likes: "I prefer table-driven tests".
	Preference
	// A Decision settles a choice: "let's go with SQLite".
	Decision
	// A Retraction takes back something said before: "forget the rule about tabs".
	Retraction
)

// A Stance says which way a statement points.
type Stance uint8

// The stances. A retraction that is For something lifts a ban on it, one that is
// Against it ends a duty, and a Neutral one does either.
const (
	Neutral Stance = iota
	For
	Against
)

// A Statement is a sentence that bears on later work.
type Statement struct {
	Text   string // a substring of the message
	Kind   Kind
	Stance Stance
}

// maxSentence is the length in bytes past which a run of text is no sentence.
const maxSentence = 1200

// Statements returns the statements of a message in order. It passes over
// questions, code, quotations and pasted output.
func Statements(message string) []Statement {
	var found []Statement
	listed := false // under a heading such as "Rules:"
	for p := range passages(message) {
		if listed = listed && p.item; listed && len(p.text) <= maxSentence {
			found = append(found, Statement{p.text, Rule, Classify(p.text).Stance})
			continue
		}
		for sentence := range split(p.text) {
			s := Classify(sentence)
			if p.list != "" && strings.HasSuffix(p.text, sentence) {
				if listed = headsRules(sentence); listed {
					continue
				}
				// "Never touch these:" means nothing without its list.
				if whole := p.list[len(p.text)-len(sentence):]; len(whole) <= maxSentence {
					s.Text = whole
				}
			}
			// In a report, "No tests for the parser" is a finding and not a ban.
			finding := s.Kind == Constraint && len(message) > maxSentence && Normalize(sentence).Starts("no")
			if s.Kind != 0 && !finding {
				found = append(found, s)
			}
		}
	}
	return found
}

// Classify reads one sentence. The Kind of an ordinary sentence is zero.
func Classify(sentence string) Statement {
	s := Statement{Text: sentence}
	if len(sentence) > maxSentence {
		return s
	}
	if strings.HasPrefix(sentence, "/") { // a slash command, before its arguments
		_, sentence, _ = strings.Cut(sentence, " ")
	}
	w := Normalize(sentence)
	if l := languageOf(sentence); l != nil {
		s.Kind, s.Stance = l.classify(w)
	} else if s.Kind, s.Stance = classifyEnglish(w); s.Kind == 0 {
		s.Kind, s.Stance = classifyEuropean(w)
	}
	return s
}

func headsRules(heading string) bool {
	w := Normalize(heading)
	return strings.Count(string(w), " ") <= 10 &&
		(w.Has("rules|constraints|conventions|guidelines|boundaries|standing instructions") ||
			w.Holds("规则|規則|约束|規約|规范|ルール|制約|규칙|제약"))
}

// Ender returns a function that reports whether s, said later, puts an end to an
// old statement. In doubt it does not: to show both costs a line, and to lose a
// rule may cost much more.
func (s Statement) Ender() func(old Statement) bool {
	if s.Kind == Retraction {
		topic := TopicOf(s.Text)
		return func(old Statement) bool {
			return (s.Stance == Neutral || s.Stance != old.Stance) && topic.Matches(TopicOf(old.Text))
		}
	}
	wanted, spurned := contrast(s.Text)
	return func(old Statement) bool {
		if s.Stance == old.Stance && (s.Stance == Against || len(spurned) == 0) {
			return false
		}
		had, _ := contrast(old.Text)
		if s.Stance == old.Stance { // "use spaces instead of tabs" after "always use tabs"
			return had.Covers(spurned) && !had.Covers(wanted)
		}
		return len(wanted) > 0 && wanted.Covers(had) && had.Covers(wanted)
	}
}

// Provisional reports whether s is a ban for the time being: "don't commit yet".
func (s Statement) Provisional() bool {
	w := Normalize(s.Text)
	return s.Kind != Retraction && s.Stance == Against && (w.Has(forTheTimeBeing) || w.Holds("暂时|暫時|先不|先别|まだ|今は|아직|일단"))
}

// Passing reports whether s can only be meant for the request that it came with,
// since it forbids the work that an agent is there for: "do not make changes".
func (s Statement) Passing() bool {
	return s.Kind == Constraint && s.Stance == Against &&
		TopicOf("make change edit modify write implement touch fix code file anything").Covers(TopicOf(s.Text))
}

// Orders reports whether a short message asks for the very thing that a ban forbids.
func Orders(message, ban string) bool {
	banned := TopicOf(ban)
	for sentence := range Sentences(text.Head(message, maxSentence)) {
		if len(banned) > 0 && !Normalize(sentence).Question() && Classify(sentence).Stance != Against && TopicOf(sentence).Covers(banned) {
			return true
		}
	}
	return false
}

// contrast splits "use A instead of B" into the topics of A and B.
func contrast(sentence string) (wanted, spurned Topic) {
	w := string(Normalize(sentence))
	for cue := range strings.SplitSeq(" instead of | rather than | , not |而不是|而非", "|") {
		if before, after, ok := strings.Cut(w, cue); ok {
			after, _, _ = strings.Cut(after, ",")
			return TopicOf(before), TopicOf(after)
		}
	}
	for cue := range strings.SplitSeq("ではなく|じゃなく|の代わりに|대신|말고", "|") {
		if before, after, ok := strings.Cut(w, cue); ok {
			return TopicOf(after), TopicOf(before)
		}
	}
	return TopicOf(w), nil
}
