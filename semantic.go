package recap

// SemanticOptions configure semantic. The zero value is the default.
type SemanticOptions struct{}

type semanticState struct{}

func (e *Engine) openSemantic() (feature, error) { return feature{name: "semantic"}, nil }
