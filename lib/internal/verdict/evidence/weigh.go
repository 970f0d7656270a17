package evidence

import (
	"math"
	"slices"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

// A weight is the log odds that a sign adds to those of the words.
type weight struct {
	sign    triage.Evidence
	logOdds float64
}

// whoWrote are the weights of who wrote to whom. All but the last three were fitted to
// the owners' replies in eight real mailboxes.
var whoWrote = [...]weight{
	{sign: triage.ToMe, logOdds: 0.57},
	{sign: triage.FromContact, logOdds: 0.55},
	{sign: triage.AnswersMe, logOdds: 0.49},
	{sign: triage.MyThread, logOdds: 0.25},
	{sign: triage.OnlyMe, logOdds: 0.16},
	{sign: triage.CcMe, logOdds: -0.29},
	{sign: triage.NamesMe, logOdds: 0.5},
	{sign: triage.FromVIP, logOdds: 1},
	{sign: triage.ForSomebodyElse, logOdds: -1},
}

const (
	perLogOfRecipients  = -0.34
	perLogitOfReplyRate = 0.46
)

// whatItSays are the weights of the cues, which were set on model-written mailboxes.
var whatItSays = [...]weight{
	{sign: triage.AsksSomething, logOdds: 1.5},
	{sign: triage.Chasing, logOdds: 2},
	{sign: triage.Obligation, logOdds: 4},
	{sign: triage.Failure, logOdds: 2},
	{sign: triage.Booking, logOdds: 2.5},
	{sign: triage.Routine, logOdds: -5},
	{sign: triage.Promotion, logOdds: -3},
}

func (f *Findings) sum(weights []weight) (logOdds float64) {
	for _, w := range weights {
		if f.Signs.Has(w.sign) {
			logOdds += w.logOdds
		}
	}
	return logOdds
}

// relation is the log odds that who wrote to whom adds.
func (f *Findings) relation() float64 {
	logOdds := f.sum(whoWrote[:])
	if f.Signs.Has(triage.FromMachine) {
		return logOdds
	}
	if f.recipients > 1 {
		logOdds += perLogOfRecipients * math.Log(float64(f.recipients))
	}
	// The rate starts at the usual one, and a few messages move it only a little.
	const usualRate, messagesOfPrior = 0.25, 4
	rate := (float64(f.standing.Answered) + usualRate*messagesOfPrior) / float64(f.standing.Heard+messagesOfPrior)
	return logOdds + perLogitOfReplyRate*(logit(rate)-logit(usualRate))
}

// Weigh returns the chance of action, given that of the words alone and the category
// that they would have as an action.
func (f *Findings) Weigh(words float64, category string) float64 {
	// Without the user's names, nothing shows that a list's question is put to them.
	const ties = triage.AnswersMe | triage.MyThread | triage.FromContact | triage.FromVIP
	if f.Signs.Has(triage.ListMail) && !f.user.Me.Known() && !f.Signs.Has(ties) && category == triage.Request {
		return min(words, chance(belowPush))
	}
	const weighed = triage.FromMachine | triage.FromVIP | triage.FromHistory | triage.ToMe | triage.CcMe | triage.NamesMe |
		triage.ManyRecipients | triage.ForSomebodyElse
	if !f.Signs.Has(weighed) && f.standing.Heard == 0 {
		return words
	}
	if f.Signs.Has(triage.FromMachine) {
		return chance(f.weighNotice(logit(words), category))
	}
	return chance(f.weighLetter(logit(words)))
}

// A classifier's certainty is worth only so much against a plain cue or a letter to the user alone.
const mostCertain = 3

// belowPush are log odds at which a message is listed, and not pushed.
const belowPush = -0.5

// isLetterToMe reports whether a person starts a thread with the user alone, in their own words.
func (f *Findings) isLetterToMe() bool {
	m := f.message
	return f.Signs.Has(triage.OnlyMe) && !m.Reply && m.Subject != "" && !m.Has(zones.Forwarded) && !f.all.Has(cue.Thanks|cue.Promotion)
}

func (f *Findings) onlyAcknowledges() bool {
	const longest = 200 // bytes; a longer reply has more to say than thanks
	m := f.message
	return m.Reply && len(m.Body) <= longest && f.all.Has(cue.Thanks|cue.Answer|cue.Withdrawn|cue.Solved) &&
		!f.all.Has(cue.Ask|cue.Task|cue.Chase|cue.Failure|cue.Turn|cue.Due|cue.Promise)
}

func (f *Findings) weighLetter(words float64) float64 {
	if f.onlyAcknowledges() {
		const acknowledges = -2 // and that it is a friend who says thanks makes it no ask
		if words > 1 {
			return words // it may confirm a plan
		}
		return words + acknowledges + min(f.relation(), 0)
	}
	logOdds := f.relation() + f.sum(whatItSays[:])
	if f.isLetterToMe() {
		const personWritesToMe = 1
		logOdds += personWritesToMe
	}
	if f.Signs.Has(triage.AsksSomething) && f.Signs.Has(triage.OnlyMe) {
		const mostDoubtOfDirectAsk = -2
		words = max(words, mostDoubtOfDirectAsk)
	}
	if f.Signs.Has(triage.AsksSomething | triage.Chasing) {
		return max(-mostCertain, min(words, mostCertain)) + logOdds
	}
	// Who wrote makes a message worth a look, but words that ask for nothing are no push.
	leastForPush := -1.0
	if f.Signs.Has(triage.SeldomAnswered) {
		leastForPush = 0
	}
	saysNothingToDo := f.Signs.Has(triage.FromContact) && f.all.Has(cue.NoAction)
	if words < leastForPush || saysNothingToDo {
		return min(words+logOdds, belowPush)
	}
	return min(words, mostCertain) + logOdds
}

func (f *Findings) weighNotice(words float64, category string) float64 {
	logOdds := f.relation() + f.sum(whatItSays[:])
	if f.Signs.Has(triage.Obligation | triage.Failure | triage.Booking) {
		logOdds += max(-mostCertain, min(words, mostCertain))
		if f.onlyReports() {
			return min(logOdds, belowPush)
		}
		return logOdds
	}
	// Without such a cue, a service's "please" and "don't miss" are its way of speaking.
	const (
		bulk        = -4
		machineAsks = -2
		machine     = -0.75
	)
	switch {
	case f.Signs.Has(triage.BulkMail):
		logOdds += bulk
	case category == triage.Request:
		logOdds += machineAsks
	case words < 1:
		logOdds += machine
	}
	logOdds += min(words, mostCertain)
	// Notices are full of times, such as a parcel's. With no word of a booking, only a sure one is an event.
	const sureOfEvent = 2
	if (category == triage.Appointment || category == triage.EventChange) && logOdds < sureOfEvent && f.isEnglish() {
		logOdds = min(logOdds, belowPush)
	}
	// Stock phrases may spare the user a push. They never hide what surely reads as an action.
	const surely, stillListed = 3, -2
	if words >= surely && !f.Signs.Has(triage.BulkMail) && !f.all.Has(cue.NoAction) {
		return max(logOdds, stillListed)
	}
	return logOdds
}

// isEnglish reports whether the lack of a cue means anything. Other languages have few phrases.
func (f *Findings) isEnglish() bool {
	return slices.ContainsFunc(f.sentences.Opening(openingSentences), func(s cue.Sentence) bool {
		return slices.ContainsFunc(me.Words(s.Text), func(word string) bool { return lex.Among(word, "the your you and") })
	})
}

// Rank returns a small chance for a message that is ruled quiet, which still orders such
// messages by who wrote to whom. On a list, that foretells a reply better than the words do.
func (f *Findings) Rank(words float64) float64 {
	if !f.Signs.Has(triage.ListMail) || f.Signs.Has(triage.FromMe|triage.Spam) {
		return 0
	}
	const (
		usual        = -4
		shareOfWords = 0.05
		most         = 0.09
	)
	return min(chance(usual+shareOfWords*logit(words)+f.relation()), most)
}

func logit(p float64) float64 {
	const least = 0.001 // chances are rounded to this
	p = max(least, min(p, 1-least))
	return math.Log(p / (1 - p))
}

func chance(logOdds float64) float64 { return math.Round(1000/(1+math.Exp(-logOdds))) / 1000 }

// CueCategory returns the category that the cues give a notice which needs action, or
// "" if the words know best.
func (f *Findings) CueCategory(words string) (category, reason string) {
	switch {
	case f.Signs.Has(triage.Obligation) && (words == triage.Request || words == triage.Appointment) && f.all.Has(cue.Due):
		return triage.Deadline, f.sentences.First(cue.Obligation)
	case f.Signs.Has(triage.Obligation):
		return words, f.sentences.First(cue.Obligation)
	case f.Signs.Has(triage.Failure) && (words == triage.Request || (words == triage.Appointment && !f.Signs.Has(triage.Booking))):
		return triage.Alert, f.sentences.First(cue.Failure | cue.Outage)
	case f.Signs.Has(triage.AsksSomething | triage.Chasing):
		return words, f.sentences.First(cue.Ask | cue.Chase)
	}
	return words, ""
}

// IsPlainInAnyLanguage reports whether the headers or cues show what a message is, so that
// a classifier's not knowing its language leaves no doubt.
func (f *Findings) IsPlainInAnyLanguage() bool {
	isRoutine := f.Signs.Has(triage.BulkMail|triage.Routine) && !f.Signs.Has(triage.Obligation|triage.Booking)
	return (isRoutine && !f.all.Has(cue.Failure)) || f.onlyAcknowledges()
}

// IsJunk reports whether a message that needs no action is not worth a row either: it is
// plainly an advert, or comes from a forged address that the user does not write to.
func (f *Findings) IsJunk() bool {
	isForged := f.Signs.Has(triage.Unauthenticated) && !f.Signs.Has(triage.FromContact|triage.AsksSomething|triage.FromMachine)
	return f.isAdvert() || isForged
}

func (f *Findings) isAdvert() bool {
	return f.Signs.Has(triage.BulkMail) && f.Signs.Has(triage.Promotion) && !f.Signs.Has(triage.Obligation|triage.Booking)
}

// OnlyInforms reports whether a person's message has nothing but its sender to make it
// worth a look. Words that are surely quiet then stay so, whoever wrote them. On a list,
// where people answer statements as often as questions, that does not hold.
func (f *Findings) OnlyInforms() bool {
	return !f.Signs.Has(triage.FromMachine|triage.AsksSomething|triage.Chasing|triage.ListMail|triage.FromVIP) && !f.isLetterToMe()
}
