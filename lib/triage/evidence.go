package triage

import (
	"encoding/json"
	"slices"
)

// Evidence is the set of signs, besides the words, that counted for a verdict.
// In JSON it is the list of their names.
type Evidence uint64

// The signs. Later releases may add more.
const (
	// Who wrote it.
	FromMe Evidence = 1 << iota
	FromVIP
	FromContact // somebody that I have written to
	FromColleague
	FromMachine
	OftenAnswered
	SeldomAnswered

	// Whom it is for.
	ToMe
	OnlyMe
	CcMe
	ManyRecipients
	NamesMe
	AnswersMe
	MyThread
	ForSomebodyElse

	// What kind of message it is.
	ListMail
	BulkMail
	Spam
	Unauthenticated // its sender's domain disowns it
	AutoReply
	InvitationAnswer
	Bounce
	Watching
	OneTimeCode
	SignInNotice
	Pitch
	Promotion

	// What it says.
	AsksSomething
	Task
	Obligation
	Booking
	Failure
	Urgent
	Chasing
	Finished
	Routine
	HasContext

	endOfSigns
)

// signNames has the name of each sign, in the order of their bits.
var signNames = [...]string{
	"from_me", "vip", "contact", "colleague", "machine", "often_answered", "seldom_answered",
	"to_me", "only_me", "cc_me", "many_recipients", "names_me", "answers_me", "my_thread", "for_somebody_else",
	"list", "bulk", "spam", "unauthenticated", "auto_reply", "invitation_answer", "bounce", "watching",
	"one_time_code", "sign_in_notice", "pitch", "promotion",
	"asks", "task", "obligation", "booking", "failure", "urgent", "chasing", "finished", "routine", "context",
}

// FromHistory are the signs that come from earlier messages, and so may differ
// when a message is judged again.
const FromHistory = FromContact | OftenAnswered | SeldomAnswered | AnswersMe | MyThread

// Has reports whether e has any of these signs.
func (e Evidence) Has(signs Evidence) bool { return e&signs != 0 }

// Signs lists the signs one by one.
func (e Evidence) Signs() []Evidence {
	var signs []Evidence
	for sign := Evidence(1); sign < endOfSigns; sign <<= 1 {
		if e.Has(sign) {
			signs = append(signs, sign)
		}
	}
	return signs
}

// Names lists the signs' names.
func (e Evidence) Names() []string {
	names := []string{}
	for i, name := range signNames {
		if e.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON implements json.Marshaler.
func (e Evidence) MarshalJSON() ([]byte, error) { return json.Marshal(e.Names()) }

// UnmarshalJSON implements json.Unmarshaler. It skips names that it does not know.
func (e *Evidence) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*e = 0
	for _, name := range names {
		if i := slices.Index(signNames[:], name); i >= 0 {
			*e |= 1 << i
		}
	}
	return nil
}
