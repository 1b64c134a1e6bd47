package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Topic is the sorted set of a text's content words, roughly stemmed. Chinese,
// Japanese and Korean contribute pairs of characters.
type Topic []string

// stopWords say nothing of a subject: grammar, and the cues of this package.
const stopWords = openers + "|" + pointers + "|a|an|the|to|of|in|on|at|for|from|with|without|about|under|into|by|as|or|if|is|are|be|was|" +
	"were|do|does|did|dont|doesnt|not|no|never|always|ever|i|im|me|my|we|our|you|your|youre|its|can|could|may|must|should|would|" +
	"will|lets|now|yet|any|all|more|anymore|longer|only|what|said|told|earlier|previous|instruction|restriction|forget|ignore|" +
	"disregard|scratch|scrap|drop|cancel|abandon|shelve|mind|nevermind|idea|plan|proposal|use|using|stop|need|have|want|fine|" +
	"allowed|feel|free|going|forward|here|after|before|applies|apply|take|back|go|ahead|keep|instead|how|why|when|then"

// fillers do the same in scripts without spaces.
const fillers = "永远|永遠|始终|总是|不要|不用|不再|不必|禁止|必须|可以|现在|現在|以后|今后|之前|忘掉|忘记|规则|规定|那条|那个|这个|取消|作废|需要|使用|暂时|算了|计划|想法|方案|" +
	"今後|絶対|必ず|常に|毎回|以降|ルール|指示|撤回|不要|大丈夫|中止|計画|" +
	"항상|절대|반드시|앞으로|이제부터|이제|규칙|마세요|하세요|주세요|하지|해도|됩니다|돼요|잊어|취소|사용|계획|아직|" +
	"请|别|的|了|吧|用|再|先|把|我|你|说"

// TopicOf returns the topic of a short text.
func TopicOf(text string) Topic {
	w := string(Normalize(text))
	if languageOf(w) != nil {
		for filler := range strings.SplitSeq(fillers, "|") {
			w = strings.ReplaceAll(w, filler, " ")
		}
	}
	var t Topic
	for word := range strings.FieldsFuncSeq(w, func(r rune) bool { return r <= ',' || r == '?' || r >= 'ぁ' && r <= 'ゟ' }) {
		for word != "" {
			first, _ := utf8.DecodeRuneInString(word)
			end := strings.IndexFunc(word, func(r rune) bool { return dense(r) != dense(first) })
			if end < 0 {
				end = len(word)
			}
			if run := word[:end]; dense(first) {
				t = appendPairs(t, run)
			} else if !Wording(" " + run + " ").Starts(stopWords) {
				t = append(t, stem(run))
			}
			word = word[end:]
		}
	}
	slices.Sort(t)
	return slices.Compact(t)
}

// dense reports whether r belongs to a script that is compared by pairs.
func dense(r rune) bool {
	return r >= 0x1100 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Katakana, unicode.Hangul))
}

func appendPairs(t Topic, run string) Topic {
	runes := []rune(strings.TrimRight(run, "을를은는이가에의로")) // Korean particles
	for i := 1; i < len(runes); i++ {
		t = append(t, string(runes[i-1:i+1]))
	}
	return t
}

func stem(word string) string {
	for _, suffix := range [...]string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
			word = root
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] < utf8.RuneSelf {
		return word[:n-1]
	}
	return word
}

// Shared returns the number of words that t and u have in common.
func (t Topic) Shared(u Topic) (n int) {
	for _, word := range t {
		if _, ok := slices.BinarySearch(u, word); ok {
			n++
		}
	}
	return n
}

// Covers reports whether t has every word of u.
func (t Topic) Covers(u Topic) bool { return u.Shared(t) == len(u) }

// Matches reports whether t and u share most of the smaller one's words.
func (t Topic) Matches(u Topic) bool {
	smaller := min(len(t), len(u))
	return smaller > 0 && t.Shared(u)*5 >= smaller*3
}
