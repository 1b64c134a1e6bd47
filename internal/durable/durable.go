// Package durable picks out what a user says that should outlast the session,
// and tells how two such statements bear on each other.
//
// Package intent finds all that binds the work in hand, and would rather keep too
// much. A memory is read by sessions that lack its context, so this package keeps
// only what is the writer's own, stands by itself, and is not about the moment.
// Rules and a small classifier decide that together.
package durable

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/intent"
)

// A Kind says what a [Statement] is.
type Kind uint8

// The kinds of statement.
const (
	Fact Kind = iota
	Preference
	Decision
	Retraction
)

// A Statement is a sentence that is worth keeping.
type Statement struct {
	Text string // a substring of the message
	Kind Kind
}

const (
	maxStatements = 24  // of one message
	maxSentence   = 400 // code points; a longer one is a specification
)

// Statements returns the lasting statements of a user's message, in order.
func Statements(message string) []Statement {
	var found []Statement
	for _, own := range ownWords(message) {
		document := isDocument(own)
		for _, s := range candidates(own) {
			if utf8.RuneCountInString(s.Text) > maxSentence || len(found) == maxStatements {
				continue
			}
			if statement, ok := read(withoutTask(s), document); ok {
				found = append(found, statement)
			}
		}
	}
	return found
}

// read returns what lasts of a sentence.
func read(s intent.Statement, document bool) (Statement, bool) {
	if kind, ok := judge(s, document); ok || document {
		return Statement{s.Text, kind}, ok
	}
	if tail, ok := aside(s.Text); ok {
		return tail, true
	}
	kind, ok := guess(s)
	return Statement{s.Text, kind}, ok
}

// candidates returns every sentence of a text, with what intent makes of it.
func candidates(text string) []intent.Statement {
	all := intent.Statements(text)
	stated := len(all)
	for sentence := range intent.Sentences(text) {
		if !slices.ContainsFunc(all[:stated], func(s intent.Statement) bool { return strings.Contains(s.Text, sentence) }) {
			all = append(all, intent.Statement{Text: sentence})
		}
	}
	if stated > 0 {
		slices.SortStableFunc(all, func(a, b intent.Statement) int {
			return cmp.Compare(strings.Index(text, a.Text), strings.Index(text, b.Text))
		})
	}
	return all
}

// withoutTask cuts "fix the parser and" from before a rule, so that no later
// session is told to fix the parser.
func withoutTask(s intent.Statement) intent.Statement {
	if s.Kind == 0 {
		return s
	}
	if w := intent.Normalize(s.Text); momentary(w) || secondhand(w) || w.Bare().Starts("when|whenever|if|unless|for|in|on|before|after|while|every|each") {
		return s
	}
	for _, joint := range [...]string{" and ", " but ", ", also "} {
		for at := 0; strings.Contains(s.Text[at:], joint); {
			at += strings.Index(s.Text[at:], joint) + len(joint)
			task, rule := s.Text[:at], s.Text[at:]
			if intent.Normalize(rule).Bare().Starts("never|always|dont|do not|stop|from now on|going forward") && intent.Classify(task).Kind == 0 {
				return intent.Classify(rule)
			}
		}
	}
	return s
}

// aside returns the statement with which a request or a correction ends: "remove
// that, we use pnpm".
func aside(sentence string) (Statement, bool) {
	for at := 1; at < len(sentence); at++ {
		before := sentence[:at]
		if !strings.HasSuffix(before, ", ") && !strings.HasSuffix(before, "; ") && !strings.HasSuffix(before, " - ") {
			continue
		}
		tail := sentence[at:]
		if w := intent.Normalize(tail).Bare(); !w.Starts("we") && !setting(w) && !general(w, tail) {
			continue
		}
		if w := intent.Normalize(sentence); w.Question() || w.Has(hedges+"|when|unless|otherwise|before|after") || momentary(w) || secondhand(w) || unquoted(sentence) != sentence {
			break
		}
		if kind, ok := judge(intent.Classify(tail), false); ok {
			return Statement{tail, kind}, true
		}
	}
	return Statement{}, false
}

// KindOf returns the kind that suits a text which is to be kept in any case.
func KindOf(text string) Kind {
	switch s := intent.Classify(text); s.Kind {
	case intent.Rule, intent.Constraint, intent.Preference:
		return Preference
	case intent.Decision, intent.Retraction:
		return Decision
	default:
		w := intent.Normalize(text)
		if kind, ok := unmarked(w, text); ok && kind != Retraction {
			return kind
		}
		if w.Bare().Starts("use|run|write|keep|ask") {
			return Preference
		}
		return Fact
	}
}

// judge decides by rule whether a sentence lasts. In a document, which may be anyone's,
// it must say so itself.
func judge(s intent.Statement, document bool) (Kind, bool) {
	plain := unquoted(s.Text)
	w := intent.Normalize(plain)
	if w.Question() && s.Kind == 0 || s.Kind != 0 && plain != s.Text && intent.Classify(plain).Kind == 0 && intent.Classify(s.Text).Kind != 0 {
		return 0, false
	}
	kind, ok := Preference, false
	switch s.Kind {
	case intent.Rule:
		if own := intent.Classify(s.Text); own.Kind == 0 { // an item under "Rules:"
			ok = aboutPractice(w) && !particular(w) && !namesPlace(s.Text)
		} else if own.Kind != intent.Rule {
			return judge(own, document)
		} else {
			ok = lastingRule(w)
		}
	case intent.Constraint:
		ok = !s.Passing() && (habit(w) || exclaimed(w, s.Text))
	case intent.Preference:
		ok = likes(w, s.Text)
	case intent.Decision:
		kind, ok = Decision, settles(w, s.Text)
	case intent.Retraction:
		kind, ok = Retraction, s.Stance == intent.Neutral || changesRule(w, s)
	}
	if !ok && s.Kind != intent.Retraction {
		kind, ok = unmarked(w, s.Text)
	}
	if !ok || document && !marked(w) || ruledOut(w) {
		return 0, false
	}
	return kind, kind == Retraction || selfContained(w, s.Text) && plausible(w, plain)
}

func ruledOut(w wording) bool { return momentary(w) || secondhand(w) || specifies(w) }
