package checkpoint

// Declared is the state that an agent or its host wrote down on purpose. It is
// not folded from messages, so no prose can change it.
type Declared struct {
	Objective string `json:"objective,omitempty"`
}

// Lines renders the state for a summary, with each task's readiness judged
// against l. It returns nothing for the zero value.
func (d Declared) Lines(l *Ledger) []string {
	if d.Objective == "" {
		return nil
	}
	return []string{"Objective: " + d.Objective}
}
