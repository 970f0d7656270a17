package decider

import (
	"cmp"
	"context"
	"strings"

	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/triage"
)

// toolsWord settles the messages of which the tool that wrote them has said enough:
// a severity, or a state. It reads none of their words.
type toolsWord struct {
	preset *triage.Preset
	quiet  string // the category of one that needs no action; empty if the preset has none
}

func (toolsWord) traits() Traits { return inProcess("layout") }

func (d toolsWord) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		if d.decides(t.message.Message) {
			t.settle(t.opinion.Verdict) // which is its own, in place of the embedded classifier's
		}
	}
}

// decides is false under a preset that has no category for what the tool says.
func (d toolsWord) decides(m *triage.Message) bool {
	if m.Reading.Priority() != "" {
		return d.preset.IsAction(m.Reading.Category)
	}
	return m.Reading.Decides() && d.quiet != ""
}

func (d toolsWord) verdict(m *triage.Message) triage.Verdict {
	r := &m.Reading
	category := d.quiet
	if r.Priority() != "" {
		category = r.Category
	}
	v := certain(d.preset, category, toolsReason(m))
	v.Priority = r.Priority()
	switch {
	case r.State == triage.StateUnreadable:
		const evenChance = 0.5
		v.Unsure = true
		v.PAction = evenChance
		v.Priority = triage.Digest
	case r.State == triage.StateClosed:
		v.Evidence = triage.Finished
	case v.Priority != "" && category == triage.Alert:
		v.Evidence = triage.FromMachine | triage.Failure
	case v.Priority != "":
		v.Evidence = triage.Task
	}
	return v
}

// finish completes the verdict on such a message, which a rule or a correction may have given.
func (d toolsWord) finish(t *trial, by Traits) {
	v := t.verdict
	tools := t.opinion.Verdict
	v.Reason = tools.Reason
	v.Evidence = tools.Evidence
	if v.Action && v.Priority == "" {
		v.Priority = triage.Today
		if tools.Priority == triage.Now {
			v.Priority = triage.Now
		}
	}
	isSettled := by.ByUser || v.Evidence.Has(triage.Finished)
	if t.priority == "" || (!v.Action && isSettled && !t.isListedByRule) {
		return
	}
	v.Priority = t.priority
	if !v.Action && t.priority != triage.Digest && d.preset.IsAction(triage.Alert) {
		v.Category = triage.Alert
		v.Action = true
		v.PAction = 1
	}
}

// toolsReason is the start of the text, since a tool puts its summary first.
func toolsReason(m *triage.Message) string {
	text := strings.ReplaceAll(cmp.Or(strings.TrimSpace(m.Text), m.Subject), "\n", " · ")
	return prose.Shorten(text, triage.MaxReason)
}
