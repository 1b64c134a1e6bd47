package terms

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Stop reports whether a folded word is too common in English to tell texts apart.
func Stop(word string) bool {
	switch word {
	case "a", "about", "above", "after", "again", "against", "all", "also", "am", "an", "and", "any", "are",
		"aren", "as", "at", "be", "because", "been", "before", "being", "below", "between", "both", "but",
		"by", "can", "could", "couldn", "did", "didn", "do", "does", "doesn", "doing", "don", "down",
		"during", "each", "few", "for", "from", "further", "had", "hadn", "has", "hasn", "have", "haven",
		"having", "he", "her", "here", "hers", "herself", "him", "himself", "his", "how", "i", "if", "in",
		"into", "is", "isn", "it", "its", "itself", "just", "ll", "me", "might", "more", "most", "much",
		"must", "my", "myself", "no", "nor", "not", "of", "off", "on", "once", "only", "or", "other", "our",
		"ours", "ourselves", "out", "over", "own", "re", "same", "shall", "she", "should", "shouldn", "so",
		"some", "such", "than", "that", "the", "their", "theirs", "them", "themselves", "then", "there",
		"these", "they", "this", "those", "through", "to", "too", "under", "until", "up", "us", "ve",
		"very", "was", "wasn", "we", "were", "weren", "what", "when", "where", "which", "while", "who",
		"whom", "whose", "why", "will", "with", "would", "wouldn", "you", "your", "yours", "yourself",
		"yourselves":
		return true
	}
	return false
}

// stem returns the English stem of a folded word, and other words as they are.
func stem(word string) string {
	if len(word) < 3 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	if base := irregular(word); base != "" {
		return base
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// irregular returns the stem of a form that no suffix rule reaches, or "".
func irregular(word string) string {
	switch word {
	case "ate", "eaten":
		return "eat"
	case "began", "begun":
		return "begin"
	case "bought":
		return "buy"
	case "broke", "broken":
		return "break"
	case "brought":
		return "bring"
	case "built":
		return "build"
	case "came":
		return "come"
	case "caught":
		return "catch"
	case "children":
		return "child"
	case "chose", "chosen":
		return "choose"
	case "drew", "drawn":
		return "draw"
	case "drove", "driven":
		return "drive"
	case "fell", "fallen":
		return "fall"
	case "felt":
		return "feel"
	case "flew", "flown":
		return "fly"
	case "forgot", "forgotten":
		return "forget"
	case "found":
		return "find"
	case "froze", "frozen":
		return "freeze"
	case "gave", "given":
		return "give"
	case "got", "gotten":
		return "get"
	case "grew", "grown":
		return "grow"
	case "heard":
		return "hear"
	case "held":
		return "hold"
	case "hid", "hidden":
		return "hide"
	case "hung":
		return "hang"
	case "indices":
		return "index"
	case "kept":
		return "keep"
	case "knew", "known":
		return "know"
	case "led":
		return "lead"
	case "lost":
		return "lose"
	case "made":
		return "make"
	case "meant":
		return "mean"
	case "met":
		return "meet"
	case "overridden", "overrode":
		return "overrid"
	case "paid":
		return "pay"
	case "ran":
		return "run"
	case "rebuilt":
		return "rebuild"
	case "rewrote", "rewritten":
		return "rewrit"
	case "said":
		return "say"
	case "sang", "sung":
		return "sing"
	case "saw", "seen":
		return "see"
	case "sent":
		return "send"
	case "shown":
		return "show"
	case "slept":
		return "sleep"
	case "sold":
		return "sell"
	case "spent":
		return "spend"
	case "spoke", "spoken":
		return "speak"
	case "stuck":
		return "stick"
	case "taught":
		return "teach"
	case "thought":
		return "think"
	case "threw", "thrown":
		return "throw"
	case "told":
		return "tell"
	case "took", "taken":
		return "take"
	case "understood":
		return "understand"
	case "went", "gone", "goes":
		return "go"
	case "won":
		return "win"
	case "wrote", "written":
		return "write"
	}
	return ""
}
