package decider

import (
	"cmp"
	"context"
	"slices"

	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// evidence returns the trial's findings, which are gathered at the first call.
func (t *trial) evidence() *evidence.Findings {
	if t.findings == nil {
		t.findings = new(evidence.Gather(&t.message, *t.user, t.standing))
	}
	return t.findings
}

// isBare reports whether the message is only words. Gathering evidence would double the
// cost of such a message, so it is done only if the words may need the user.
func (t *trial) isBare() bool {
	m := t.message.Message
	hasEnvelope := m.From != "" || m.To != "" || t.message.WholeSubject != "" || m.Context != "" || m.Headers != nil || m.Flags != nil
	return t.findings == nil && !hasEnvelope && m.Invitation == nil && !t.user.Me.Known()
}

func (t *trial) isPlainlyQuiet() bool {
	return t.isBare() && !t.opinion.Verdict.Action && !t.opinion.Verdict.Unsure
}

// settleBy gives the verdict that a ruling calls for, if the preset has a category for it.
func (t *trial) settleBy(preset *triage.Preset, ruling evidence.Ruling) {
	words := t.opinion.Verdict
	if triage.ScheduleEN().IsAction(ruling.Category) {
		if preset.IsAction(ruling.Category) {
			t.settle(certain(preset, ruling.Category, cmp.Or(ruling.Reason, t.opinion.Reason(true))))
		}
		return
	}
	category := withoutAction(*preset, ruling.Category)
	if category == "" {
		return
	}
	v := triage.Verdict{Category: category, Reason: cmp.Or(ruling.Reason, words.Reason), PAction: t.evidence().Rank(words.PAction)}
	// What reads as an action stays listed, at even odds of being the user's.
	if ruling.Doubtful && (words.Action || (words.Unsure && t.evidence().MayAsk())) {
		v.Unsure = true
		v.PAction = words.PAction / 2
	}
	t.settle(v)
}

// addressee settles the messages that the user wrote, or that are somebody else's business.
type addressee struct{ preset *triage.Preset }

func (addressee) traits() Traits { return inProcess("me") }

func (d addressee) decide(_ context.Context, batch []*trial) {
	for _, t := range batch {
		if t.isBare() {
			continue
		}
		if ruling, ok := t.evidence().Whose(t.opinion.Verdict); ok {
			t.settleBy(d.preset, ruling)
		}
	}
}

// kinds settles the messages of a kind that always or never needs the user, such as a
// bounce or a one-time code.
type kinds struct{ preset *triage.Preset }

func (kinds) traits() Traits { return inProcess("evidence") }

func (d kinds) decide(_ context.Context, batch []*trial) {
	// Under categories of the user's own, such a message may be just what they look for.
	if !d.preset.Has(triage.Request) || !slices.Contains(d.preset.Names(), triage.Info) {
		return
	}
	for _, t := range batch {
		if t.isPlainlyQuiet() {
			continue
		}
		if ruling, ok := t.evidence().Kind(t.opinion.Verdict); ok {
			t.settleBy(d.preset, ruling)
		}
	}
}

// weigh settles nothing. It adds the evidence to the offline judges' opinion of the words.
type weigh struct {
	classifier *local.Classifier
	preset     *triage.Preset
}

func (weigh) traits() Traits { return embedded{}.traits() }

func (d weigh) decide(_ context.Context, batch []*trial) {
	if !d.preset.Has(triage.Request) {
		return // the weights are for the built-in categories
	}
	for _, t := range batch {
		category, fromWords := d.classifier.ActionCategory(&t.opinion)
		if t.isBare() || !fromWords {
			continue
		}
		findings := t.evidence()
		words := t.opinion.Verdict
		p := findings.Weigh(words.PAction, category)
		v := d.classifier.Reweigh(&t.opinion, p, findings.IsPlainInAnyLanguage())
		v.Backend = words.Backend
		staysQuiet := !words.Action && !words.Unsure && findings.OnlyInforms()
		if staysQuiet || (!words.Action && !v.Action && findings.IsJunk()) {
			v.Unsure = false
		}
		if byCues, reason := findings.CueCategory(category); v.Action && d.preset.IsAction(byCues) {
			v.Category = byCues
			if !words.Action {
				v.Reason = cmp.Or(reason, v.Reason)
			}
		}
		t.opinion.Verdict = v
	}
}

// addEvidence gives any verdict its evidence, its priority and its due date.
func (l *List) addEvidence(t *trial, by Traits) {
	v := t.verdict
	if t.isBare() && !v.Action && !v.Unsure && t.priority == "" {
		return
	}
	findings := t.evidence()
	readsContext := by.SendsText
	if !v.Action && !by.ByUser && findings.MustBeSeen(readsContext) {
		v.Unsure = true
	}
	// That a rule or a vip asks for a push makes an action of what may be one.
	isSettled := by.ByUser || findings.Signs.Has(triage.FromMe|triage.Spam|triage.Finished|triage.AutoReply)
	mayBeVIPsAsk := v.Unsure && findings.Signs.Has(triage.FromVIP) && t.priority == "" && !findings.Signs.Has(triage.ForSomebodyElse)
	if !v.Action && !isSettled && (mayBeVIPsAsk || t.priority == triage.Now || t.priority == triage.Today) {
		v.Category, _ = l.classifier.ActionCategory(&t.opinion)
		v.Action = true
	}

	switch {
	case v.Action && v.Priority == "":
		v.Priority = findings.Priority(v)
		if v.Unsure && v.Priority == triage.Today && l.preset.Has(v.Category) && !slices.Contains(l.preset.NotifyWhenUnsure, v.Category) {
			v.Priority = triage.Digest
		}
	case v.Unsure && !v.Action:
		v.Priority = triage.Digest
	}
	if t.priority != "" && (v.Action || !isSettled || t.isListedByRule) {
		v.Priority = t.priority
	}
	if v.Priority != "" && v.Due == "" {
		v.Due = findings.Due(v, l.zone)
	}
	v.Evidence |= findings.Signs
}
