// Package redact replaces secrets in text with [Mask].
//
// It knows a secret by its shape (a vendor's prefix, a JWT, a private key) or
// by its place (in a URL, after a header, assigned to a telling name). A random
// string with neither is left alone, since hashes and ids look the same.
package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
)

// Mask stands in the place of a secret.
const Mask = "[REDACTED]"

// maxPasses bounds the passes over one text. Masking a secret can expose the
// edge of its neighbour, so a text that changed is scanned again.
const maxPasses = 8

// String returns s with its secrets masked. It takes linear time, and does not
// allocate if s has none.
func String(s string) string {
	for range maxPasses {
		masked, changed := mask(s)
		if !changed {
			break
		}
		s = masked
	}
	return s
}

// Reply is [String] for what a server answered. It may echo the key that was sent,
// which is masked whatever it looks like.
func Reply(body []byte, key string) string {
	s := string(body)
	if key != "" {
		s = strings.ReplaceAll(s, key, Mask)
	}
	return String(s)
}

// Message returns m with the secrets in its texts and arguments masked, and
// leaves m itself unchanged. Arguments that were valid JSON still are. A message
// that changed has no Native value, which would hold the original.
func Message(m transcript.Message) transcript.Message {
	shared := true
	for i := range m.Parts {
		p := &m.Parts[i]
		text, args := String(p.Text), arguments(p.Args)
		if text == p.Text && args == p.Args {
			continue
		}
		if shared {
			m.Parts, m.Native, shared = slices.Clone(m.Parts), nil, false
		}
		m.Parts[i].Text, m.Parts[i].Args = text, args
	}
	return m
}

func arguments(args string) string {
	masked := String(args)
	if !hidden(masked) && (masked == args || json.Valid([]byte(masked))) || !json.Valid([]byte(args)) {
		return masked
	}
	// Escapes hid a secret, or a mask replaced a number or crossed a string's end,
	// so mask value by value.
	dec := json.NewDecoder(strings.NewReader(args))
	dec.UseNumber()
	var tree any
	_ = dec.Decode(&tree) // valid, as checked above
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(maskValue("", tree)) // what was decoded can be encoded
	return strings.TrimSuffix(b.String(), "\n")
}

// hidden reports whether escapes that the scanner does not read, such as \u003e
// for ">", keep a secret from it.
func hidden(args string) bool {
	if !strings.Contains(args, `\u`) && !strings.Contains(args, `\t`) {
		return false
	}
	return cues().first(jsonscan.Unescape(args)).to > 0
}

// maskValue masks a decoded JSON value, which an object holds under name.
func maskValue(name string, v any) any {
	switch v := v.(type) {
	case map[string]any:
		masked := make(map[string]any, len(v))
		for key, item := range v {
			if String(key) != key {
				masked[Mask] = Mask
			} else {
				masked[key] = maskValue(key, item)
			}
		}
		return masked
	case []any:
		for i, item := range v {
			v[i] = maskValue("", item)
		}
	case string:
		if v = String(v); secretField(name, `"`+v+`"`) && !strings.Contains(v, Mask) {
			return Mask
		}
		return v
	case json.Number:
		if secretField(name, v.String()) {
			return Mask
		}
	}
	return v
}

func secretField(name, value string) bool {
	_, changed := mask(`"` + name + `":` + value)
	return changed
}
