// Package toolarg builds tools whose arguments are decoded strictly, with
// errors from which a model can correct its call.
package toolarg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/recap/recap/transcript"
)

// MaxBytes is the most that a call's arguments may take.
const MaxBytes = 1 << 20

// Tool returns a tool that decodes its arguments into an A for run.
func Tool[A any](name, description, schema string, run func(context.Context, A) (string, error)) transcript.Tool {
	return transcript.Tool{
		Name:        name,
		Description: description,
		Schema:      json.RawMessage(schema),
		Run: func(ctx context.Context, raw json.RawMessage) (string, error) {
			var args A
			if err := Decode(raw, &args); err != nil {
				return "", fmt.Errorf("%s: %w. Call it again with arguments that fit this schema: %s", name, err, strings.Join(strings.Fields(schema), " "))
			}
			return run(ctx, args)
		},
	}
}

// Decode reads one JSON object into args and refuses unknown fields. Blank
// input is the empty object.
func Decode(raw []byte, args any) error {
	if len(raw) > MaxBytes {
		return fmt.Errorf("the arguments take %d bytes, over the limit of %d", len(raw), MaxBytes)
	}
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.DisallowUnknownFields()
	err := dec.Decode(args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("the arguments must be a JSON object, not a JSON %s", wrong.Value)
		}
		return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if dec.More() {
		return errors.New("there is text after the JSON object")
	}
	return nil
}
