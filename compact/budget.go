package compact

// A Budget is a hard limit on text, in both code points and estimated tokens.
type Budget struct {
	Runes  int
	Tokens int
}
