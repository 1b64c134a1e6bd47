package durable

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/linear"
	"github.com/recap/recap/internal/terms"
)

// The sorts of feature. Weights must be fitted again if these change.
const (
	bySign linear.Feature = iota + 1
	byLength
	byWord
	byOpening
	byPrefix
	bySuffix
	byPair
	byTriple
	byNeighbour
)

// Features returns what the classifier sees of a sentence: its words, alone and in
// company, and the classes of words that the rules know.
func Features(sentence string) []linear.Feature {
	return featuresOf(sentence, intent.Classify(sentence))
}

func featuresOf(sentence string, said intent.Statement) []linear.Feature {
	w := intent.Normalize(withoutURLs(sentence))
	found := make([]linear.Feature, 0, len(sentence)+32)
	words := make([]linear.Feature, 1, len(sentence)/3+2) // between two zeros
	for field := range strings.FieldsSeq(string(w)) {
		for field != "" {
			word := firstWord(field)
			field, words = field[len(word):], append(words, linear.Word(word))
			if utf8.RuneCountInString(word) > 4 { // so that a word's forms and misspellings have something in common
				runes := []rune(word)
				found = append(found, byPrefix.And(linear.Word(string(runes[:4]))), bySuffix.And(linear.Word(string(runes[len(runes)-3:]))))
			}
		}
	}
	words = append(words, 0)
	for i, word := range words {
		found = append(found, byWord.And(word))
		if i <= 3 {
			found = append(found, byOpening.And(word))
		}
		if i >= 1 {
			found = append(found, byPair.And(words[i-1]).And(word))
		}
		if i >= 2 {
			found = append(found, byTriple.And(words[i-2]).And(words[i-1]).And(word), byNeighbour.And(words[i-2]).And(word))
		}
	}
	found = append(found, byLength.And(linear.Feature(bits.Len(uint(len(words)*len(words))))), bySign.And(linear.Feature(said.Kind)).And(linear.Feature(said.Stance)))
	for i, holds := range [...]bool{
		marked(w), momentary(w), secondhand(w), specifies(w), particular(w), aboutPractice(w),
		w.Has(doubts), w.Has(troubles), w.Has(slips), w.Has(records), knownTool(sentence), namesPlace(sentence),
	} {
		if holds {
			found = append(found, bySign.And(linear.Feature(i)))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// firstWord takes each character of a script without spaces for a word.
func firstWord(field string) string {
	switch at := strings.IndexFunc(field, terms.Unspaced); {
	case at < 0:
		return field
	case at > 0:
		return field[:at]
	default:
		_, size := utf8.DecodeRuneInString(field)
		return field[:size]
	}
}

// withoutURLs makes one word of each address, whose parts would drown the others.
func withoutURLs(sentence string) string {
	if !strings.Contains(sentence, "://") {
		return sentence
	}
	fields := strings.Fields(sentence)
	for i, field := range fields {
		if strings.Contains(field, "://") {
			fields[i] = "https"
		}
	}
	return strings.Join(fields, " ")
}
