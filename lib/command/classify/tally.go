package classify

import (
	"fmt"
	"sync/atomic"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/triage"
)

// A tally counts verdicts, and reports each cause of a fallback once.
type tally struct {
	Records   int `json:"records"`
	Actions   int `json:"actions"`
	Unsure    int `json:"unsure"`
	Fallbacks int `json:"fallbacks"`
	Errors    int `json:"errors"`
	// Skipped counts the records that are no messages, such as receipts.
	Skipped int64 `json:"skipped,omitempty"`

	Model *modelclient.Stats `json:"model,omitempty"`

	s       *shell.Session
	causes  map[string]bool
	skipped *atomic.Int64
}

func (t *tally) add(v *triage.Verdict) {
	t.Records++
	if v.Action {
		t.Actions++
	}
	if v.Unsure {
		t.Unsure++
	}
	if v.Fallback != "" {
		t.fellBack(v.Fallback)
	}
	t.s.Progress(t.Records)
}

func (t *tally) fellBack(cause string) {
	const mostCauses = 20
	if t.causes == nil {
		t.causes = map[string]bool{}
	}
	t.Fallbacks++
	if !t.causes[cause] && len(t.causes) < mostCauses {
		t.causes[cause] = true
		t.s.Fail(fmt.Errorf("%s (the embedded classifier stood in, marked unsure)", cause))
	}
}

func (t *tally) summarize(model *modelclient.Client) {
	t.Errors = t.s.Failures() - len(t.causes)
	line := fmt.Sprintf("%d judged: %d need action, %d unsure", t.Records, t.Actions, t.Unsure)
	t.Skipped = t.skipped.Load()
	if t.Skipped > 0 {
		line += fmt.Sprintf("; %d skipped as no messages", t.Skipped)
	}
	if model != nil {
		t.Model = new(model.Stats())
		line += "; " + t.Model.String()
	}
	if !t.s.Text {
		line = "" // in a pipeline, the last stage has the last word
	}
	shell.Summary(t.s, line, t)
}
