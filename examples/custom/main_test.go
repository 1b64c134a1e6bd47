package main

import (
	"testing"

	"github.com/recap/recap/compact/compacttest"
)

func TestLogbook(t *testing.T) {
	compacttest.Run(t, Logbook{})
}
