package compact

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/literal"
	"github.com/recap/recap/internal/text"
)

// An outline says how much of a JSON value to show.
type outline struct{ depth, items, keys, runes int }

// previewJSON returns the most generous outline of a JSON document that fits. An
// outline is JSON too.
func previewJSON(result string, room int) (string, bool) {
	result = strings.TrimSpace(result)
	if !strings.HasPrefix(result, "{") && !strings.HasPrefix(result, "[") || !json.Valid([]byte(result)) {
		return "", false
	}
	outlines := [...]outline{
		{6, 64, 128, room / 2}, {6, 16, 64, room / 8}, {5, 8, 48, 200}, {4, 4, 32, 120}, {3, 3, 32, 80}, {3, 1, 24, 60}, {2, 2, 16, 60}, {1, 2, 6, 40},
	}
	root := parseNode("", literal.Value(result), outlines[0].depth, outlines[0])
	for _, o := range outlines {
		var b strings.Builder
		if root.write(&b, o.depth, o, utf8.UTFMax*room); utf8.RuneCountInString(b.String()) <= room && b.Len() <= utf8.UTFMax*room {
			return b.String(), true
		}
	}
	return "", false
}

// A node is a JSON value with as many of its members as any outline shows.
type node struct {
	key     string
	value   literal.Value
	members []node
	count   int // of all members
}

func parseNode(key string, v literal.Value, depth int, most outline) node {
	n := node{key: key, value: v}
	for item := range v.Items() {
		if n.count++; n.count <= most.items && depth > 0 {
			n.members = append(n.members, parseNode("", item, depth-1, most))
		}
	}
	alarms := 0
	for key, item := range v.Fields() {
		if n.count++; depth > 0 && alarms < most.keys && isAlarm(key) {
			n.members = slices.Insert(n.members, alarms, parseNode(key, item, depth-1, most))
			alarms++
		} else if depth > 0 && n.count <= most.keys {
			n.members = append(n.members, parseNode(key, item, depth-1, most))
		}
	}
	return n
}

// isAlarm reports whether a key may tell of a failure, and so goes first.
func isAlarm(key string) bool {
	key = strings.ToLower(key)
	return strings.Contains(key, "error") || strings.HasPrefix(key, "fail") || key == "exception" || key == "stderr" || key == "status"
}

// write gives up once b has more than limit bytes.
func (n *node) write(b *strings.Builder, depth int, o outline, limit int) {
	object := n.value[0] == '{'
	switch {
	case b.Len() > limit:
		return
	case n.value.IsString() && len(n.value) > o.runes:
		b.WriteString(quoteJSON(text.ClipMiddle(n.value.Text(), o.runes)))
		return
	case !object && n.value[0] != '[':
		b.WriteString(string(n.value))
		return
	}
	shown, rest := min(o.items, len(n.members)), `"… %d more"`
	if object {
		shown, rest = min(o.keys, len(n.members)), `"…":"%d more"`
	}
	if depth == 0 {
		shown = 0
	}
	b.WriteByte(n.value[0])
	for i := range n.members[:shown] {
		if i > 0 {
			b.WriteByte(',')
		}
		if object {
			b.WriteString(quoteJSON(text.Clip(n.members[i].key, o.runes)) + ":")
		}
		n.members[i].write(b, depth-1, o, limit)
	}
	if n.count > shown {
		if shown > 0 {
			b.WriteByte(',')
		}
		fmt.Fprintf(b, rest, n.count-shown)
	}
	b.WriteByte(n.value[len(n.value)-1])
}

func quoteJSON(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // any string encodes
	return strings.TrimSuffix(b.String(), "\n")
}
