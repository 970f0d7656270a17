// Prepare writes the examples that train.py learns from, as the very tokens that the
// encoder would read. Run it from the top of the repository:
//
//	go run ./lib/internal/encoder/train/prepare -data DIR -model DIR > examples.jsonl
//
// With files as arguments, it prepares their rows instead.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/encoder/excerpt"
	"github.com/judge/judge/lib/internal/encoder/sentencepiece"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/triage"
)

func main() {
	data := flag.String("data", "", "the `directory` of public data, laid out as docs/how-to/training.md says")
	model := flag.String("model", "", "the `directory` with the pretrained model's files")
	flag.Parse()
	if err := prepare(*data, *model, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "prepare:", err)
		os.Exit(1)
	}
}

// An example is a line of the output.
type example struct {
	Set       string  `json:"set"`
	Tokens    []int32 `json:"tokens"`
	SenderEnd int     `json:"sender_end"`
	Category  int     `json:"category"` // -1 when only Action is known
	Action    bool    `json:"action"`
	// Deciding lists the tokens of the sentences that need action, where that is known.
	Deciding []int `json:"deciding"`
}

// A sample is a row and, if it was joined from several, the text that needs action.
type sample struct {
	corpus.Row
	deciding string
}

func prepare(data, model string, files []string) error {
	file, err := os.ReadFile(filepath.Join(model, "sentencepiece.bpe.model"))
	if err != nil {
		return err
	}
	tokenizer, err := sentencepiece.Parse(file)
	if err != nil {
		return err
	}
	samples, err := read(data, files)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for _, s := range samples {
		e, usable := s.example(tokenizer)
		if !usable {
			continue
		}
		if err := json.NewEncoder(out).Encode(e); err != nil {
			return err
		}
	}
	return out.Flush()
}

func read(data string, files []string) ([]sample, error) {
	if len(files) > 0 {
		rows, err := corpus.Read(files...)
		return asSamples(rows), err
	}
	rows, err := corpus.Training("testdata/training", data)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(corpus.Only(rows, corpus.Learning), corpus.Row.Disputed)
	return append(asSamples(rows), joined(rows)...), nil
}

func asSamples(rows []corpus.Row) []sample {
	samples := make([]sample, len(rows))
	for i, row := range rows {
		samples[i].Row = row
	}
	return samples
}

// example returns a sample's tokens and labels. It is not usable if it has no words,
// or if the words that need action were left out.
func (s sample) example(tokenizer *sentencepiece.Tokenizer) (e example, usable bool) {
	message := prepared.New(new(s.Message()))
	read := excerpt.Of(&message, tokenizer)
	e = example{
		Set:       s.Set,
		Tokens:    read.Tokens,
		SenderEnd: read.SenderEnd,
		Category:  slices.Index(triage.ScheduleEN().Names(), s.Label),
		Action:    s.Action,
		Deciding:  []int{},
	}
	if s.deciding == "" {
		return e, len(read.Spans) > 0
	}
	const shortestTelling = 9 // bytes; a shorter sentence may occur anywhere
	for _, span := range read.Spans {
		if len(span.Sentence) >= shortestTelling && strings.Contains(s.deciding, span.Sentence) {
			for i := span.From; i < span.To; i++ {
				e.Deciding = append(e.Deciding, i)
			}
		}
	}
	return e, len(e.Deciding) > 0
}
