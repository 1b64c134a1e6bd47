// Fit writes the weights of package durable's classifier.
//
//	go run ./internal/durable/fit internal/durable/weights FILE...
//
// Each line of a file is a label, a space and a sentence. The label is p, d or f for
// a preference, decision or fact that lasts, and - for any other sentence. Other
// lines are skipped. A file that is named twice counts twice.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/internal/linear"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: fit FOLDER FILE...")
		os.Exit(2)
	}
	if err := fit(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "fit:", err)
		os.Exit(1)
	}
}

func fit(dir string, files []string) error {
	var lasting, preference, decision []linear.Example
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(data)) {
			label, sentence, _ := strings.Cut(strings.TrimSpace(line), " ")
			features := durable.Features(sentence)
			switch label {
			case "d", "f":
				decision = append(decision, linear.Example{Features: features, Positive: label == "d"})
				fallthrough
			case "p":
				preference = append(preference, linear.Example{Features: features, Positive: label == "p"})
				fallthrough
			case "-":
				lasting = append(lasting, linear.Example{Features: features, Positive: label != "-"})
			}
		}
	}
	write := func(name string, examples []linear.Example, size int) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(linear.Fit(examples, size)), 0o600)
	}
	return errors.Join(write("lasting", lasting, 40_000), write("preference", preference, 4000), write("decision", decision, 4000))
}
