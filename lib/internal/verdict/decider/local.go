package decider

import (
	"context"
	"strings"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// embedded gives the embedded classifier's opinion as the verdict, unless the
// message is one for the model.
type embedded struct {
	model      Model // nil if none follows
	onlyUnsure bool
	blank      string // the category of a message with no words, if the preset has one
}

func (embedded) traits() Traits { return inProcess(local.Name) }

func (d embedded) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		opinion := t.opinion.Verdict
		switch {
		case d.model == nil:
			t.settle(opinion)
		case d.onlyUnsure && !opinion.Unsure:
			// A verdict that is already paid for is better still, and is the model's to give.
			t.stored = storedVerdict(d.model, t.message.Message)
			if t.stored == nil {
				t.settle(opinion)
			}
		case isBlank(t.message.Message) && d.blank != "":
			t.settle(triage.Verdict{Category: d.blank, Reason: opinion.Reason})
		}
	}
}

func isBlank(m *triage.Message) bool {
	return m.Invitation == nil && strings.TrimSpace(m.Text) == "" && strings.TrimSpace(m.Subject) == ""
}
