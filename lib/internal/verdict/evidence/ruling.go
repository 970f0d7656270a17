package evidence

import (
	"cmp"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// A Ruling is a verdict that the evidence gives by itself, so that no classifier or
// model need be asked.
type Ruling struct {
	// Category is among those of the built-in presets.
	Category string
	// Reason is the sentence that shows it, if one does.
	Reason string
	// Doubtful says that the message stays listed if its words read as an action.
	Doubtful bool
}

// Whose rules on a message that is the user's own or somebody else's business. words
// is the embedded classifier's verdict.
func (f *Findings) Whose(words triage.Verdict) (Ruling, bool) {
	forMe := triage.ToMe | triage.CcMe | triage.NamesMe | triage.AnswersMe | triage.FromVIP
	reportsFailure := (words.Action && words.Category == triage.Alert) || f.opening.Has(cue.Outage) || f.Signs.Has(triage.Failure)
	switch {
	case f.Signs.Has(triage.FromMe):
		return Ruling{Category: triage.Info}, true
	case !f.user.Me.Known() || f.Signs.Has(triage.Spam|triage.Bounce|triage.Task):
		return Ruling{}, false
	case f.Signs.Has(triage.ListMail) && !f.Signs.Has(forMe):
		// A team's list carries its alerts, and now and then a word to all its members.
		isTeams := f.isOnTeamList()
		if isTeams && (f.Signs.Has(triage.Failure) || f.opening.Has(cue.Outage) || f.message.Invitation != nil) {
			return Ruling{}, false
		}
		doubtful := (isTeams && f.forOthers == notOthers) || f.Signs.Has(triage.Failure)
		return Ruling{Category: triage.Info, Doubtful: doubtful}, true
	case f.forOthers == notOthers || f.Signs.Has(triage.Watching) || (reportsFailure && !f.asksOthersInThread()):
		return Ruling{}, false
	}
	return Ruling{Category: triage.Info, Doubtful: f.forOthers == probablyOthers}, true
}

// asksOthersInThread reports whether people are sorting a failure out among themselves,
// with the user in copy.
func (f *Findings) asksOthersInThread() bool {
	return f.message.Reply && f.forOthers == surelyOthers && f.all.Has(cue.Ask)
}

func (f *Findings) isOnTeamList() bool {
	for _, recipient := range people.List(f.message.To) {
		if f.user.Me.SharesSite(recipient) {
			return true
		}
	}
	return false
}

// Kind rules on a message of a kind that always or never needs the user. words is the
// embedded classifier's verdict.
func (f *Findings) Kind(words triage.Verdict) (Ruling, bool) {
	m := f.message
	switch {
	case f.Signs.Has(triage.Spam):
		return Ruling{Category: triage.Noise}, true
	case f.Signs.Has(triage.Bounce):
		return Ruling{Category: triage.Alert, Reason: f.sentences.First(cue.Bounce)}, true
	case f.Signs.Has(triage.InvitationAnswer):
		// A guest who proposes another time wants a decision.
		return Ruling{Category: triage.Info}, m.Invitation.Method != "COUNTER"
	case m.Invitation != nil:
		// An advert for a webinar brings its own calendar file.
		isNew := !m.Invitation.Cancelled && !m.Invitation.Updated
		userSignedUp := m.Invitation.IsBooking() || f.all.Has(cue.Booking|cue.Thanks)
		isAdvert := f.isAdvert() || headers(m.Headers).saysCampaign()
		return Ruling{Category: triage.Noise, Doubtful: true}, isAdvert && isNew && !userSignedUp
	case f.Signs.Has(triage.AutoReply):
		// A person may type "Out of office" and ask for cover, and some help desks mark an
		// agent's question as automatic.
		isTyped := !f.Signs.Has(triage.FromMachine) && !headers(m.Headers).saysAutoReply()
		isPlain := m.Automatic || m.Headers[triage.HeaderReportType] != "" || zones.SaysAway(m.Subject, m.Body)
		return Ruling{Category: triage.Info, Doubtful: isTyped || (!isPlain && f.asksQuestion())}, true
	case f.Signs.Has(triage.OneTimeCode):
		return Ruling{Category: triage.Info}, true
	case f.Signs.Has(triage.Finished):
		reason := f.sentences.First(cue.Finished | cue.Recovered)
		return Ruling{Category: triage.Info, Reason: reason, Doubtful: f.goesOnToAsk(words)}, true
	case f.Signs.Has(triage.SignInNotice):
		// All kinds of mail end in "if this was not you".
		return Ruling{Category: triage.Info, Doubtful: !f.opening.Has(cue.SignIn)}, true
	case f.Signs.Has(triage.Task) && !f.onlyLures():
		return Ruling{Category: triage.Request, Reason: f.taskSentence()}, true
	case f.Signs.Has(triage.Watching):
		// Without the tool's word that the user only watches, a question or a failure may be theirs.
		hasFailed := f.subject.Has(cue.Failure|cue.Outage) && !f.opening.Has(cue.Activity)
		mayBeMine := !isWatchReason(m.Headers) && (hasFailed || (f.forOthers == notOthers && f.all.Has(cue.Ask)))
		return Ruling{Category: triage.Info, Doubtful: mayBeMine}, true
	}
	return Ruling{}, false
}

// onlyLures reports whether a message's "waiting for your response" is an advert's.
func (f *Findings) onlyLures() bool {
	return f.Signs.Has(triage.Promotion) || (f.Signs.Has(triage.BulkMail) && f.Signs.Has(triage.Routine) && f.all.Has(cue.Promotion))
}

// goesOnToAsk reports whether the word that one thing is over may bring the next, as "your
// return is filed" does with "pay by April". An all-clear only repeats what was wrong.
func (f *Findings) goesOnToAsk(words triage.Verdict) bool {
	if f.all.Has(cue.Recovered) || !words.Action {
		return false
	}
	isPlan := words.Category == triage.Appointment || words.Category == triage.EventChange
	return isPlan || f.sentences.Kinds().Has(cue.Ask|cue.Obligation)
}

func (f *Findings) asksQuestion() bool {
	for _, s := range f.sentences {
		if cue.IsQuestion(s.Text) {
			return true
		}
	}
	return false
}

// taskSentence prefers a person's words to the user over the tool's word that there are some.
func (f *Findings) taskSentence() string {
	for _, s := range f.sentences {
		if f.user.Me.MentionedIn(s.Text) {
			return s.Text
		}
	}
	return cmp.Or(f.sentences.First(cue.Task), f.sentences.First(cue.Ask))
}

// MayAsk reports whether any sentence has a cue of an ask or a failure.
func (f *Findings) MayAsk() bool { return f.all.Has(cue.Ask | cue.Task | cue.Failure | cue.Obligation) }
