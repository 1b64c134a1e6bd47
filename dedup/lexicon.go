package dedup

import (
	"strings"
	"sync"
)

// The lexicon is English. Other languages lose nothing by that: a word that is
// not listed here must stay the same.

func isNegation(word string) bool {
	word = strings.ToLower(word)
	switch word {
	case "no", "not", "never", "none", "nothing", "neither", "nor", "without", "cannot", "stop":
		return true
	}
	return strings.HasSuffix(word, "n't")
}

func isPadding(word string) bool {
	switch word {
	case "please", "kindly", "really", "actually", "basically", "simply", "just", "very":
		return true
	}
	return false
}

// isOpener reports whether a word says nothing when it stands before a comma.
func isOpener(word string) bool {
	switch word {
	case "ok", "OK", "okay", "alright", "so", "well", "hey", "hi", "great", "sure", "thanks":
		return true
	}
	return false
}

func isModal(word string) bool { return word == "can" || word == "could" || word == "would" }

func isNamingWord(word string) bool {
	switch word {
	case "rename", "renamed", "name", "named", "called", "call", "spell", "spelled", "typo", "word", "wording", "say", "label", "title":
		return true
	}
	return false
}

func takesClause(word string) bool {
	switch word {
	case "think", "note", "sure", "ensure", "means", "shows", "seems", "so", "found", "verify", "check", "confirm", "confirmed", "see", "know", "noticed", "said", "says":
		return true
	}
	return false
}

func isContraction(ending string) bool {
	switch strings.ToLower(ending) {
	case "t", "s", "re", "ve", "ll", "m", "d":
		return true
	}
	return false
}

// expand spells out a contraction that can mean only one thing.
func expand(word string) (first, second string, ok bool) {
	switch word {
	case "can't", "cannot":
		return "can", "not", true
	case "won't":
		return "will", "not", true
	case "let's":
		return "let", "us", true
	case "it's", "that's", "there's", "here's", "what's":
		return strings.TrimSuffix(word, "'s"), "is", true
	}
	first, ending, _ := strings.Cut(word, "'")
	switch ending {
	case "t":
		return strings.TrimSuffix(first, "n"), "not", true
	case "re":
		second = "are"
	case "ve":
		second = "have"
	case "ll":
		second = "will"
	case "m":
		second = "am"
	}
	if first == "I" {
		first = "i"
	}
	return first, second, second != ""
}

// synonyms maps each word to the first of its group.
var synonyms = sync.OnceValue(func() map[string]string {
	first := map[string]string{}
	for group := range strings.FieldsSeq(synonymGroups) {
		words := strings.Split(group, "/")
		for _, word := range words {
			first[word] = words[0]
		}
	}
	return first
})

// Words that programmers use for different things, such as error and warning or
// update and upgrade, are not synonyms.
const synonymGroups = `
because/since but/however although/though while/whilst among/amongst toward/towards
about/approximately/roughly almost/nearly maybe/perhaps/possibly probably/likely
usually/normally/typically often/frequently sometimes/occasionally immediately/instantly
currently/presently previously/earlier afterwards/afterward completely/entirely/fully/totally
correctly/properly quickly/rapidly mostly/mainly/largely enough/sufficient
also/additionally therefore/thus/hence inside/within until/till everything/all each/every
big/large/huge small/little/tiny fast/quick simple/easy/straightforward hard/difficult
wrong/incorrect whole/entire extra/additional needed/required/necessary unneeded/unnecessary
same/identical several/multiple good/fine strange/odd/weird important/essential/crucial
problem/issue problems/issues way/approach folder/directory folders/directories
repo/repository repos/repositories docs/documentation config/configuration app/application
info/information mistake/blunder reason/cause goal/aim/objective
fix/repair/resolve fixes/repairs/resolves fixed/repaired/resolved fixing/repairing/resolving
start/begin starts/begins started/began starting/beginning
finish/complete finishes/completes finished/completed/done
remove/delete removes/deletes removed/deleted removing/deleting
change/modify/alter changes/modifies/modifications changed/modified/altered changing/modifying
check/verify/confirm checks/verifies checked/verified/confirmed checking/verifying
run/execute runs/executes ran/executed running/executing
use/utilize/utilise uses/utilizes used/utilized using/utilizing
show/display shows/displays showed/displayed showing/displaying
need/require needs/requires keep/retain/preserve keeps/retains/preserves kept/retained/preserved
happen/occur happens/occurs happened/occurred happening/occurring
seem/appear seems/appears think/believe try/attempt tried/attempted trying/attempting
choose/pick chose/picked find/locate found/located/discovered
examine/inspect/investigate examining/inspecting/investigating
allow/permit allows/permits allowed/permitted help/assist continue/proceed
explain/describe contain/include contains/includes want/wish pass/succeed passes/succeeds passed/succeeded
`
