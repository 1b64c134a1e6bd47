package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/internal/linear"
)

func TestEachModelLearnsItsLabel(t *testing.T) {
	dir := t.TempDir()
	if err := fit(dir, []string{"../testdata/messages.txt", "../testdata/messages.txt"}); err != nil {
		t.Fatal(err)
	}
	for name, sentences := range map[string][2]string{
		"lasting":    {"Never push to main.", "Don't commit yet."},
		"preference": {"Never push to main.", "We decided to store money as integer cents."},
		"decision":   {"We decided to store money as integer cents.", "The staging database runs on port 5433."},
	} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		yes, no := linear.Model(data).Score(durable.Features(sentences[0])), linear.Model(data).Score(durable.Features(sentences[1]))
		if yes <= no {
			t.Errorf("%s gives %q the scores %.1f and %.1f", name, sentences, yes, no)
		}
	}
}
