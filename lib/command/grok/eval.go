package grok

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/grading"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func evalCommand() shell.Command {
	return shell.Command{
		Name: "eval", Summary: "measure a model's answers against your own labels", Args: "[FILE…]",
		Help: `Asks as the filter does, without showing the model the label, and prints precision,
recall, a confusion table, the Brier score and what each --min would give. Answers
are cached, so another --min or --mistakes costs nothing.

Examples:
  judge-grok eval --ask 'Is the customer about to leave?' \
    --label churned tickets.csv
  judge-grok eval --ask 'Is it a bug?' --label kind --positive bug \
    --mistakes tickets.csv
  judge-grok eval --questions questions.json --label topic=team tickets.jsonl`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{
				Name: "label", DefaultText: "label",
				Usage: "find the truth in `FIELD`; with several questions, write QUESTION=FIELD for each to measure",
			},
			&cli.StringFlag{Name: "positive", Usage: "take the label `VALUE` as yes, and any other as no"},
			&cli.Float64Flag{Name: "min", Value: 0.5, Usage: "count a chance of `P` or more as yes"},
			shell.Switch("mistakes", "print the records that it got wrong (--stats then has the figures)"),
		}, askingFlags(), batchFlags()),
		ReadsText:   true,
		ReadsTables: true,
		Run:         runEval,
	}
}

// An evaluation is one run of eval.
type evaluation struct {
	asking
	measures []measure
	mistakes bool
}

// A measure is a question that has labels.
type measure struct {
	*grading.Tally
	index int    // among the questions
	field string // of the label
}

// A graded is a record's answers, and the truth for each measure.
type graded struct {
	answered
	truths []string
}

func runEval(s *shell.Session) error {
	e, err := readEval(s.Flags)
	if err != nil {
		return shell.Usage(err)
	}
	next, err := recordsOrRows(s, "put it in a table with a column of labels")
	if err != nil {
		return err
	}
	b, err := openBatch(s)
	if err != nil {
		return err
	}
	defer b.close()
	err = runBatch(b, next, steps[graded]{
		prepare: e.prepare,
		ask:     func(j *job[graded]) error { return e.answer(s.Ctx, b.client, &j.value.answered) },
		emit:    func(j job[graded]) error { return e.emit(b, j) },
	})
	if err == nil && !b.estimate {
		err = e.report(b)
	}
	return b.finish(err)
}

func readEval(flags shell.Flags) (e evaluation, err error) {
	if !flags.IsSet("ask") && !flags.IsSet("questions") {
		return e, errors.New("give the question to measure, with --ask or --questions")
	}
	e.mistakes = flags.Bool("mistakes")
	e.asking, err = readAsking(flags)
	if err != nil {
		return e, err
	}
	labels := flags.Strings("label")
	if len(labels) == 0 {
		labels = []string{"label"}
	}
	questions := e.questions.Questions()
	var ids []string
	for _, q := range questions {
		ids = append(ids, q.ID)
	}
	opts := grading.Options{Threshold: flags.Float64("min"), Positive: strings.TrimSpace(flags.String("positive"))}
	for _, label := range labels {
		id, field, isPaired := strings.Cut(label, "=")
		if !isPaired {
			field = label
		}
		index := slices.Index(ids, id)
		if !isPaired && len(ids) == 1 {
			index = 0
		}
		if index < 0 {
			return e, fmt.Errorf("say which question each label is for, as in --label %s=FIELD; the questions are: %s",
				ids[0], strings.Join(ids, ", "))
		}
		e.measures = append(e.measures, measure{Tally: grading.New(questions[index], opts), index: index, field: field})
	}
	return e, checkProbabilities(flags, "min")
}

// prepare takes the labels out of a record before anything of it is chosen to be sent.
func (e evaluation) prepare(j *job[graded]) (err error) {
	unlabelled := j.Record
	for _, m := range e.measures {
		truth, err := m.truthOf(j.Raw)
		if err != nil {
			return err
		}
		j.value.truths = append(j.value.truths, truth)
		unlabelled.Raw, _ = cutField(gjson.ParseBytes(unlabelled.Raw), m.field)
	}
	j.value.state, err = e.view.of(unlabelled)
	return err
}

func (m measure) truthOf(record []byte) (string, error) {
	_, label := cutField(gjson.ParseBytes(record), m.field)
	if strings.TrimSpace(label.String()) == "" {
		return "", fmt.Errorf("no label at --label %s; the record's keys are: %s",
			m.field, strings.Join(jsonl.Keys(record), ", "))
	}
	truth, err := m.Truth(label.String())
	if errors.Is(err, grading.ErrNotYesOrNo) {
		return "", fmt.Errorf("%s %w; name the label that means yes with --positive", m.field, err)
	}
	if err != nil {
		return "", fmt.Errorf("%s %w", m.field, err)
	}
	return truth, nil
}

func (e evaluation) emit(b *batch, j job[graded]) error {
	var missed []string // the truths
	for i, m := range e.measures {
		if truth := j.value.truths[i]; !m.Add(truth, j.value.answers[m.index]) {
			missed = append(missed, truth)
		}
	}
	if !e.mistakes || len(missed) == 0 {
		return nil
	}
	if b.s.Text {
		lead := b.s.Style.Paint(shell.Dim, "should be "+shell.Safe(strings.Join(missed, ", "))+":")
		return b.write([]byte(lead + "\n" + recordText(b.s.Style, j.value.state, j.value.answers)))
	}
	return b.write(e.annotate(j.Raw, j.value.answered))
}

// A report is the figures for one question.
type report struct {
	grading.Report
	// Unmeasured counts the records that had no label or got no answer.
	Unmeasured int `json:"unmeasured"`
}

func (e evaluation) report(b *batch) error {
	for _, m := range e.measures {
		r := report{Report: m.Report(), Unmeasured: b.s.Failures()}
		b.tally.Questions = append(b.tally.Questions, r)
		var err error
		switch {
		case r.Records == 0:
			return errors.New("nothing to measure; give records that have a label")
		case b.s.Text:
			err = b.s.Line([]byte(reportText(b.s.Style, r)))
		case !e.mistakes:
			err = shell.Print(b.s, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
