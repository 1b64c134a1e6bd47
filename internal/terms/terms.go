package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxName is the length in bytes past which a name is taken for encoded data.
const maxName = 128

// Of returns the terms of s in order, with repeats: folded, stemmed and without
// stop words. A compound comes before its pieces.
func Of(s string) []string {
	var all []string
	for word := range Words(s) {
		all = appendTerms(all, word)
	}
	return all
}

func appendTerms(all []string, word string) []string {
	term, pieces := Split(word, nil)
	if term != "" && !Filler(term) {
		all = append(all, term)
	}
	for _, piece := range pieces {
		if !IsPair(word) {
			all = appendTerms(all, piece)
		}
	}
	return all
}

// Normal returns s in NFKC form.
func Normal(s string) string { return norm.NFKC.String(s) }

// Fold returns s in NFKC form with its case folded.
func Fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Fold().String(Normal(s))
}

// Split returns the word's own term, which is empty for a stop word, and
// appends to pieces the shorter words that it is made of.
//
//	src/userStore.go  "src/userstore.go"  src, userStore.go
//	userStore.go      "userstore.go"      userStore, go
//	userStore         "userstor"          user, Store
//	数据库             ""                  数据, 据库
//	数据               "数据"               数, 据
func Split(word string, pieces []string) (string, []string) {
	if !isASCII(word) {
		if normal := Normal(word); normal != word {
			for piece := range Words(normal) {
				pieces = append(pieces, piece)
			}
			return "", pieces
		}
		if r, _ := utf8.DecodeRuneInString(word); Unspaced(r) {
			return splitUnspaced(word, pieces)
		}
	}
	for _, separator := range [...]string{"/", "."} {
		if strings.Contains(word, separator) {
			return splitCompound(word, separator, pieces)
		}
	}
	if len(word) > maxName {
		return "", pieces
	}
	return Name(word), appendParts(pieces, word)
}

// Name returns the term of a plain word or an identifier, or "" for a stop word
// or a single letter. All spellings of an identifier give the same term.
func Name(word string) string {
	if strings.ContainsAny(word, "_-") {
		word = strings.ReplaceAll(strings.ReplaceAll(word, "_", ""), "-", "")
	}
	word = Fold(word)
	if word == "" || len(word) == 1 && !isDigit(word[0]) || Stop(word) {
		return ""
	}
	return stem(word)
}

func splitCompound(word, separator string, pieces []string) (string, []string) {
	if separator == "." && (word[0] == 'v' || word[0] == 'V') && isDigit(word[1]) {
		word = word[1:] // v1.2 is version 1.2
	}
	for piece := range strings.SplitSeq(word, separator) {
		if piece != "" {
			pieces = append(pieces, piece)
		}
	}
	if len(word) > 2*maxName {
		return "", pieces
	}
	return Fold(word), pieces
}

func splitUnspaced(word string, pieces []string) (string, []string) {
	_, first := utf8.DecodeRuneInString(word)
	if first == len(word) {
		return word, pieces
	}
	if IsPair(word) {
		return word, append(pieces, word[:first], word[first:])
	}
	start := 0
	for middle := first; middle < len(word); {
		_, size := utf8.DecodeRuneInString(word[middle:])
		pieces = append(pieces, word[start:middle+size])
		start, middle = middle, middle+size
	}
	return "", pieces
}

// IsPair reports whether word is two characters of an [Unspaced] script.
func IsPair(word string) bool {
	r, first := utf8.DecodeRuneInString(word)
	_, second := utf8.DecodeRuneInString(word[first:])
	return second > 0 && first+second == len(word) && Unspaced(r) && norm.NFKC.IsNormalString(word)
}

// appendParts appends the parts of an identifier, if it has several.
func appendParts(pieces []string, word string) []string {
	if strings.ContainsAny(word, "_-") {
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' || r == '-' }) {
			pieces = append(pieces, part)
		}
		return pieces
	}
	whole, start, numbers := len(pieces), 0, 0
	var last rune
	for i, r := range word {
		atNumber := unicode.IsDigit(r) != unicode.IsDigit(last)
		if i > 0 && (atNumber || startsHump(last, r, word[i:])) {
			pieces, start = append(pieces, word[start:i]), i
			if atNumber {
				numbers++
			}
		}
		last = r
	}
	if start == 0 || numbers > 2 { // the parts of a hash mean nothing
		return pieces[:whole]
	}
	return append(pieces, word[start:])
}

// startsHump reports whether r, the start of rest, opens a part in camel case:
// the S of userStore and HTTPServer, but not the L of URLs.
func startsHump(last, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	if !unicode.IsUpper(last) {
		return true
	}
	rest = rest[utf8.RuneLen(r):]
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsLower(next) && rest != "s"
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
