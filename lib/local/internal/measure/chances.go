package main

import (
	"fmt"

	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// printReliability shows how often a message with a given p_action needs action.
func printReliability(title string, outcomes []outcome) {
	edges := []float64{0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1}
	sets := bySet(outcomes)
	columns := []string{"p_action"}
	for _, set := range sets {
		columns = append(columns, set[0].Set)
	}
	header(title, columns...)
	for i, high := range edges[1:] {
		fmt.Printf("| %v to %v |", edges[i], high)
		for _, set := range sets {
			var bin accuracy.Tally
			for _, o := range set {
				if o.ours.PAction >= edges[i] && (o.ours.PAction < high || high == 1) {
					bin.Add(o.truth(), o.ours)
				}
			}
			r := bin.Report()
			fmt.Printf(" %s of %d |", percent(float64(r.Actions)/float64(max(r.Records, 1))), r.Records)
		}
		fmt.Println()
	}
}

// printThresholds shows what the threshold trades.
func printThresholds(outcomes []outcome) {
	sets := bySet(outcomes)
	columns := []string{"Threshold"}
	for _, set := range sets {
		columns = append(columns, set[0].Set)
	}
	header("Precision, recall and F1 by threshold", columns...)
	for _, threshold := range []float64{0.1, 0.2, 0.3, 0.4, local.DefaultThreshold, 0.5, 0.6, 0.8} {
		fmt.Printf("| %v |", threshold)
		for _, set := range sets {
			var t accuracy.Tally
			for _, o := range set {
				t.Add(o.truth(), triage.Verdict{Action: o.ours.PAction >= threshold})
			}
			r := t.Report()
			fmt.Printf(" %.3f %.3f %.3f |", r.Precision, r.Recall, r.F1)
		}
		fmt.Println()
	}
}
