// Package sessions holds the invented conversation that the examples work on.
package sessions

import _ "embed"

// Refunds is a session file in pi's format, in which an agent adds partial
// refunds to a shop.
//
//go:embed refunds.jsonl
var Refunds []byte
