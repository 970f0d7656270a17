package classify

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/internal/verdict/accuracy"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

func trainCommand() shell.Command {
	return shell.Command{
		Name:    "train",
		Summary: "make weights for the embedded classifier, for any preset",
		Args:    "[FILE…] --out MODEL",
		Help: `Learns from each record's "label" (a category), else its "action" (true or
false), else its "verdict" if a model, a rule or you gave it. Verdicts of the
embedded classifier, fallbacks among them, are skipped. The same input gives the
same file. It starts from nothing, so give it some hundreds of messages.

Examples:
  judge-classify train labelled.jsonl --out my.weights
  judge-classify --preset desk.json --backend claude-cli in.jsonl > judged.jsonl
  judge-classify train --preset desk.json judged.jsonl --out desk.weights
  judge-classify --preset desk.json --weights desk.weights new.jsonl`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the weights to `MODEL`", TakesFile: true},
			stageflags.Preset(),
		}, layoutFlags()...),
		ReadsText:   true,
		ReadsTables: true,
		Run:         train,
	}
}

// A trainingSet is the examples that train has read.
type trainingSet struct {
	Examples   int            `json:"examples"`
	Skipped    int            `json:"skipped"`
	Categories map[string]int `json:"categories"`

	preset   triage.Preset
	examples []local.Example
}

func train(s *shell.Session) error {
	path := s.Flags.String("out")
	if err := checkOut(path, s.Args); err != nil {
		return shell.Usage(err)
	}
	settings, err := stageflags.ReadStateless(s)
	if err != nil {
		return err
	}
	preset := settings.Preset
	c := trainingSet{preset: preset, Categories: map[string]int{}}
	input, err := readLayout(s)
	if err != nil {
		return err
	}
	if err := c.read(s, input); err != nil {
		return err
	}
	if c.Examples == 0 && c.Skipped > 0 {
		return errors.New("every verdict is the embedded classifier's own; " +
			"judge the messages with a --backend first, or label them")
	}
	weights, err := local.Train(preset, c.examples)
	if err != nil {
		return err
	}
	if s.Ctx.Err() != nil {
		return errors.New("interrupted; no weights were written")
	}
	data, _ := weights.MarshalBinary() // it never fails
	if err := durable.WriteFile(path, data); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	c.warnOfGaps(s)
	line := fmt.Sprintf("learned from %d messages and skipped %d; use it with --weights %s", c.Examples, c.Skipped, path)
	shell.Summary(s, line, c)
	return nil
}

// checkOut refuses before the work what would fail, or do harm, after it.
func checkOut(path string, inputs []string) error {
	if path == "" || path == "-" {
		return errors.New("name the file for the weights: judge-classify train FILE --out my.weights")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	out, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if !out.Mode().IsRegular() {
		return fmt.Errorf("--out %s is not a plain file; name one", path)
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return fmt.Errorf("--out %s is also an input; name another file", path)
		}
	}
	return nil
}

func (c *trainingSet) read(s *shell.Session, opts source.Options) error {
	input, err := openInput(s, opts)
	if err != nil {
		return err
	}
	defer input.Close()
	for {
		m, err := input.Next(s.Ctx)
		if err == nil {
			err = c.add(m)
		}
		switch {
		case triage.IsInputError(err):
			s.Fail(err)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		s.Progress(c.Examples)
	}
}

func (c *trainingSet) add(m triage.Message) error {
	truth, err := truthOf(m.Raw, c.preset)
	if errors.Is(err, errUnlabelled) {
		verdict := gjson.GetBytes(m.Raw, "verdict")
		if !teaches(verdict) {
			c.Skipped++
			return nil
		}
		truth, err = truthOfVerdict(verdict, c.preset)
	}
	if err != nil {
		return badRecord(&m, err)
	}
	text := triage.Message{From: m.From, Subject: m.Subject, Text: m.Text}
	c.examples = append(c.examples, local.Example{Message: text, Category: truth.Category, Action: truth.Action})
	c.Examples++
	c.Categories[truth.String()]++
	return nil
}

// teaches reports whether a verdict is worth training on. A fallback is the
// embedded classifier's own, whatever backend it names.
func teaches(verdict gjson.Result) bool {
	by := decider.Named(verdict.Get("backend").String())
	return by.Teaches && verdict.Get("fallback").String() == ""
}

func truthOfVerdict(verdict gjson.Result, preset triage.Preset) (accuracy.Truth, error) {
	category := verdict.Get("category").String()
	if category == "" {
		return accuracy.Truth{}, errors.New(
			`no "label" (a category), "action" (true or false) or "verdict" to learn from`)
	}
	return truthOfCategory(category, preset)
}

// warnOfGaps names the categories that the weights will hardly ever give.
func (c *trainingSet) warnOfGaps(s *shell.Session) {
	var missing []string
	for _, name := range c.preset.Names() {
		if c.Categories[name] == 0 {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 && len(missing) < len(c.preset.Categories) {
		s.Warn("no example of " + strings.Join(missing, ", ") + "; add some, or these weights will not find them")
	}
}
