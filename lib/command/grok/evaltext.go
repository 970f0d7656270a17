package grok

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
)

// reportText lays out one question's figures for a person.
func reportText(style shell.Style, r report) string {
	title := fmt.Sprintf("%s: %d records", shell.Safe(r.Question), r.Records)
	if r.Threshold != nil {
		title += fmt.Sprintf(", counting %g or more as yes", *r.Threshold)
	}
	if r.Unmeasured > 0 {
		title += fmt.Sprintf("; %d more could not be measured", r.Unmeasured)
	}
	overall := [][]string{
		{"", "accuracy", "Brier score"},
		{"model", figure(r.Accuracy), figure(r.Brier)},
		{"base rates alone", figure(r.Baseline.Accuracy), figure(r.Baseline.Brier)},
	}
	classes := [][]string{{"", "records", "precision", "recall", "F1"}}
	confusion := [][]string{{`truth \ answer`}}
	for _, truth := range r.Classes {
		classes = append(classes, scoresRow(truth.Label, truth.Records, truth.Scores))
		confusion[0] = append(confusion[0], truth.Label)
		row := []string{truth.Label}
		for _, answer := range r.Classes {
			row = append(row, strconv.Itoa(r.Confusion[truth.Label][answer.Label]))
		}
		confusion = append(confusion, row)
	}
	cuts := [][]string{{"threshold", "kept", "precision", "recall", "F1"}}
	for _, cut := range r.Thresholds {
		cuts = append(cuts, scoresRow(fmt.Sprint(cut.Threshold), cut.Kept, cut.Scores))
	}
	parts := []string{style.Paint(shell.Bold, title)}
	for _, rows := range [][][]string{overall, classes, confusion, cuts} {
		parts = append(parts, grid(style, rows))
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func figure(x float64) string { return fmt.Sprintf("%.3f", x) }

func scoresRow(name string, count int, s accuracy.Scores) []string {
	return []string{name, strconv.Itoa(count), figure(s.Precision), figure(s.Recall), figure(s.F1)}
}

// grid aligns rows under the first: names to the left, and figures to the right.
func grid(style shell.Style, rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = shell.Cut(row[i], widestCell)
			widths[i] = max(widths[i], shell.Columns(row[i]))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		lines[n] = shell.Fit(row[0], widths[0])
		for i := 1; i < len(row); i++ {
			lines[n] += "  " + strings.Repeat(" ", widths[i]-shell.Columns(row[i])) + row[i]
		}
	}
	lines[0] = style.Paint(shell.Dim, lines[0])
	return strings.Join(lines, "\n")
}
