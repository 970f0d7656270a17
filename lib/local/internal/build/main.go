// Build trains the shipped weights. Run it from the top of the repository:
//
//	go run ./lib/local/internal/build -data DIR
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/local/internal/shipped"
)

func main() {
	data := flag.String("data", "", "the `directory` of public data, laid out as docs/how-to/training.md says")
	out := flag.String("out", "lib/local/weights", "the `directory` to write en.bin and ko.bin to")
	forTuning := flag.Bool("for-tuning", false, "leave out the rows that are for tuning or set aside")
	flag.Parse()
	if err := build(*data, *out, *forTuning); err != nil {
		fmt.Fprintln(os.Stderr, "build:", err)
		os.Exit(1)
	}
}

func build(data, out string, forTuning bool) error {
	rows, err := corpus.Training("testdata/training", data)
	if err != nil {
		return err
	}
	if forTuning {
		rows = corpus.Only(rows, corpus.Learning)
	}
	for _, part := range shipped.Train(rows) {
		name := "en.bin"
		if part.Korean {
			name = "ko.bin"
		}
		if err := os.WriteFile(filepath.Join(out, name), part.Append(nil), 0o644); err != nil {
			return err
		}
	}
	return nil
}
