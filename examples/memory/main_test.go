package main

import (
	"strings"
	"testing"
)

func TestTheSecondSessionIsToldWhatTheFirstSettled(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for want, times := range map[string]int{
		"<project-memory>": 1, `monday#3: "The staging database runs on port 5433."`: 1, "superseded by 3": 1, "Don't commit yet": 1,
	} {
		if strings.Count(out.String(), want) != times {
			t.Errorf("want %q %d times in\n%s", want, times, &out)
		}
	}
}
