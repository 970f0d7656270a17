package classify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/accuracy"
	"github.com/judge/judge/lib/internal/llm/modelclient"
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

Examples:
  judge-classify eval labelled.jsonl
  judge-classify eval --threshold 0.3 labelled.jsonl | jq .recall
  judge-classify eval --backend claude-cli --only-unsure labelled.jsonl
  judge-classify eval --mistakes labelled.jsonl | jq -r .text`,
		Flags: slices.Concat([]cli.Flag{
			shell.Switch("mistakes", "print the records that it got wrong (--stats then has the figures)"),
			noDBFlag(),
		}, layoutFlags(), judging.Flags()),
		Run: eval,
	}
}

// An evaluation is what eval prints.
type evaluation struct {
	accuracy.Report
	// Fallbacks counts the verdicts that the embedded classifier gave for a model.
	Fallbacks int `json:"fallbacks"`
	modelclient.Stats
}

func eval(s *shell.Session) error {
	state, err := openState(s)
	if err != nil {
		return err
	}
	setup, err := judging.Open(s, state, false)
	if err != nil {
		return err
	}
	defer setup.Close()
	e, err := evaluate(s, setup)
	if err != nil {
		return err
	}
	shell.Summary(s, "", e)
	switch {
	case s.Text:
		printEvaluation(s, &e, setup)
	case !s.Flags.Bool("mistakes"):
		return shell.Print(s, e)
	}
	return nil
}

func evaluate(s *shell.Session, setup judging.Setup) (e evaluation, err error) {
	judge, err := setup.Judge()
	if err != nil {
		return e, err
	}
	input, err := openInput(s, nil)
	if err != nil {
		return e, err
	}
	defer input.Close()

	preset, mistakes := setup.Options.Preset, s.Flags.Bool("mistakes")
	out, run := view.New(s, preset), tally{s: s}
	var marks accuracy.Tally
	err = judge.Run(s.Ctx, labelledOnly(input, preset), func(r triage.Record) error {
		truth, _ := truthOf(r.Raw, preset) // labelledOnly has checked it
		run.add(&r.Verdict)
		marks.Add(truth, r.Verdict)
		if !mistakes || truth.Agrees(r.Verdict) {
			return nil
		}
		if s.Text {
			fmt.Fprintln(s.Out, s.Style.Paint(shell.Dim, "should be "+shell.Safe(truth.String())+":"))
		}
		return out.Judged(&r)
	}, s.Out.Flush)
	e = evaluation{Report: marks.Report(), Fallbacks: run.Fallbacks}
	if e.InputTokens, e.OutputTokens = new(int64), new(int64); setup.Model != nil {
		e.Stats = setup.Model.Stats()
	}
	if err == nil && e.Records == 0 {
		err = errors.New(`nothing to measure; give records that have "text", and "label" or "action"`)
	}
	return e, err
}
