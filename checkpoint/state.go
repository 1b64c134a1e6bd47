// Package checkpoint folds a conversation into the state that survives compaction.
package checkpoint

import "github.com/recap/recap/transcript"

// State is what is known after the messages from First to Last.
type State struct {
	First, Last transcript.ID
}
