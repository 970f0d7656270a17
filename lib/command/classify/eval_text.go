package classify

import (
	"fmt"
	"strconv"

	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/accuracy"
)

func printEvaluation(s *shell.Session, e *evaluation, setup judging.Setup) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(s.Out, "%-20s%s\n", label, fmt.Sprintf(format, args...))
	}
	if s.Flags.Bool("mistakes") {
		fmt.Fprintln(s.Out)
	}
	fmt.Fprintf(s.Out, "%d records, of which %d need action\n\n", e.Records, e.Actions)
	line("", "%s", s.Style.Paint(shell.Dim, "precision  recall     F1"))
	line("verdicts", "%9.3f  %6.3f  %5.3f", e.Precision, e.Recall, e.F1)
	line("always action", "%9.3f  %6.3f  %5.3f\n", e.Baseline.Precision, e.Baseline.Recall, e.Baseline.F1)
	line("false alerts", "%d", e.FalseAlerts)
	line("missed", "%d", e.Missed)
	line("silently dismissed", "%.1f%% of actions", 100*e.SilentlyDismissed)
	line("unsure", "%.1f%% of records", 100*e.Unsure)
	if e.RightCategory != nil {
		line("right category", "%.1f%%", 100**e.RightCategory)
	}
	if setup.Model != nil {
		line("model", "%s", e.Stats)
		line("fallbacks", "%d", e.Fallbacks)
	}
	fmt.Fprintln(s.Out)
	printConfusion(s, e.Confusion, setup.Options.Preset.Names())
}

// printConfusion has a row for each truth and a column for each verdict.
func printConfusion(s *shell.Session, counts map[string]map[string]int, categories []string) {
	const corner = "truth \\ verdict"
	first := len(corner)
	for _, name := range categories {
		first = max(first, shell.Columns(name))
	}
	row := func(label string, cell func(category string) string) (text string) {
		for _, name := range categories {
			value := cell(name)
			text += fmt.Sprintf("%*s%s", max(shell.Columns(name), 6)+2-shell.Columns(value), "", value)
		}
		return shell.Fit(label, first) + text
	}
	fmt.Fprintln(s.Out, s.Style.Paint(shell.Dim, row(corner, shell.Safe)))
	for _, truth := range append(categories, accuracy.AnyAction, accuracy.NoAction) {
		if verdicts := counts[truth]; verdicts != nil {
			fmt.Fprintln(s.Out, row(truth, func(name string) string { return strconv.Itoa(verdicts[name]) }))
		}
	}
}
