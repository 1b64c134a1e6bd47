package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Chatter reports whether an English term belongs to the act of asking and not
// to what is asked. Unlike stop words, such terms are indexed.
func Chatter(term string) bool {
	switch term {
	case "ago", "ahead", "alreadi", "back", "continu", "decid", "discuss", "earlier", "exact", "get", "go", "good",
		"great", "know", "let", "like", "look", "make", "mani", "mention", "need", "now", "ok", "okay", "pleas",
		"previous", "realli", "recal", "rememb", "remind", "right", "say", "see", "set", "sound", "still", "sure", "talk",
		"tell", "thank", "thing", "think", "tri", "use", "want", "yeah", "yes":
		return true
	}
	return false
}

// Filler reports whether a term of Chinese, Japanese or Korean is grammar or
// chatter, or a pair that straddles grammar and a word. Such terms are indexed,
// as 目的 is a word though 的 is a particle, but say little about a text's subject.
func Filler(term string) bool {
	return term != "" && term[0] >= utf8.RuneSelf && (fillerPair(term) || strings.ContainsFunc(term, particle))
}

func particle(r rune) bool {
	return unicode.Is(unicode.Hiragana, r) ||
		strings.ContainsRune("的了是在我你他她它们們这這那哪吗嗎呢吧啊么麼把被和与與也就都还還請请帮幫给給个個何说說은는을를에의뭐", r)
}

func fillerPair(pair string) bool {
	switch pair {
	case "什么", "什麼", "怎么", "怎麼", "为什", "為什", "如何", "多少", "可以", "一下", "一个", "之前", "以前", "刚才", "剛才", "现在", "現在",
		"时候", "時候", "没有", "沒有", "然后", "然後", "已经", "已經", "继续", "繼續", "谢谢", "謝謝", "记得", "記得", "告诉", "告訴",
		"决定", "決定", "讨论", "討論", "提到", "需要", "使用", "看看", "好的", "前回":
		return true
	}
	return false
}

// Phrases yields what remains of a run of an [Unspaced] script between its
// [Filler]. A lone character counts only if it is the whole run.
func Phrases(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(run); {
			r, size := utf8.DecodeRuneInString(run[i:])
			if _, next := utf8.DecodeRuneInString(run[i+size:]); fillerPair(run[i : i+size+next]) {
				size += next
			} else if i < len(run) && !particle(r) {
				i += size
				continue
			}
			if phrase := run[start:i]; (phrase == run || utf8.RuneCountInString(phrase) > 1) && !yield(phrase) {
				return
			}
			i += max(size, 1)
			start = i
		}
	}
}
