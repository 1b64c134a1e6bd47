package repeats

import (
	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Tally returns how many of a session's messages have been compared so far, and
// how many of those fold into a later one. It reads no message.
func Tally(tx store.Tx, session int) (compared, folded int, _ error) {
	err := printsBucket.Each(tx, bucket.Key{session}, func(key bucket.Key, _ []byte) error {
		compared = key[len(key)-1]
		return nil
	})
	if err != nil || compared == 0 {
		return 0, 0, err
	}
	made, err := decisionsOf(tx, session)
	return compared, min(compared, countFolded(made, session)), err
}

func countFolded(made []dedup.Decision, session int) int {
	folded := map[transcript.ID]bool{}
	for _, d := range made {
		if d.Outcome == dedup.Folded && !d.Reported && d.Earlier.Session == session {
			folded[d.Earlier.ID] = true
		}
	}
	return len(folded)
}
