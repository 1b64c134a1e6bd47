// Package recall finds what was said earlier in a conversation.
//
// A [History] reads an archive in four ways: [History.Search] ranks messages by
// their words, [History.Grep] matches a pattern, [History.Expand] returns an
// original, and [History.Summaries] finds earlier summaries. [History.Tools]
// offers the same to a model, and [History.Hints] points it unasked to messages
// that bear on what the user just said.
//
// The index lives in the store and lags the archive until a search needs it, so
// an ordinary turn pays nothing. Secrets are masked before text is indexed,
// matched or quoted. Only expanding a message of one's own session shows them.
//
// A host reaches all of this through recap's Engine, and needs this package for
// its queries, results and options.
package recall
