package durable

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/terms"
)

// A Print stands for a sentence, whatever its case, spacing and punctuation.
type Print [12]byte

// PrintOf returns the print of a sentence.
func PrintOf(sentence string) Print {
	words := strings.FieldsFunc(terms.Fold(sentence), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;!。、`*", r) })
	for i := range words {
		words[i] = strings.TrimRight(words[i], ".")
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "please" || word == "" })
	sum := sha256.Sum256([]byte(strings.Join(words, " ")))
	return Print(sum[:len(Print{})])
}

// A Claim is a statement taken apart: the values that it chooses, and the frame
// that says what for. "Use tabs in Makefiles" has the value tabs and the frame
// Makefiles. It is safe for concurrent use.
type Claim struct {
	Print Print

	said    intent.Statement
	w       wording
	subject intent.Topic
	frame   intent.Topic
	chosen  []string // the values that it is for, each after its slot, sorted
	keys    []string
	ender   func() func(intent.Statement) bool
}

// Parse takes a statement apart.
func Parse(sentence string) *Claim {
	c := &Claim{Print: PrintOf(sentence), said: intent.Classify(sentence), w: intent.Normalize(sentence), subject: subjectOf(sentence)}
	if c.said.Kind != intent.Retraction && c.said.Stance == intent.Neutral {
		if c.said.Stance = intent.For; c.w.Has("dont|do not|never|hate|dislike|stopped|dropped|isnt|is not|doesnt|does not|no longer") {
			c.said.Stance = intent.Against
		}
	}
	c.ender = sync.OnceValue(c.said.Ender)
	rest, purposes := []byte(sentence), ""
	c.keys = slices.Clone(c.subject)
	for _, v := range valuesOf(sentence) {
		copy(rest[v.start:], strings.Repeat(" ", len(v.text)))
		slot := strconv.Itoa(v.slot) + "="
		if !v.spurned || c.said.Stance == intent.Against {
			c.chosen = append(c.chosen, slot+v.name())
		}
		if v.slot < number {
			c.keys, purposes = append(c.keys, slot), purposes+" "+families[v.slot].purpose
		}
	}
	slices.Sort(c.chosen)
	frame := string(rest)
	for purpose := range strings.FieldsSeq(purposes) {
		if purpose[0] >= utf8.RuneSelf {
			frame = strings.ReplaceAll(frame, purpose, " ")
		}
	}
	c.frame = minus(subjectOf(frame), intent.TopicOf(purposes))
	return c
}

// Keys returns words of which any claim that c bears on has at least one.
func (c *Claim) Keys() []string { return c.keys }

// Vague reports whether c names no subject, as in "forget that rule".
func (c *Claim) Vague() bool { return len(c.subject) == 0 }

// Ends reports whether c, said later, takes the place of old. It does if it takes
// old back, says the opposite, or chooses another value for the same purpose.
func (c *Claim) Ends(old *Claim) bool {
	switch {
	case c.said.Kind == intent.Retraction:
		// Leave to do a thing is just what "not without asking" provides for.
		asked := c.said.Stance == intent.For && old.w.Has("ask|asking|unless|until|permission|approval") && !c.subject.Covers(old.subject)
		return !asked && (c.subject.Covers(old.subject) || old.subject.Covers(c.subject)) && c.contradicts(old)
	case c.said.Stance == intent.Against && old.said.Stance == intent.For && len(c.subject) > 0 && c.uses() && old.uses() &&
		old.subject.Covers(c.subject) && !old.contrasts():
		return true // "never use Redis" after "we use Redis for queues"
	case c.said.Stance != old.said.Stance:
		return len(minus(c.frame, old.frame)) <= 1 && c.contradicts(old)
	case c.said.Stance == intent.Against:
		return false // bans add up
	case c.swaps(old), c.renames(old):
		return true
	}
	news := len(minus(c.frame, old.frame)) + len(minus(c.chosen, old.chosen))
	return news <= 1 && old.uses() && c.contrasts() && c.contradicts(old)
}

func (c *Claim) contradicts(old *Claim) bool { return c.ender()(old.said) }

func (c *Claim) uses() bool {
	return c.w.Has(choosing) || c.w.Holds("用|使|사용|쓰|씁|써")
}

func (c *Claim) contrasts() bool {
	return c.w.Has("instead of|rather than|, not|over") || c.w.Holds("而不是|而非|ではなく|じゃなく|の代わりに|대신|말고")
}

// swaps reports whether c fills the same slots of the same frame with other values.
func (c *Claim) swaps(old *Claim) bool {
	came, went := minus(c.chosen, old.chosen), minus(old.chosen, c.chosen)
	sameSlot := func(a, b string) bool { return strings.HasPrefix(b, a[:strings.IndexByte(a, '=')+1]) }
	if len(came) == 0 || len(went) == 0 {
		return false
	}
	if len(c.frame) == 0 && len(c.keys) > len(c.subject) { // "use pnpm", whose purpose goes without saying
		return len(old.frame) == 0 &&
			slices.ContainsFunc(came, func(a string) bool { return slices.ContainsFunc(went, func(b string) bool { return sameSlot(a, b) }) })
	}
	// "Run scripts/lint" and "run scripts/test" both hold, whereas a thing has one place.
	if strings.Contains(came[0], "/") && !c.changes() && !c.w.Has("is|are|lives|live") {
		return false
	}
	return len(came) == 1 && len(went) == 1 && sameSlot(came[0], went[0]) && len(c.frame) > 0 && slices.Equal(c.frame, old.frame)
}

// renames reports whether c announces a change, and differs from old only in the
// name of what it chooses: "from now on use zap for logging".
func (c *Claim) renames(old *Claim) bool {
	came, went := minus(c.subject, old.subject), minus(old.subject, c.subject)
	return len(came) == 1 && len(went) == 1 && len(c.subject) > 1 && c.changes() && c.picks(came[0]) && old.picks(went[0])
}

const choosing = "use|uses|using|prefer|go with|going with|chose|switch to|switched to|switching to|moved to|migrated to|settled on|stick with"

// picks reports whether word is what c chooses for a purpose, or says a thing is.
func (c *Claim) picks(word string) bool {
	if rest, ok := c.w.After(choosing); ok {
		return rest.Has("for|as") && slices.Contains(intent.TopicOf(rest.First()), word)
	}
	if rest, ok := c.w.After("is now|are now|is|are"); ok {
		return rest.Words() == 1 && slices.Contains(intent.TopicOf(rest.First()), word)
	}
	return word[0] < utf8.RuneSelf && c.uses() // a Latin name amid another script
}

func (c *Claim) changes() bool {
	return marked(c.w) || c.w.Has("now|actually|instead|switch|switched|switching|moved|migrated|changed") ||
		c.w.Holds("改用|改为|改成|换成|现在|迁移|変更|切り替え|移行|이제|바꿨|전환|변경")
}

// Restates reports whether c says what other says, in other words.
func (c *Claim) Restates(other *Claim) bool {
	return c.said.Stance == other.said.Stance && len(c.subject) > 0 && len(other.subject) > 0 && slices.Equal(c.frame, other.frame) &&
		slices.Equal(c.chosen, other.chosen) && slices.Equal(c.joints(), other.joints())
}

// joints returns the words that give a sentence its logic, each with the subject
// word that follows, so that "lint before testing" is not "test before linting".
func (c *Claim) joints() (joints []string) {
	for w := c.w; w.Words() > 0; w = w.Rest() {
		if !w.Starts("before|after|without|unless|if|when|only|over|instead|than|not|except|from|under|into") || w.Starts("from now on") {
			continue
		}
		next := w.Rest()
		for next.Words() > 0 && len(subjectOf(next.First())) == 0 {
			next = next.Rest()
		}
		joints = append(joints, w.First()+" "+strings.Join(subjectOf(next.First()), " "))
	}
	slices.Sort(joints)
	return joints
}

// manner holds the words that say how firmly or since when, and not of what.
var manner = sync.OnceValue(func() intent.Topic {
	return intent.TopicOf("prefer preference like rather than over make sure rule future convention policy general generally usually every each time " +
		"decide decided chose agreed settled stick switch moved migrated changed weve were well ive id please project repo codebase has been " +
		"stopped dropped record reference mind")
})

func subjectOf(s string) intent.Topic {
	for _, name := range [...][2]string{{"++", "pp"}, {"C#", "csharp"}, {"F#", "fsharp"}, {" Go ", " golang "}, {" Go.", " golang"}} {
		s = strings.ReplaceAll(s, name[0], name[1]) // which a topic would lose
	}
	if len(s) != utf8.RuneCountInString(s) {
		for cue := range strings.SplitSeq("从现在起|从现在开始|我们|我們|决定|改用|改为|改成|换成|记住|一律|统一|都|而不是|项目|変更|切り替|移行|採用|使|代わり|"+
			"우리는|저희는|합니다|입니다|지금부터|대신|말고|더 이상|바꿨습니다|기로 했습니다|기로 결정했습니다", "|") {
			s = strings.ReplaceAll(s, cue, " ")
		}
	}
	return minus(intent.TopicOf(s), manner())
}

// minus returns the elements of a that the sorted b lacks.
func minus[S ~[]string](a, b S) (rest S) {
	for _, word := range a {
		if _, ok := slices.BinarySearch(b, word); !ok {
			rest = append(rest, word)
		}
	}
	return rest
}

// Common reports whether a term is one that a request on any subject may have.
func Common(term string) bool {
	_, ok := slices.BinarySearch(common(), term)
	return ok || terms.Chatter(term)
}

var common = sync.OnceValue(func() []string {
	return Terms("always never use run add fix make write keep edit change update file code project new work prefer decided remember 使用 必须 必ず 항상 사용")
})

// Terms returns the distinct terms by which a text is searched.
func Terms(text string) []string {
	found := slices.DeleteFunc(terms.Of(text), terms.Filler)
	slices.Sort(found)
	return slices.Compact(found)
}
