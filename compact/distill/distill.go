// Package distill summarises a conversation without calling a model.
package distill

import (
	"context"
	"fmt"
	"strings"

	"github.com/recap/recap/compact"
)

// Compactor writes the story from the checkpoint. The zero value is ready to use.
type Compactor struct{}

// Compact implements [compact.Compactor].
func (Compactor) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	var b strings.Builder
	b.WriteString("## Requests, oldest first")
	for _, r := range req.State.Requests {
		fmt.Fprintf(&b, "\n- %v %q", r.ID, r.Text)
	}
	return compact.Result{Text: req.Budget.Clip(b.String()), Path: "distill"}, ctx.Err()
}
