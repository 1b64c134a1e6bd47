// Package dedup finds messages that repeat one another, so that search results
// can show one and list the rest. It never removes anything.
//
// A [Cascade] compares two messages in three tiers. Each tier measures how alike
// they look, and then confirms word by word that they say the same:
//
//	L0  equal hashes          only layout differs
//	L1  MinHash and Jaccard   only fillers, contractions and plain synonyms differ
//	L2  cosine                only those and grammar differ
//
// The confirmation lists what may differ, not what may not. So a changed number,
// negation, name or order, in any language, keeps two messages apart however
// high they score. Of two that are folded, the later is shown.
//
// An [Index] finds what a new message repeats at a cost that does not grow,
// [Cascade.Sweep] is the offline pass, and a [Monitor] demotes a tier whose folds
// are reported as wrong. The Engine applies them all to its archive, so a host needs
// this package only for its [Options] and its [Report].
package dedup
