package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recap/recap/compact"
)

// A setting binds a name to the field that it sets.
type setting struct {
	name  string
	parse func(text string) error
}

// settings lists them all. docs/settings.md describes each. A name that ends in Key
// or Headers holds a secret.
func (c *Config) settings() []setting {
	o := &c.options
	return append([]setting{
		{"dir", verbatim(&c.dir)},
		{"auto", negated(&c.ManualOnly)},
		{"widget", negated(&c.NoWidget)},
		{"timings", into(&c.Timings, parseBool)},

		{"tier", into(&o.Trigger.Threshold, compact.ParseTier)},
		{"threshold", c.threshold},
		{"keepTokens", count(&o.Keep.Tokens)},
		{"keepUserMessages", countOrNone(&o.Keep.UserMessages)},
		{"summaryLength", count(&o.SummaryLength)},
		{"prune", negated(&o.Prune.Off)},
		{"previewLength", countOrNone(&o.Prune.Oversized)},

		{"index", negated(&o.Recall.Lite)},
		{"snippetWidth", count(&o.Recall.SnippetWidth)},
		{"hints", negated(&o.Recall.Hints.Off)},
		{"hintCount", count(&o.Recall.Hints.Max)},
		{"hintGate", count(&o.Recall.Hints.Gate)},

		{"compactor", choice(&c.compactor, distillName, twophaseName, selfName)},
		{"firstHint", count(&c.self.FirstHint)},
		{"models", list(&c.models)},
		{"verdictModels", list(&c.verdictModels)},
		{"modelTimeout", duration(&c.twophase.Timeout)},
		{"batchSize", count(&c.twophase.BatchSize)},
		{"textLength", count(&c.twophase.TextRunes)},
		{"argsLength", count(&c.twophase.ArgsRunes)},
		{"resultLength", count(&c.twophase.ResultRunes)},
		{"chatUrl", verbatim(&c.chat.URL)},
		{"chatKey", verbatim(&c.chat.Key)},
		{"chatWindow", count(&c.chatWindow)},
	}, slices.Concat(c.semanticSettings(), c.memorySettings())...)
}

// threshold takes tokens, or a share of the room such as "70%".
func (c *Config) threshold(text string) error {
	trigger := &c.options.Trigger
	digits, share := strings.CutSuffix(text, "%")
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil || n <= 0 || share && n > 100:
		return errors.New("want a number of tokens, or 1% to 100%")
	case share:
		trigger.Threshold, trigger.Fraction = 0, float64(n)/100
	default:
		trigger.Threshold = n
	}
	return nil
}

// into returns a parser that stores its result only if there is no error.
func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
}

func verbatim(field *string) func(string) error {
	return into(field, func(text string) (string, error) { return text, nil })
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, errors.New("want true or false")
}

// negated is for a setting that is on by default, whose field says "off".
func negated(field *bool) func(string) error {
	return into(field, func(text string) (bool, error) {
		on, err := parseBool(text)
		return !on, err
	})
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n <= 0 {
		return 0, errors.New("want a whole number above zero")
	}
	return int(n), nil
}

func count(field *int) func(string) error { return into(field, parseCount) }

// countOrNone is for a field whose zero is its default, and which is negative for none.
func countOrNone(field *int) func(string) error {
	return into(field, func(text string) (int, error) {
		if text == "0" {
			return -1, nil
		}
		return parseCount(text)
	})
}

func duration(field *time.Duration) func(string) error {
	return into(field, func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil || d <= 0 {
			return 0, errors.New(`want a time such as "30s"`)
		}
		return d, nil
	})
}

func choice[T ~string](field *T, choices ...T) func(string) error {
	return into(field, func(text string) (T, error) {
		if !slices.Contains(choices, T(text)) {
			return "", fmt.Errorf("want one of %v", choices)
		}
		return T(text), nil
	})
}

// list takes a JSON array of names, or names with commas between.
func list(field *[]string) func(string) error {
	return into(field, func(text string) (names []string, _ error) {
		if !strings.HasPrefix(text, "[") {
			names = strings.Split(text, ",")
		} else if json.Unmarshal([]byte(text), &names) != nil {
			return nil, errors.New("want a list of names")
		}
		var distinct []string
		for _, name := range names {
			if name = strings.TrimSpace(name); name != "" && !slices.Contains(distinct, name) {
				distinct = append(distinct, name)
			}
		}
		return distinct, nil
	})
}
