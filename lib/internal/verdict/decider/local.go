package decider

import (
	"context"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/internal/verdict/lesson/reach"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// exactCorrections gives a message the category that the user gave that very revision.
type exactCorrections struct {
	preset     *triage.Preset
	categories map[revision]string
}

type revision struct{ source, id, hash string }

func revisionOf(m *triage.Message) revision {
	return revision{source: m.Source, id: m.ItemID, hash: m.Revision}
}

func newExactCorrections(preset *triage.Preset, corrections []local.Example) exactCorrections {
	d := exactCorrections{preset: preset, categories: map[revision]string{}}
	for _, c := range corrections {
		d.categories[revisionOf(&c.Message)] = c.Category
	}
	return d
}

func (exactCorrections) traits() Traits { return byUser("correction") }

func (d exactCorrections) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		if category, found := d.categories[revisionOf(t.message.Message)]; found {
			t.settleAs(d.preset, category)
		}
	}
}

// nearCorrections gives a message the category of a corrected one that is much the same.
type nearCorrections struct {
	preset     *triage.Preset
	duplicates *local.Duplicates
}

func (nearCorrections) traits() Traits { return exactCorrections{}.traits() }

func (d nearCorrections) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		category, found := d.duplicates.Find(&t.message)
		if !found {
			continue
		}
		t.settleAs(d.preset, category)
		// All review requests look alike, and so do all bounces.
		t.verdict.Unsure = !d.preset.IsAction(category) && t.evidence().Signs.Has(triage.Task|triage.Bounce)
	}
}

// settleAs gives the category that the user chose.
func (t *trial) settleAs(preset *triage.Preset, category string) {
	t.settle(certain(preset, category, t.opinion.Reason(preset.IsAction(category))))
}

// scopedCorrections gives a message the category that the user gave its sender, domain or list.
type scopedCorrections struct {
	preset *triage.Preset
	list   []lesson.Correction // oldest first
}

func (scopedCorrections) traits() Traits { return exactCorrections{}.traits() }

func (d scopedCorrections) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		for i := range slices.Backward(d.list) {
			c := &d.list[i]
			if !reach.Covers(c, t.message.Message) {
				continue
			}
			signs := t.evidence().Signs
			spared := signs.Has(triage.FromMe | triage.Spam | triage.AutoReply | triage.Finished)
			if !d.preset.IsAction(c.Category) {
				spared = reach.Spares(c, signs)
			}
			if !spared {
				t.settleAs(d.preset, c.Category)
			}
			break
		}
	}
}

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
