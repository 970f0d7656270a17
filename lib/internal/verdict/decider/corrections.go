package decider

import (
	"context"
	"slices"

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

func revisionOfCorrection(c *lesson.Correction) revision {
	return revision{source: c.Source, id: c.ItemID, hash: c.Revision}
}

func newExactCorrections(preset *triage.Preset, studies *Studies) exactCorrections {
	d := exactCorrections{preset: preset, categories: make(map[revision]string, len(studies.Corrections))}
	for _, c := range studies.Corrections {
		d.categories[revisionOfCorrection(&c)] = c.Category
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
	classifier *local.Classifier
}

func (nearCorrections) traits() Traits { return exactCorrections{}.traits() }

func (d nearCorrections) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		category, found := d.classifier.Duplicate(&t.message)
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

func newScopedCorrections(preset *triage.Preset, studies *Studies) scopedCorrections {
	d := scopedCorrections{preset: preset}
	for _, c := range studies.Corrections {
		if c.Scope != lesson.Alike {
			d.list = append(d.list, c)
		}
	}
	return d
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
