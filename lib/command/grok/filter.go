package grok

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/question"
)

func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.Float64Flag{
			Name: "min", DefaultText: "keep all",
			Usage: "keep only the records whose chance of yes to each --ask is `P` or more",
		},
		&cli.Float64Flag{Name: "max", Value: 1, DefaultText: "keep all", Usage: "likewise, `P` or less"},
		shell.Switch("invert", "keep the records that --min and --max would drop"),
		shell.Switch("lines", `read plain lines; each comes out as {"text":…}`),
	}
}

// A filter asks the same questions about each record, and writes it with the answers.
type filter struct {
	asking
	lines bool
	// tested are the ids of the answers that must all be from min to max.
	tested   []string
	min, max float64
	invert   bool
}

func runFilter(s *shell.Session) error {
	f, err := readFilter(s.Flags)
	if err != nil {
		return shell.Usage(err)
	}
	next, err := f.input(s)
	if err != nil {
		return err
	}
	b, err := openBatch(s)
	if err != nil {
		return err
	}
	defer b.close()
	err = runBatch(b, next, steps[answered]{
		prepare: f.prepare,
		ask:     func(j *job[answered]) error { return f.answer(s.Ctx, b.client, &j.value) },
		emit:    func(j job[answered]) error { return f.emit(b, j) },
	})
	return b.finish(err)
}

func readFilter(flags shell.Flags) (f filter, err error) {
	f = filter{
		lines:  flags.Bool("lines"),
		min:    flags.Float64("min"),
		max:    flags.Float64("max"),
		invert: flags.Bool("invert"),
	}
	if err := flags.Exclude("lines", "state-path", "exclude", "table"); err != nil {
		return f, err
	}
	f.asking, err = readAsking(flags)
	if err != nil {
		return f, err
	}
	// With no --ask, the bounds are on the file's yes/no questions.
	for _, q := range f.questions.Questions() {
		_, isAsk := f.asked[q.ID]
		if isAsk || (len(f.asked) == 0 && q.Type == question.Noul) {
			f.tested = append(f.tested, q.ID)
		}
	}
	isBounded := flags.IsSet("min") || flags.IsSet("max")
	switch {
	case isBounded && len(f.tested) == 0:
		return f, errors.New("--min and --max filter on a yes/no question; add --ask, or filter the output with jq")
	case f.invert && !isBounded:
		return f, errors.New("--invert keeps what --min or --max would drop; add one of them")
	case f.min > f.max && f.min <= 1:
		return f, errors.New("--min is over --max, which no record can meet; swap them")
	}
	return f, checkProbabilities(flags, "min", "max")
}

func checkProbabilities(flags shell.Flags, names ...string) error {
	for _, name := range names {
		if p := flags.Float64(name); !(p >= 0 && p <= 1) { // NaN too
			return fmt.Errorf("--%s is a probability from 0 to 1, such as 0.8", name)
		}
	}
	return nil
}

func (f filter) input(s *shell.Session) (shell.NextInput, error) {
	if f.lines {
		return s.Lines(s.Args, question.MaxBytes)
	}
	return recordsOrRows(s, "add --lines to ask about each line")
}

func (f filter) prepare(j *job[answered]) (err error) {
	if f.lines {
		j.value.state = jsonl.AppendString(nil, string(j.Raw))
		return nil
	}
	j.value.state, err = f.view.of(j.Record)
	return err
}

func (f filter) emit(b *batch, j job[answered]) error {
	isOutside := func(a question.Answer) bool {
		return slices.Contains(f.tested, a.ID) && (a.Noul < f.min || a.Noul > f.max)
	}
	if slices.ContainsFunc(j.value.answers, isOutside) != f.invert {
		return nil
	}
	if b.s.Text {
		return b.write([]byte(recordText(b.s.Style, j.value.state, j.value.answers)))
	}
	record := j.Raw
	if f.lines {
		record = jsonl.AppendWith(nil, []byte("{}"), "text", j.value.state)
	}
	return b.write(f.annotate(record, j.value))
}
