package dedup

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/recap/recap/internal/text"
)

// A token is a word, an ideograph or one symbol, with what is left of the white
// space before it.
type token struct {
	text    string
	indent  int32 // its column if it begins a line, or else -1
	spaced  bool
	word    bool
	quoted  bool // inside quotes or backticks
	plain   bool // a word of running prose, and so neither code nor part of a path
	initial bool // a plain word that may owe its capital to its place
	ongoing bool // a verb that followed "is" and ends in -ing
}

// clean removes terminal escapes and composes accents.
func clean(s string) string { return norm.NFC.String(text.Uncoloured(s)) }

// tokenize appends the tokens of s to tokens.
func tokenize(tokens []token, s string) []token {
	next := token{}
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if unicode.IsSpace(r) {
			switch {
			case r == '\n':
				next.indent = 0
			case next.indent >= 0 && r == '\t':
				next.indent += 4
			case next.indent >= 0:
				next.indent++
			}
			next.spaced, i = true, i+size
			continue
		}
		if next.word = isWordRune(r); next.word {
			size = wordLength(s[i:])
		}
		next.text = s[i : i+size]
		tokens, next, i = append(tokens, next), token{indent: -1}, i+size
	}
	return tokens
}

func wordLength(s string) int {
	for i, r := range s {
		if !isWordRune(r) {
			return i
		}
	}
	return len(s)
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '_'
	}
	return !unspaced(r) && unicode.In(r, unicode.L, unicode.M, unicode.N)
}

// unspaced reports whether r belongs to Chinese or Japanese, which are written
// without spaces and wrapped anywhere.
func unspaced(r rune) bool { return r >= 0x3000 && r <= 0x9fff || r >= 0xff00 && r <= 0xffef }

// readProse drops the markup of prose from tokens, in place, and tells plain
// words from code.
func readProse(tokens []token) []token {
	tokens = dropMarkup(tokens)
	for i := range tokens {
		t := &tokens[i]
		t.plain = t.word && !t.quoted && standsAlone(tokens, i)
		t.initial = t.plain && (i == 0 || t.indent >= 0 || t.text == "I" || isOneOf(tokens[i-1].text, ".!?:-#") ||
			i > 1 && tokens[i-1].text == "," && isOpener(lower(tokens, i-2)))
	}
	if n := len(tokens); n > 1 && isPause(tokens, n-1) {
		return tokens[:n-1]
	}
	return tokens
}

// dropMarkup removes backticks and bold marks, unifies quotes and bullets, and
// joins contractions.
func dropMarkup(tokens []token) []token {
	kept := tokens[:0]
	var inCode, inQuotes, inBold bool
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		t.text = straighten(t.text)
		// joined returns the text of a later token if no space comes before it.
		joined := func(n int) string {
			if i+n < len(tokens) && !tokens[i+n].spaced {
				return straighten(tokens[i+n].text)
			}
			return ""
		}
		switch {
		case t.text == "`":
			inCode = !inCode
			handOn(tokens, i)
			continue
		case t.text == "*" && joined(1) == "*" && !inCode && (inBold || closesBold(tokens[i+2:])):
			inBold = !inBold
			handOn(tokens, i)
			i++
			handOn(tokens, i)
			continue
		case t.text == "\"" && !inCode:
			inQuotes = !inQuotes
		case (t.text == "*" || t.text == "•") && t.indent >= 0 && joined(1) == "" && !inCode:
			t.text = "-"
		case t.word && joined(1) == "'" && isContraction(joined(2)):
			t.text += "'" + joined(2)
			i += 2
		}
		t.quoted = inCode || inQuotes
		kept = append(kept, t)
	}
	return kept
}

// closesBold reports whether a bold span could begin with rest and end soon.
func closesBold(rest []token) bool {
	for i := 1; i+1 < min(len(rest), 64) && !rest[0].spaced; i++ {
		if rest[i].text == "*" && rest[i+1].text == "*" && !rest[i+1].spaced {
			return !rest[i].spaced && rest[0].text != "/" && rest[i-1].text != "/" // not a glob
		}
	}
	return false
}

// handOn gives the white space before a token that is dropped to the next.
func handOn(tokens []token, i int) {
	if i+1 < len(tokens) {
		next := &tokens[i+1]
		next.spaced = next.spaced || tokens[i].spaced
		if next.indent < 0 {
			next.indent = tokens[i].indent
		}
	}
}

func straighten(s string) string {
	switch s {
	case "‘", "’":
		return "'"
	case "“", "”":
		return "\""
	}
	return s
}

func standsAlone(tokens []token, i int) bool {
	begins := i == 0 || tokens[i].spaced
	return begins && (i+1 == len(tokens) || tokens[i+1].spaced || endsPhrase(tokens, i+1, ".,!?:"))
}

// isPause reports whether a token is punctuation that only paces a sentence.
func isPause(tokens []token, i int) bool {
	t := tokens[i]
	return !t.quoted && (t.text == "。" || t.text == "！" || endsPhrase(tokens, i, ".,!") && tokens[i-1].text != ".")
}

func endsPhrase(tokens []token, i int, marks string) bool {
	return i > 0 && !tokens[i].spaced && isOneOf(tokens[i].text, marks) && (i+1 == len(tokens) || tokens[i+1].spaced)
}

func isOneOf(s, symbols string) bool { return len(s) == 1 && strings.IndexByte(symbols, s[0]) >= 0 }
