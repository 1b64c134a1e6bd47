package main

import (
	"strings"
	"testing"
)

func TestTheRepeatIsFoldedAndTheCorrectionIsNot(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, ""); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"30 seconds. [monday#1]", "60 seconds. []", "#4 Refunds need", "distinct by L1", `session "monday"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
