package score

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/rubric"
)

var update = flag.Bool("update", false, "rewrite the rubric in docs/score.md")

func TestManualHoldsTheRubric(t *testing.T) {
	scorer, err := rubric.NewScorer(rubric.DefaultPolicy())
	if err != nil {
		t.Fatal(err)
	}
	const marker = "-update -->\n"
	path, want := testenv.Path("docs", "score.md"), markdown(scorer.Rubric())
	prose, got, found := strings.Cut(strings.ReplaceAll(string(read(t, path)), "\r\n", "\n"), marker)
	if found && *update {
		if err := os.WriteFile(path, []byte(prose+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("docs/score.md differs from the rubric; run this test with -update")
	}
}

func markdown(r rubric.Rubric) string {
	var b strings.Builder
	steps := func(title string, steps []string) {
		fmt.Fprintf(&b, "\n### %s\n\n", title)
		for i, step := range steps {
			fmt.Fprintf(&b, "%d. %s\n", i+1, step)
		}
	}
	terms := func(title, column string, terms []rubric.Term) {
		fmt.Fprintf(&b, "\n### %s\n\n| %s | Meaning |\n|---|---|\n", title, column)
		for _, term := range terms {
			fmt.Fprintf(&b, "| `%s` | %s |\n", term.ID, term.Meaning)
		}
	}
	steps("How to assess", r.Instructions)
	terms("Essential context", "Field", r.EssentialContext)
	terms("Kinds of evidence", "Kind", r.EvidenceKinds)
	b.WriteString("\n### Checks\n\n| Check | Settled by | Pass | Fail |\n|---|---|---|---|\n")
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "| `%s`: %s | %s | %s | %s |\n", c.ID, c.Question, c.SettledBy, c.Pass, c.Fail)
	}
	b.WriteString("\n### Dimensions\n")
	for _, d := range r.Dimensions {
		fmt.Fprintf(&b, "\n**`%s`**: weight %d, minimum %d (or else %s).\n\n| Rating | %s |\n|---|---|\n", d.ID, d.Weight, d.Minimum, d.BelowMinimum, d.Question)
		for rating, anchor := range d.Anchors {
			fmt.Fprintf(&b, "| %d | %s |\n", rating, anchor)
		}
	}
	steps("The decision", r.Rules)
	return b.String()
}
