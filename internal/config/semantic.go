package config

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/recap/recap"
	"github.com/recap/recap/dedup"
	"github.com/recap/recap/embed"
)

func (c *Config) semanticSettings() []setting {
	o := &c.options.Semantic
	tier := func(mode *dedup.Mode) func(string) error { return choice(mode, dedup.On, dedup.Off, dedup.MarkOnly) }
	return []setting{
		{"embeddingUrl", verbatim(&c.embeddingURL)},
		{"embeddingModel", verbatim(&c.embedding.Model)},
		{"embeddingKey", verbatim(&c.embedding.Key)},
		{"embeddingHeaders", into(&c.embedding.Header, parseHeader)},
		{"embeddingDim", count(&c.embedding.Dimension)},
		{"embeddingTimeout", duration(&o.Timeout)},
		{"trigram", into(&o.Trigram, parseBool)},
		{"diversity", share(&o.Diversity)},

		{"inline", countOrNone(&o.Inline)},
		{"inlineFloor", share(&o.Floor)},
		{"crossProject", into(&o.CrossProject, parseBool)},
		{"crossProjectFloor", share(&o.CrossProjectFloor)},
		{"tree", choice(&o.Tree, recap.TreeOff, recap.TreeShadow, recap.TreeServe)},

		{"dedupExact", tier(&o.Dedup.L0)},
		{"dedupNear", tier(&o.Dedup.L1)},
		{"dedupSemantic", tier(&o.Dedup.L2)},
		{"dedupJaccard", share(&o.Dedup.Jaccard)},
		{"dedupCosine", share(&o.Dedup.Cosine)},
		{"dedupSweepCosine", share(&o.Dedup.SweepCosine)},
		{"dedupFalsePositives", share(&o.Dedup.FalsePositives)},
		{"dedupCanary", duration(&o.Dedup.Canary)},
	}
}

// embedder returns nil unless a server is named.
func (c *Config) embedder() (embed.Embedder, error) {
	if c.embeddingURL == "" {
		return nil, nil
	}
	return embed.NewHTTP(c.embeddingURL, &c.embedding)
}

func share(field *float64) func(string) error {
	return into(field, func(text string) (float64, error) {
		if x, err := strconv.ParseFloat(text, 64); err == nil && x > 0 && x <= 1 {
			return x, nil
		}
		return 0, errors.New("want a number above 0 and at most 1")
	})
}

func parseHeader(text string) (http.Header, error) {
	var values map[string]string
	if json.Unmarshal([]byte(text), &values) != nil {
		return nil, errors.New("want a JSON object of strings")
	}
	header := http.Header{}
	for name, value := range values {
		header.Set(name, value)
	}
	return header, nil
}
