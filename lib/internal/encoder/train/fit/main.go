// Fit chooses how the encoder and the embedded classifier are combined. It does so on the
// tuning rows, which the adapter has not seen, with embedded weights that have not seen
// them either. It prints the combination, and on stderr how each judge does on those rows
// and on the rows that are set aside. Run it from the top of the repository, with the
// encoder installed:
//
//	go run ./lib/local/internal/build -data DIR -for-tuning -out WEIGHTS
//	go run ./lib/internal/encoder/train/fit -data DIR -weights WEIGHTS > combination.json
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/encoder"
	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/local"
)

func main() {
	data := flag.String("data", "", "the `directory` of public data, laid out as docs/how-to/training.md says")
	weights := flag.String("weights", "", "the `directory` of embedded weights that were built -for-tuning")
	flag.Parse()
	if err := run(*data, *weights); err != nil {
		fmt.Fprintln(os.Stderr, "fit:", err)
		os.Exit(1)
	}
}

// A judged is a row with what each judge made of it.
type judged struct {
	corpus.Row
	message prepared.Message
	opinion local.Opinion
	reading encoder.Reading
	inputs  encoder.Inputs
}

func run(data, weights string) error {
	rows, err := corpus.Training("testdata/training", data)
	if err != nil {
		return err
	}
	classifier, err := load(weights)
	if err != nil {
		return err
	}
	dir, err := installed.DefaultDir()
	if err != nil {
		return err
	}
	if err := dir.Check(); err != nil {
		return err
	}
	readings := store.New(filepath.Join(weights, "readings.db"))
	defer readings.Close()
	reader := encoder.New(encoder.Options{Dir: dir, State: readings, Now: time.Now})

	tuning := judge(corpus.Only(rows, corpus.Tuning), classifier, reader)
	combination := fit(tuning)
	report("Tuning", tuning, classifier, combination)
	report("Set aside", judge(corpus.Only(rows, corpus.SetAside), classifier, reader), classifier, combination)

	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(combination)
}

func load(dir string) (*local.Classifier, error) {
	var file []byte
	for _, name := range []string{"en.bin", "ko.bin"} {
		part, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		file = append(file, part...)
	}
	weights, err := local.Load(file)
	if err != nil {
		return nil, err
	}
	return local.New(local.Options{Weights: weights})
}

func judge(rows []corpus.Row, classifier *local.Classifier, reader *encoder.Encoder) []*judged {
	var all []*judged
	var messages []*prepared.Message
	for _, row := range rows {
		j := &judged{Row: row, message: prepared.New(new(row.Message()))}
		j.opinion = classifier.Assess(&j.message)
		if _, ok := j.opinion.Words(); ok {
			all = append(all, j)
			messages = append(messages, &j.message)
		}
	}
	for i, reading := range reader.Read(messages) {
		j := all[i]
		words, _ := j.opinion.Words()
		j.reading = reading
		j.inputs = encoder.InputsOf(&j.message, &reading, words)
	}
	return all
}

func report(title string, rows []*judged, classifier *local.Classifier, combination encoder.Combination) {
	type tallies struct{ embedded, encoder, both accuracy.Tally }
	sets := map[string]*tallies{}
	for _, j := range rows {
		name := j.Set
		if j.Language != "" && j.Language != "en" && j.Language != "ko" {
			name = "other languages"
		}
		if sets[name] == nil {
			sets[name] = new(tallies)
		}
		words, _ := j.opinion.Words()
		alone := local.Revision{LogOdds: j.inputs.Encoder, Scores: j.reading.Scores[:]}
		truth := accuracy.Truth{Category: j.Label, Action: j.Action}
		sets[name].embedded.Add(truth, j.opinion.Verdict)
		sets[name].encoder.Add(truth, classifier.Revise(&j.message, &j.opinion, alone).Verdict)
		both := combination.Revise(&j.message, &j.reading, words)
		sets[name].both.Add(truth, classifier.Revise(&j.message, &j.opinion, both).Verdict)
	}
	fmt.Fprintf(os.Stderr, "\n%-16s %5s %9s %8s %6s %7s %10s\n",
		title, "rows", "embedded", "encoder", "both", "unsure", "dismissed")
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		t := sets[name]
		both := t.both.Report()
		fmt.Fprintf(os.Stderr, "%-16s %5d %9.3f %8.3f %6.3f %6.1f%% %9.1f%%\n", name, both.Records,
			t.embedded.Report().F1, t.encoder.Report().F1, both.F1, 100*both.Unsure, 100*both.SilentlyDismissed)
	}
}
