package dedup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lower returns a plain word without the capital that its place may explain, and
// "" for any other token.
func lower(tokens []token, i int) string {
	switch {
	case i < 0 || i >= len(tokens) || !tokens[i].plain:
		return ""
	case tokens[i].initial:
		return uncapitalize(tokens[i].text)
	}
	return tokens[i].text
}

// uncapitalize lowers a word whose only capital is its first letter.
func uncapitalize(word string) string {
	if _, first := utf8.DecodeRuneInString(word); strings.ContainsFunc(word[first:], unicode.IsUpper) {
		return word
	}
	return strings.ToLower(word)
}

// simplify returns prose without its pauses and fillers, with contractions
// spelled out and each synonym replaced by the first of its group.
func simplify(tokens []token) []token {
	simple := make([]token, 0, len(tokens)+len(tokens)/8)
	var asking, spaced bool
	for i := 0; i < len(tokens); i++ {
		t, word := tokens[i], lower(tokens, i)
		// "Not just this" is not "not this", nor "don't, stop" "don't stop".
		negated := len(simple) > 0 && isNegation(simple[len(simple)-1].text)
		switch {
		case t.initial && isModal(word) && lower(tokens, i+1) == "you":
			asking, spaced = true, true
			i++
			continue
		case word == "in" && lower(tokens, i+1) == "order" && lower(tokens, i+2) == "to":
			i++
			continue
		case asking && t.text == "?":
			asking = false
			continue
		case !negated && isPause(tokens, i), isArticle(tokens, i), !negated && isFiller(tokens, i):
			spaced = spaced || t.spaced
			continue
		}
		t.spaced, spaced = t.spaced || spaced, false
		if first, second, ok := expand(word); ok {
			t.text = first
			simple = append(simple, t)
			t = token{text: second, indent: -1, spaced: true, word: true, plain: true}
		}
		simple = append(simple, t)
	}
	for i := range simple {
		if first, ok := synonyms()[lower(simple, i)]; ok && !nearNaming(simple, i) {
			simple[i].text = first
		}
	}
	return simple
}

// nearNaming reports whether a word may be spoken of as a name, in which case its
// synonym can be its correction.
func nearNaming(tokens []token, i int) bool {
	const reach = 5
	for j := i - reach; j <= i+reach; j++ {
		if isNamingWord(lower(tokens, j)) {
			return true
		}
	}
	return false
}

func isArticle(tokens []token, i int) bool {
	switch lower(tokens, i) {
	case "the":
		return i+1 < len(tokens)
	case "a", "an": // before a short word, it may be a variable
		return len(lower(tokens, i+1)) > 2
	}
	return false
}

func isFiller(tokens []token, i int) bool {
	word := lower(tokens, i)
	if isOpener(word) {
		return tokens[i].initial && (i+1 < len(tokens) && isPause(tokens, i+1) || i > 0 && i+1 == len(tokens))
	}
	return isPadding(word) && len(tokens) > 1
}

// ungrammar removes from simplified prose, in place, the words that only choose
// between two ways to build a sentence.
func ungrammar(tokens []token) []token {
	for i := range tokens {
		next := i + 1
		if lower(tokens, next) == "not" {
			next++
		}
		drop := false
		switch word := lower(tokens, i); word {
		case "is", "are", "am":
			if drop = strings.HasSuffix(lower(tokens, next), "ing"); drop {
				tokens[next].ongoing = true
			}
		case "do", "does":
			drop = next > i+1
		case "that":
			drop = takesClause(lower(tokens, i-1))
		case "which":
			tokens[i].text = "that"
		case "get", "gets":
			if strings.HasSuffix(lower(tokens, i+1), "ed") && !tokens[i].initial {
				tokens[i].text = "are"
				if word == "gets" {
					tokens[i].text = "is"
				}
			}
		}
		if drop {
			tokens[i].text = ""
		}
	}
	return slices.DeleteFunc(tokens, func(t token) bool { return t.text == "" })
}

// stem is the same for a verb's plain, -s and -ing forms.
func stem(word string) string {
	if len(word) > 4 {
		word = strings.TrimSuffix(word, "ing")
	}
	word = strings.TrimRight(word, "esiy")
	if n := len(word); n > 2 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}
