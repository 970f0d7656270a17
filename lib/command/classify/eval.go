package classify

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/judgeflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/service/judging"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/triage"
)

func evalCommand() shell.Command {
	return shell.Command{
		Name:    "eval",
		Summary: "measure a backend on labelled messages",
		Args:    "[FILE…]",
		Help: `Each record has a "label" (a category) or an "action" (true or false). They are
judged as in any run, by your rules and corrections too; --no-db leaves out the
corrections. Nothing is routed.

--builtin needs no file. It tries 24 plain messages, and says whether the model
that you name beats the offline judges on them.

Examples:
  judge-classify eval labelled.jsonl
  judge-classify eval --threshold 0.3 labelled.jsonl | jq .recall
  judge-classify eval --backend claude-cli --only-unsure labelled.jsonl
  judge-classify eval --builtin --backend claude-cli
  judge-classify eval --mistakes labelled.jsonl | jq -r .text`,
		Flags: slices.Concat([]cli.Flag{
			shell.Switch("mistakes", "print the records that it got wrong (--stats then has the figures)"),
			shell.Switch("builtin", "measure on the built-in messages, beside the offline judges"),
			noDBFlag(),
		}, layoutFlags(), judgeflags.Flags()),
		ReadsText:   true,
		ReadsTables: true,
		Run:         eval,
	}
}

// An evaluation is what eval prints.
type evaluation struct {
	accuracy.Report
	// Fallbacks counts the verdicts that the embedded classifier gave for a model.
	Fallbacks int `json:"fallbacks"`
	modelclient.Stats
	// Comparison is for a model under --builtin.
	Comparison *comparison `json:"comparison,omitempty"`

	right int // verdicts about action, fallbacks aside
}

type evalSettings struct {
	stage    judging.Settings
	input    source.Options
	mistakes bool
	builtin  bool
}

func readEval(s *shell.Session) (set evalSettings, err error) {
	set.input, err = readLayout(s)
	if err != nil {
		return set, err
	}
	set.mistakes = s.Flags.Bool("mistakes")
	set.stage, err = readStage(s)
	if err != nil {
		return set, err
	}
	if err := judgeflags.Apply(s.Flags, &set.stage.Config); err != nil {
		return set, err
	}
	if s.Flags.Bool("builtin") {
		return forBuiltin(s, set)
	}
	return set, nil
}

func eval(s *shell.Session) error {
	set, err := readEval(s)
	if err != nil {
		return err
	}
	e, err := evaluate(s, set)
	if err != nil {
		return err
	}
	if set.builtin && set.stage.Backend().SendsText {
		e.Comparison, err = compare(s, set, &e)
		if err != nil {
			return err
		}
	}
	shell.Summary(s, "", e)
	switch {
	case s.Text:
		printEvaluation(s, &e, set)
	case !set.mistakes:
		return shell.Print(s, e)
	}
	return nil
}

func evaluate(s *shell.Session, set evalSettings) (e evaluation, err error) {
	stage, err := openStage(set.stage)
	if err != nil {
		return e, err
	}
	defer stage.Close()
	input := builtinMessages()
	if !set.builtin {
		files, err := openInput(s, set.input)
		if err != nil {
			return e, err
		}
		defer files.Close()
		input = files
	}

	preset := set.stage.Preset
	out := view.New(s, preset)
	run := tally{s: s}
	var marks accuracy.Tally
	err = stage.Run(s.Ctx, labelledOnly(input, preset), func(r triage.Record) error {
		truth, _ := truthOf(r.Raw, preset) // labelledOnly has checked it
		run.add(&r.Verdict)
		marks.Add(truth, r.Verdict)
		if r.Verdict.Action == truth.Action && r.Verdict.Fallback == "" {
			e.right++
		}
		if !set.mistakes || truth.Agrees(r.Verdict) {
			return nil
		}
		if s.Text {
			fmt.Fprintln(s.Out, s.Style.Paint(shell.Dim, "should be "+shell.Safe(truth.String())+":"))
		}
		return out.Judged(&r)
	}, s.Out.Flush)
	e.Report = marks.Report()
	e.Fallbacks = run.Fallbacks
	e.Stats = noCalls()
	if stage.Model != nil {
		e.Stats = stage.Model.Stats()
	}
	if err == nil && e.Records == 0 {
		err = errors.New(`nothing to measure; give records that have "text", and "label" or "action"`)
	}
	return e, err
}

func printEvaluation(s *shell.Session, e *evaluation, set evalSettings) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(s.Out, "%-20s%s\n", label, fmt.Sprintf(format, args...))
	}
	if set.mistakes {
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
	if set.stage.Backend().SendsText {
		line("model", "%s", e.Stats)
		line("fallbacks", "%d", e.Fallbacks)
	}
	fmt.Fprintln(s.Out)
	printConfusion(s, e.Confusion, set.stage.Preset.Names())
	if e.Comparison != nil {
		fmt.Fprintf(s.Out, "\n%s\n", e.Comparison.Conclusion)
	}
}

// printConfusion has a row for each truth and a column for each verdict.
func printConfusion(s *shell.Session, counts map[string]map[string]int, categories []string) {
	const corner = "truth \\ verdict"
	const narrowest = 6
	const gap = 2
	first := len(corner)
	for _, name := range categories {
		first = max(first, shell.Columns(name))
	}
	row := func(label string, cell func(category string) string) (text string) {
		for _, name := range categories {
			value := cell(name)
			text += fmt.Sprintf("%*s%s", max(shell.Columns(name), narrowest)+gap-shell.Columns(value), "", value)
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
