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

var update = flag.Bool("update", false, "rewrite the rubric in docs/reference/score.md")

func TestManualHoldsTheRubric(t *testing.T) {
	scorer, err := rubric.NewScorer(rubric.DefaultPolicy())
	if err != nil {
		t.Fatal(err)
	}
	const marker = "-update -->\n"
	path, want := testenv.Path("docs", "reference", "score.md"), markdown(scorer.Rubric())
	prose, got, found := strings.Cut(strings.ReplaceAll(string(read(t, path)), "\r\n", "\n"), marker)
	if found && *update {
		if err := os.WriteFile(path, []byte(prose+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("docs/reference/score.md differs from the rubric; run this test with -update")
	}
}

func markdown(r rubric.Rubric) string {
	var b strings.Builder
	b.WriteString("\n| Check | Question |\n|---|---|\n")
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "| `%s` | %s |\n", c.ID, c.Question)
	}
	b.WriteString("\n| Dimension | Question | Weight | Minimum |\n|---|---|---|---|\n")
	for _, d := range r.Dimensions {
		fmt.Fprintf(&b, "| `%s` | %s | %d | %d, or else %s |\n", d.ID, d.Question, d.Weight, d.Minimum, d.BelowMinimum)
	}
	b.WriteString("\n")
	for i, rule := range r.Rules {
		fmt.Fprintf(&b, "%d. %s\n", i+1, rule)
	}
	return b.String()
}
