package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/judge/judge/lib/internal/dev/corpus"
	"github.com/judge/judge/lib/local/internal/shipped"
	"github.com/judge/judge/lib/triage"
)

// askFastText fills in fastText's answers. For each set of rows it gets a model
// of its own, trained on the source that suits that set, which flatters it: ours
// is one model for all.
func askFastText(training []corpus.Row, outcomes []outcome) error {
	if _, err := exec.LookPath("fasttext"); err != nil {
		fmt.Fprintln(os.Stderr, "measure: no fasttext on PATH, so its columns are zero")
		return nil
	}
	for _, sources := range [][]string{{"training/en"}, {"training/ko"}, realSets} {
		var asked []*outcome
		for i := range outcomes {
			if slices.Equal(suitedTo(outcomes[i].Set), sources) {
				asked = append(asked, &outcomes[i])
			}
		}
		unsuited := func(r corpus.Row) bool { return !slices.Contains(sources, r.Set) }
		rows := slices.DeleteFunc(slices.Clone(training), unsuited)
		if len(asked) > 0 {
			if err := runFastText(rows, asked); err != nil {
				return fmt.Errorf("fasttext: %w", err)
			}
		}
	}
	return nil
}

func suitedTo(set string) []string {
	switch {
	case strings.HasSuffix(set, "en"):
		return []string{"training/en"}
	case strings.HasSuffix(set, "ko"):
		return []string{"training/ko"}
	}
	return realSets
}

var realSets = []string{"training/en", corpus.RealMessages, corpus.ServiceMail, corpus.MailEx, corpus.Parakweet}

func runFastText(training []corpus.Row, asked []*outcome) error {
	dir, err := os.MkdirTemp("", "measure")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var examples, questions strings.Builder
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(training)) {
		examples.WriteString("__label__" + strconv.FormatBool(training[i].Action) + " " + tokens(training[i]) + "\n")
	}
	for _, o := range asked {
		questions.WriteString(tokens(o.Row) + "\n")
	}
	input := filepath.Join(dir, "input")
	model := filepath.Join(dir, "model")
	if err := os.WriteFile(input, []byte(examples.String()), 0o600); err != nil {
		return err
	}
	settings := "-wordNgrams 2 -epoch 25 -lr 0.5 -dim 20 -bucket 500000 -thread 1 -verbose 0"
	if shipped.TextOf(training[0]).Korean() {
		settings += " -minn 1 -maxn 4"
	}
	args := append([]string{"supervised", "-input", input, "-output", model}, strings.Fields(settings)...)
	if err := exec.Command("fasttext", args...).Run(); err != nil {
		return err
	}
	predict := exec.Command("fasttext", "predict", model+".bin", "-")
	predict.Stdin = strings.NewReader(questions.String())
	out, err := predict.Output()
	answers := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || len(answers) != len(asked) {
		return fmt.Errorf("%d answers for %d rows: %w", len(answers), len(asked), err)
	}
	for i, o := range asked {
		o.peer = &triage.Verdict{Action: answers[i] == "__label__true"}
	}
	return nil
}

// tokens prepares a row as fastText's tutorial does: lower case, with the marks
// set apart. It too is spared the quoted history.
func tokens(row corpus.Row) string {
	text := shipped.TextOf(row)
	var out strings.Builder
	for _, r := range strings.ToLower(text.From + " " + text.Subject + " " + text.Body) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(" " + string(r) + " ")
		}
	}
	return strings.Join(strings.Fields(out.String()), " ")
}
