package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// A User is who the mail is for.
type User struct {
	Me  me.Names
	VIP me.Names
}

// Findings are the evidence about one message.
type Findings struct {
	Signs triage.Evidence

	message    *prepared.Message
	user       User
	sender     people.Person
	standing   people.Standing
	recipients int
	// forOthers is how sure it is that the message's asks go to somebody else.
	forOthers certainty
	owner     ownership

	sentences cue.Reading
	// subject has the subject's cues, unless that is an earlier message's. opening adds
	// those of the first sentences, and all those of every sentence.
	subject, opening, all cue.Kinds
}

// Gather reads a message that has this standing.
func Gather(m *prepared.Message, user User, standing people.Standing) Findings {
	f := Findings{
		Signs:     Marks(m.Message, user.Me) | standing.Signs,
		message:   m,
		user:      user,
		sender:    people.One(m.From),
		standing:  standing,
		sentences: cue.Read(m.Body),
	}
	if !m.Reply {
		f.subject = cue.Of(m.Topic)
	}
	f.opening = f.subject | f.sentences.Opening(openingSentences).Kinds()
	f.all = f.subject | f.sentences.Kinds()

	f.readSender()
	if f.Signs.Has(triage.FromMe) {
		return f
	}
	f.readRecipients()
	if f.Signs.Has(triage.FromMachine) {
		f.readNotice()
	} else {
		f.readLetter()
	}
	f.readAnyMessage()
	return f
}

func (f *Findings) add(sign triage.Evidence, holds bool) {
	if holds {
		f.Signs |= sign
	}
}

func (f *Findings) readSender() {
	m := f.message
	if f.Signs.Has(triage.FromMe) && f.isScriptsFailure() {
		f.Signs = f.Signs&^triage.FromMe | triage.FromMachine
	}
	var footers cue.Kinds
	for _, z := range m.Zones() {
		switch z.Kind {
		case zones.Footer:
			footers |= cue.Read(z.Text).Kinds()
		case zones.Signature:
			footers |= cue.Read(z.Text).Kinds() & cue.List // some lists sign as a person does
		}
	}
	hasServiceFooter := footers.Has(cue.Automated)
	// A post that has lost its headers still has the list's tag and its footer. A footer
	// alone may have come with a quote.
	isTagged := Tag(m.WholeSubject) != ""
	f.add(triage.ListMail, m.Headers == nil && isTagged && footers.Has(cue.List) && !m.Has(zones.Forwarded))
	isPerson := f.Signs.Has(triage.FromMe|triage.ListMail|triage.FromContact) || m.Has(zones.Forwarded) || m.Invitation != nil
	f.add(triage.FromMachine, (hasServiceFooter || f.all.Has(cue.Automated)) && !isPerson && m.From != "")
	f.add(triage.FromVIP, f.user.VIP.Covers(f.sender) && !f.Signs.Has(triage.Spam|triage.Unauthenticated))
	// People write from addresses such as billing@ too, and the user writes back to them.
	if f.Signs.Has(triage.FromContact) && m.Reply && m.Headers == nil {
		f.Signs &^= triage.FromMachine
	}
	if f.Signs.Has(triage.FromMachine | triage.FromMe) {
		f.Signs &^= triage.FromContact // an address that I once replied to makes no robot a friend
		return
	}
	f.add(triage.FromColleague, f.user.Me.SharesSite(f.sender))

	const (
		enoughToTell = 3
		often        = 0.5
		seldom       = 0.1
	)
	rate := float64(f.standing.Answered) / float64(max(f.standing.Heard, 1))
	f.add(triage.OftenAnswered, f.standing.Heard >= enoughToTell && rate >= often)
	f.add(triage.SeldomAnswered, f.standing.Heard >= enoughToTell && rate <= seldom)
}

// isScriptsFailure reports whether mail from the user's own address is a program's
// word to them, as cron's is.
func (f *Findings) isScriptsFailure() bool {
	m := f.message
	toOthers := slices.ContainsFunc(people.List(m.To), func(p people.Person) bool {
		return !f.user.Me.Is(p) && !isGroup(p.Mailbox()) && !isRobot(p)
	})
	isOwnWriting := m.HasFlag(triage.FlagSent) || m.Reply || m.InReplyTo != "" || toOthers || f.sender.Address == ""
	return !isOwnWriting && (f.all.Has(cue.Failure|cue.Outage) || m.HidesTrouble())
}

func (f *Findings) readRecipients() {
	if !f.user.Me.Known() {
		return
	}
	recipients := people.List(f.message.To)
	f.recipients = len(recipients)
	inCc := slices.ContainsFunc(people.List(f.message.Cc), f.user.Me.Is)
	inTo := !inCc && slices.ContainsFunc(recipients, f.user.Me.Is)
	// A machine sends everything to the user alone, which then says nothing.
	if !f.Signs.Has(triage.FromMachine) {
		const many = 5
		f.add(triage.ToMe, inTo)
		f.add(triage.CcMe, inCc)
		f.add(triage.OnlyMe, inTo && len(recipients) == 1)
		// A colleague's mail that reached the user through one other address went to a team.
		isToTeam := !inTo && !inCc && len(recipients) == 1 && f.user.Me.SharesSite(recipients[0]) &&
			f.Signs.Has(triage.FromColleague)
		if isToTeam {
			const usualTeam = 10
			f.recipients = usualTeam
		}
		f.add(triage.ManyRecipients, f.recipients >= many)
	}
	f.readAddressee(recipients)
}

// readLetter is for what a person wrote.
func (f *Findings) readLetter() {
	m := f.message
	knowsAddressing := f.Signs.Has(triage.ToMe|triage.CcMe|triage.NamesMe|triage.FromVIP) || f.Signs.Has(triage.FromHistory)
	asks := f.all.Has(cue.Ask|cue.Task) || (f.Signs.Has(triage.OnlyMe) && f.opening.Has(cue.Urgent|cue.Outage))
	if m.Has(zones.Forwarded) {
		asks = cue.Read(m.Note()).Kinds().Has(cue.Ask) // what is passed on was asked of others
	}
	f.add(triage.AsksSomething, knowsAddressing && asks)
	f.add(triage.Chasing, knowsAddressing && m.Reply && f.opening.Has(cue.Chase))

	known := triage.FromContact | triage.FromColleague | triage.FromVIP | triage.AnswersMe | triage.MyThread | triage.ListMail
	if m.From != "" && !f.Signs.Has(known) {
		f.add(triage.Pitch, f.isPitch())
	}
}

func (f *Findings) isPitch() bool {
	m := f.message
	whole := f.sentences.Again(m.Subject + "\n\n" + m.Text) // a follow-up says little, but quotes the pitch
	cues := whole.Kinds()
	// A stranger's "Re:" that answers no mail is there to be opened.
	feignsReply := m.Reply && m.IsMail() && m.InReplyTo == "" && !m.Has(zones.Quoted)
	if feignsReply && cues.Has(cue.Pitch|cue.Lure) && cues.Has(cue.Chase) {
		return true
	}
	// A practice's reminders offer a way out too, and so does any firm's text message.
	if cues.Has(cue.OptOut) && !cues.Has(cue.Booking|cue.Obligation) && m.IsMail() && !m.Has(zones.Forwarded) {
		return true
	}
	if !cues.Has(cue.Pitch) {
		// Only a seller puts a demo in a stranger's calendar unasked.
		return m.Invitation != nil && slices.Contains(me.Words(m.Subject), "demo")
	}
	const enoughAlone = 2
	return cues.Has(cue.Lure) || m.Invitation != nil || whole.Matches(cue.Pitch) >= enoughAlone
}

// readNotice is for what a machine sent.
func (f *Findings) readNotice() {
	m := f.message
	h := headers(m.Headers)
	isBulk := f.Signs.Has(triage.BulkMail)
	f.add(triage.Bounce, isMailSystem(f.sender) && h[triage.HeaderDeliveryAction] == "" && f.saysBounce())
	f.add(triage.AutoReply, h[triage.HeaderReportType] != "" && !f.Signs.Has(triage.Bounce))

	// A tool gives the same reason for all that follows in the thread.
	firstForReason := m.InReplyTo == "" && lex.Among(h.reason(), taskReasons)
	handsToMe := slices.ContainsFunc(f.sentences.Opening(openingSentences), func(s cue.Sentence) bool {
		// A field, such as "Reviewer: Mira Holt", is in every later mail as well.
		isNews := m.InReplyTo == "" || !strings.Contains(s.Text, ":")
		return s.Kinds.Has(cue.Handover) && !s.Kinds.Has(cue.Owner) && isNews && f.user.Me.NamedIn(cue.From(s.Text, cue.Handover))
	})
	f.owner = f.findOwner()
	f.add(triage.Task, firstForReason || handsToMe || f.owner == handedToMe || f.opening.Has(cue.Task) || f.Signs.Has(triage.NamesMe))
	if f.Signs.Has(triage.Task) {
		f.Signs &^= triage.ForSomebodyElse // "@ana requested your review" does not speak to Ana
	}

	isActivity := f.opening.Has(cue.Activity) || (h.fromTool() && !f.subject.Has(cue.Failure))
	ownWork := lex.Among(h.reason(), ownWorkReasons)
	ownWork = ownWork || f.owner == ownedByMe
	watches := isWatchReason(h) || (!ownWork && (f.owner == ownedByOther || (isActivity && !f.subject.Has(cue.Obligation))))
	f.add(triage.Watching, watches && !f.Signs.Has(triage.Task))

	noActionNeeded := f.all.Has(cue.NoAction)
	f.add(triage.Obligation, f.all.Has(cue.Obligation) && !f.onlySells() && !noActionNeeded && (f.subject.Has(cue.Obligation) || !f.subject.Has(cue.Routine)))
	f.add(triage.Booking, f.opening.Has(cue.Booking) && (!isBulk || !f.subject.Has(cue.Promotion)))
	f.add(triage.Failure, !isBulk && f.opening.Has(cue.Failure|cue.Outage) && !f.subject.Has(cue.Routine))
	f.add(triage.Routine, noActionNeeded || (f.opening.Has(cue.Routine) && !f.Signs.Has(triage.Obligation|triage.Booking)))
	const cuesOfPromotion = 2
	opensAsAdvert := isBulk && f.opening.Has(cue.Promotion) && !f.sentences.Opening(1).Kinds().Has(cue.Activity|cue.Task)
	f.add(triage.Promotion, opensAsAdvert || f.sentences.Count(cue.Promotion) >= cuesOfPromotion)
	if Ending(m, f.sentences, f.Signs) == triage.ClosedByFinished && !f.Signs.Has(triage.Booking|triage.Bounce) {
		f.Signs = f.Signs&^(triage.Task|triage.Obligation|triage.Failure) | triage.Finished
	}
}

// obliging returns the cues of each sentence, and of the subject, that says what must be done.
func (f *Findings) obliging() []cue.Kinds {
	all := []cue.Kinds{f.subject}
	for _, s := range f.sentences {
		all = append(all, s.Kinds)
	}
	return slices.DeleteFunc(all, func(k cue.Kinds) bool { return !k.Has(cue.Obligation) })
}

// onlySells reports whether all that bulk mail says must be done is to take up its offer.
func (f *Findings) onlySells() bool {
	isNoOffer := func(k cue.Kinds) bool { return !k.Has(cue.Promotion) }
	return f.Signs.Has(triage.BulkMail) && !slices.ContainsFunc(f.obliging(), isNoOffer)
}

// onlyReports reports whether a mailing's words of what is due or unpaid are news of other
// people: they do not speak to the reader, and name no sum or number.
func (f *Findings) onlyReports() bool {
	const linksOfMailing = 3
	m := f.message
	isMailing := headers(m.Headers).saysCampaign() || strings.Count(m.Body, "://") >= linksOfMailing
	if !f.Signs.Has(triage.BulkMail) || !isMailing || f.Signs.Has(triage.Booking) {
		return false
	}
	speaksToReader := slices.ContainsFunc(f.obliging(), func(k cue.Kinds) bool { return k.Has(cue.Reader) }) ||
		(f.subject.Has(cue.Obligation) && f.opening.Has(cue.Reader))
	named := particulars.Of(m.Topic, f.sentences.First(cue.Obligation))
	return !speaksToReader && len(named.Amounts)+len(named.References) == 0
}

// The reasons that tools give for a notification.
const (
	taskReasons    = "review_requested assign assigned assignee assignedto mention mentioned approval_requested invitation"
	ownWorkReasons = "author ci_activity security_alert"
	watchReasons   = "subscribed comment manual push state_change your_activity own_activity cc watcher subscriber none"
)

func (f *Findings) saysBounce() bool {
	const delayed = "delay"
	return f.opening.Has(cue.Bounce) && !strings.Contains(strings.ToLower(f.message.Subject), delayed)
}

// readAnyMessage is for what a text message may be too, whose sender tells nothing.
func (f *Findings) readAnyMessage() {
	m := f.message
	const shortAnswer = 200 // bytes
	f.add(triage.HasContext, m.Context != "" && len(m.Body) <= shortAnswer)
	f.add(triage.AutoReply, m.Automatic && !f.Signs.Has(triage.Bounce) && zones.SaysAway(m.Subject, m.Body))
	isPerson := f.Signs.Has(triage.FromContact|triage.FromColleague|triage.ListMail) || m.Reply
	if !f.Signs.Has(triage.FromMachine) && isPerson {
		return
	}
	hasSecret := f.opening.Has(cue.Code) && (f.Signs.Has(triage.FromMachine) || len(zones.OneTimeSecrets(m.Subject, m.Body)) > 0)
	f.add(triage.OneTimeCode, hasSecret && !f.Signs.Has(triage.Booking|triage.Task))
	isAboutSignIn := f.all.Has(cue.SignIn) && !f.all.Has(cue.Obligation) && len(particulars.Of(m.Body).Amounts) == 0
	f.add(triage.SignInNotice, isAboutSignIn && (f.Signs.Has(triage.FromMachine) || f.sentences.Count(cue.SignIn) > 1))
	headline := cmp.Or(f.subject, f.sentences.Opening(1).Kinds())
	f.add(triage.Finished, headline.Has(cue.Recovered) && (f.Signs.Has(triage.FromMachine) || !f.all.Has(cue.Ask)))
}
