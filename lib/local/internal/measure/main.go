// Measure prints the figures of docs/design/figures.md. Run it from the top of the
// repository, with fasttext on PATH for the comparison:
//
//	go run ./lib/local/internal/measure -data DIR [unseen] [corrections]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func main() {
	data := flag.String("data", "", "the `directory` of public data, laid out as docs/how-to/training.md says")
	flag.Parse()
	if err := measure(*data, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func measure(data string, wanted []string) error {
	training, err := corpus.Training("testdata/training", data)
	if err != nil {
		return err
	}
	for _, part := range []struct {
		name string
		run  func(data string, training []corpus.Row) error
	}{
		{name: "unseen", run: measureUnseen},
		{name: "corrections", run: measureCorrections},
	} {
		if len(wanted) == 0 || slices.Contains(wanted, part.name) {
			if err := part.run(data, training); err != nil {
				return err
			}
		}
	}
	return nil
}

// An outcome is a row with our verdict and, if it is installed, fastText's.
type outcome struct {
	corpus.Row
	ours triage.Verdict
	peer *triage.Verdict
}

func (o outcome) truth() accuracy.Truth { return accuracy.Truth{Category: o.Label, Action: o.Action} }

// judge gives rows their verdicts from these weights, and from a fastText that
// has learned from the same training rows.
func judge(weights *local.Weights, training, rows []corpus.Row) ([]outcome, error) {
	classifier, err := local.New(local.Options{Weights: weights, Zone: time.UTC})
	if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(rows))
	for i, row := range rows {
		outcomes[i].Row = row
		outcomes[i].ours, _ = classifier.Classify(context.Background(), row.Message())
	}
	return outcomes, askFastText(training, outcomes)
}

func header(title string, columns ...string) {
	fmt.Printf("\n%s\n\n| %s |\n%s|\n", title, strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
}

// printScores prints a line for each set of rows.
func printScores(title string, outcomes []outcome) {
	header(title, "Rows", "Count", "Precision", "Recall", "F1", "fastText F1", "Always action F1",
		"Right category", "Unsure", "Silently dismissed", "False alerts", "fastText's")
	for _, set := range bySet(outcomes) {
		var ours, peer accuracy.Tally
		for _, o := range set {
			ours.Add(o.truth(), o.ours)
			if o.peer != nil {
				peer.Add(o.truth(), *o.peer)
			}
		}
		r := ours.Report()
		p := peer.Report()
		category := ""
		if r.RightCategory != nil {
			category = percent(*r.RightCategory)
		}
		fmt.Printf("| %s | %d | %.3f | %.3f | %.3f | %.3f | %.3f | %s | %s | %s | %d | %d |\n", set[0].Set, r.Records,
			r.Precision, r.Recall, r.F1, p.F1, r.Baseline.F1, category,
			percent(r.Unsure), percent(r.SilentlyDismissed), r.FalseAlerts, p.FalseAlerts)
	}
}

func bySet(outcomes []outcome) (sets [][]outcome) {
	for _, o := range outcomes {
		i := slices.IndexFunc(sets, func(set []outcome) bool { return set[0].Set == o.Set })
		if i < 0 {
			i = len(sets)
			sets = append(sets, nil)
		}
		sets[i] = append(sets[i], o)
	}
	slices.SortFunc(sets, func(a, b []outcome) int { return strings.Compare(a[0].Set, b[0].Set) })
	return sets
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
