package recap

// RecallOptions configure recall. The zero value is the default.
type RecallOptions struct{}

type recallState struct{}

func (e *Engine) openRecall() (feature, error) { return feature{name: "recall"}, nil }
