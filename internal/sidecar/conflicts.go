package sidecar

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// check reports what pi lets an extension see of others that compact: their
// packages, tools and commands, and the compactions that they left.
func (s *session) check(_ context.Context, in invocation) (string, error) {
	var found []string
	for _, raw := range in.Packages {
		var p struct{ Source string }
		if json.Unmarshal(raw, &p.Source) != nil {
			_ = json.Unmarshal(raw, &p) // anything else has no source
		}
		if compacts(p.Source) {
			found = append(found, fmt.Sprintf("The package %s may compact too. To remove it: pi remove %[1]s", p.Source))
		}
	}

	ours := ownSource(in.Offers)
	for _, o := range in.Offers {
		switch {
		case o.Source == ours:
		case o.Kind == "tool" && slices.Contains(s.toolNames(), o.Name):
			found = append(found, fmt.Sprintf("The tool %s of %s replaces recap's.", o.Name, o.Source))
		case compacts(o.Name) || o.Kind == "command" && strings.HasPrefix(o.Name, "recap:"):
			found = append(found, fmt.Sprintf("The %s %s of %s overlaps with recap.", o.Kind, o.Name, o.Source))
		}
	}

	if latest := s.mirror.leaf.summary; latest != nil && !latest.own {
		found = append(found, "The latest compaction on this branch was not recap's. If recap was running, another extension overrode it.")
	}
	if len(found) == 0 {
		return "No conflicts found.", nil
	}
	return strings.Join(found, "\n"), nil
}

// ownSource returns the file that this extension was loaded from.
func ownSource(offers []offer) string {
	for _, o := range offers {
		if strings.HasPrefix(o.Name, "recap") && strings.HasSuffix(o.Source, "recap.ts") {
			return o.Source
		}
	}
	return ""
}

func compacts(name string) bool {
	name = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	return strings.Contains(name, "compact") || strings.Contains(name, "distill")
}

func (s *session) toolNames() (names []string) {
	for _, tool := range s.tools {
		names = append(names, tool.Name)
	}
	return names
}
