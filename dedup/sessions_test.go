package dedup_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/transcript"
)

// A shelf is an index with the messages that it refers to.
type shelf struct {
	index    *dedup.Index
	messages []transcript.Message
}

func newShelf() *shelf { return &shelf{index: must(dedup.New(nil, dedup.Options{})).NewIndex()} }

func (s *shelf) add(m transcript.Message) (match transcript.Message, v dedup.Verdict) {
	s.messages = append(s.messages, m)
	m.ID = transcript.ID(len(s.messages))
	pair, _, err := s.index.Add(context.Background(), m, func(id transcript.ID) (transcript.Message, error) { return s.messages[id-1], nil })
	if must(0, err); pair.Earlier > 0 {
		match = s.messages[pair.Earlier-1]
	}
	return match, pair.Verdict
}

// regions joins consecutive messages into texts of at least the given size.
func regions(file *transcript.File, size int) (all []transcript.Message) {
	var region string
	for _, m := range file.Messages {
		if region += transcript.Render(m) + "\n"; len(region) >= size {
			all, region = append(all, transcript.User(region)), ""
		}
	}
	return all
}

// A fold is wrong here unless the two have the very same words.
func TestRealSessionsLoseNoDistinctRegion(t *testing.T) {
	files, word := realsessions.Load(t), regexp.MustCompile(`\w+`)
	words := func(m transcript.Message) string {
		return strings.ToLower(strings.Join(word.FindAllString(transcript.Render(m), -1), " "))
	}
	for _, size := range []int{0, 2 << 10, 16 << 10} {
		total, outcomes := 0, map[string]int{}
		for _, file := range files {
			s, messages := newShelf(), file.Messages
			if size > 0 {
				messages = regions(file, size)
			}
			for _, m := range messages {
				match, v := s.add(m)
				total++
				outcomes[string(v.Outcome)+" "+string(v.Tier)]++
				if v.Repeat() && words(m) != words(match) {
					t.Errorf("%s folded %.200q into %.200q", v.Tier, transcript.Render(match), transcript.Render(m))
				}
			}
		}
		t.Logf("size %d: %d texts, %v", size, total, outcomes)
	}
}

// A change rewrites one match of a pattern, or all. It does not apply to a text without any.
type change struct {
	name, pattern, replacement string
	all, prose, repeat         bool
}

func (c change) apply(re *regexp.Regexp, text string) string {
	if c.all {
		return re.ReplaceAllString(text, c.replacement)
	}
	found := re.FindAllStringSubmatchIndex(text, -1)
	if found == nil {
		return text
	}
	at := found[len(found)/2]
	return text[:at[0]] + string(re.ExpandString(nil, c.replacement, text, at)) + text[at[1]:]
}

func TestChangedRealMessages(t *testing.T) {
	files := realsessions.Load(t)
	for _, c := range []change{
		{name: "number", pattern: ` (\d+)`, replacement: " ${1}1"},
		{name: "negation", pattern: ` (is|are|should|can|will|do|does) `, replacement: " $1 not "},
		{name: "identifier", pattern: `([a-z]+[A-Z_][a-zA-Z]+)`, replacement: "${1}s"},
		{name: "case of an identifier", pattern: `([a-z]{3})e([A-Z][a-z])`, replacement: "${1}E$2"},

		{name: "line ends", pattern: `\n`, replacement: " \r\n", all: true, repeat: true},
		{name: "indentation", pattern: `(?m)^([ \t]+)`, replacement: "$1$1", all: true, repeat: true},
		{name: "one line", pattern: `\s+`, replacement: " ", all: true, repeat: true},
		{name: "wrapped", pattern: `(.{50}\S*) +`, replacement: "$1\n", all: true, prose: true, repeat: true},
		{name: "no markup", pattern: "\\*\\*(\\w[^*\n]*\\S)\\*\\*|`([^`\n]+)`", replacement: "$1$2", all: true, prose: true, repeat: true},
		{name: "opening", pattern: `^([A-Z][a-z]+ )`, replacement: "Okay, $1", prose: true, repeat: true},
		{name: "filler", pattern: ` (is|are) ([a-z]+) `, replacement: " $1 actually $2 ", prose: true, repeat: true},
		{name: "article", pattern: ` the ([a-z]+) `, replacement: " $1 ", prose: true, repeat: true},
		{name: "contraction", pattern: ` (do|does|is|did)n't `, replacement: " $1 not ", prose: true, repeat: true},
		{name: "synonym", pattern: ` because `, replacement: " since ", prose: true, repeat: true},
	} {
		re, tried, folded := regexp.MustCompile(c.pattern), 0, 0
		for _, file := range files {
			for _, m := range file.Messages {
				text, as := transcript.Render(m), func(s string) transcript.Message { return transcript.Result("1", s, "") }
				if text = text[:min(len(text), 4000)]; m.Text() != "" && m.Origin == transcript.OriginAuthor {
					text, as = m.Text(), transcript.User
				} else if c.prose {
					continue
				}
				if changed := c.apply(re, text); changed != text && strings.TrimSpace(text) != "" {
					s := newShelf()
					s.add(as(text))
					if _, v := s.add(as(changed)); v.Repeat() {
						folded++
					}
					tried++
				}
			}
		}
		t.Logf("%-22s folded %d of %d", c.name, folded, tried)
		if c.repeat && folded*100 < tried*95 || !c.repeat && folded > 0 {
			t.Errorf("%s is beyond its limit", c.name)
		}
	}
}
