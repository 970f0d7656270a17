package matter

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// A note is a record as matters see it. Any program may have written its verdict,
// so all that a matter needs is worked out from the message itself.
type note struct {
	*triage.Record
	signs  triage.Evidence
	sender people.Person
	// isStored says that it came before the message in hand, even if their times are equal.
	isStored bool

	// Most messages join no matter, so their words are read only when needed.
	content *content
	// ahead, if set, returns its words, which another goroutine may have read already.
	ahead func() *words
}

type content struct {
	*words
	ending triage.Closer // empty unless it says that something is over
}

// words are the part of a note's content that depends on nothing but the message's text.
type words struct {
	message   prepared.Message
	subject   string
	isReply   bool
	sentences cue.Reading
	// cues are those of the sentences, and of the subject unless this is a reply.
	cues   cue.Kinds
	topics func() []string
	particulars.Particulars
}

func newNote(r *triage.Record, names me.Names) *note {
	n := &note{Record: r, sender: people.One(r.From), signs: r.Verdict.Evidence | evidence.Marks(&r.Message, names)}
	// What comes from the user's address and needs action is a script's, such as cron's.
	if r.Verdict.Action {
		n.signs &^= triage.FromMe
	}
	// A log names its writer only within that log, and a host's name is no mail domain.
	if r.Reading.Decides() && r.Reading.State != triage.StateUnreadable {
		n.sender = people.Person{Name: r.Source + " " + strings.ToLower(r.From)}
	}
	return n
}

func (n *note) read() *content {
	if n.content != nil {
		return n.content
	}
	c := new(content)
	if n.ahead != nil {
		c.words = n.ahead()
	} else {
		c.words = readWords(&n.Message)
	}
	// Where a tool gives a state or a severity, "recovered from a panic" ends nothing.
	if n.Reading.State == triage.StateClosed {
		c.ending = triage.ClosedByFinished
	} else if !n.Reading.Decides() {
		c.ending = evidence.Ending(&c.message, c.sentences, n.signs)
	}
	n.content = c
	return c
}

func readWords(m *triage.Message) *words {
	w := &words{message: prepared.New(m)}
	body := w.message.Body
	w.subject = w.message.Topic
	if w.subject == "" && m.Subject != "" {
		w.subject = body // it has no other words
	}
	w.isReply = w.message.Reply
	w.sentences = cue.Read(body)
	w.cues = w.sentences.Kinds()
	if !w.isReply {
		w.cues |= cue.Of(w.subject)
	}
	w.topics = sync.OnceValue(func() []string { return cue.Topics(w.subject + "\n" + body) })

	// The subject says what a message is about. The text may mention anything.
	inSubject := particulars.Of(w.subject)
	w.Particulars = particulars.Of(w.subject, body)
	w.References = leading(inSubject.References, w.References)
	w.Hosts = leading(inSubject.Hosts, w.Hosts)
	w.Amounts = slices.DeleteFunc(w.Amounts, func(amount string) bool { return amount == "0" })
	return w
}

// leading returns the subject's values, or else the first of all.
func leading(inSubject, all []string) []string {
	if len(inSubject) > 0 {
		return inSubject
	}
	return all[:min(len(all), 1)]
}

func (n *note) isMine() bool { return n.signs.Has(triage.FromMe) }

// standsAlone reports whether it can belong to no matter.
func (n *note) standsAlone() bool {
	noParty := n.From == "" && n.Thread == "" && n.InReplyTo == "" && !n.isMine()
	return noParty || n.isRoutine() || n.signs.Has(triage.Spam|triage.AutoReply) || n.HasFlag(triage.FlagDraft)
}

// isAutomatic reports whether a machine wrote it. A monitor's plain record may have
// nothing to show for that but what it says.
func (n *note) isAutomatic() bool {
	if n.signs.Has(triage.FromMachine) {
		return true
	}
	c := n.read()
	if n.signs.Has(triage.FromContact|triage.FromColleague) || c.isReply || n.InReplyTo != "" {
		return false
	}
	isAboutBill := len(c.Amounts) > 0 && c.cues.Has(cue.Obligation|cue.Finished)
	return n.Verdict.Category == triage.Alert || c.cues.Has(cue.Recovered) || isAboutBill
}

// isChat reports whether it is a line of a chat, which has a time and no subject.
func (n *note) isChat() bool {
	return n.Subject == "" && !n.IsMail() && n.HasOwnTime() && !n.signs.Has(triage.FromMachine)
}

func (n *note) isForward() bool {
	subject := zones.ReadSubject(n.Subject)
	return subject.Forward && !subject.Reply
}

// onlyPromises reports whether a reply puts the answer off.
func (n *note) onlyPromises() bool {
	const fewTopics = 5
	sentences := n.read().sentences
	topics := 0
	for _, s := range sentences {
		topics += weight(cue.Topics(s.Text))
	}
	cues := sentences.Kinds()
	return !cues.Has(cue.Answer) && (cues.Has(cue.Promise) || (cues.Has(cue.Later) && topics <= fewTopics))
}

// asks reports whether it wants something, apart from what it takes back.
func (n *note) asks() bool {
	return slices.ContainsFunc(n.read().sentences, func(s cue.Sentence) bool {
		return s.Kinds.Has(cue.Ask|cue.Task) && (!s.Kinds.Has(cue.Withdrawn) || s.Kinds.Has(cue.Turn))
	})
}

// when returns the date that it sets for the user, and the time of day if it has one.
func (n *note) when() (date, timeOfDay string) {
	v := &n.Verdict
	isEvent := v.Category == triage.Appointment || v.Category == triage.EventChange
	switch {
	case v.Due != "":
		date, _, _ = strings.Cut(v.Due, "T")
		return date, ""
	case v.Event != nil && (isEvent || v.Category == triage.Deadline):
		return v.Event.Date, v.Event.Time
	}
	return "", ""
}

// headline is the subject, or else the first sentence.
func (n *note) headline() string {
	c := n.read()
	if len(c.sentences) == 0 {
		return c.subject
	}
	return cmp.Or(c.subject, c.sentences[0].Text)
}

// at is its time, to the second, which is what the state file keeps.
func (n *note) at() time.Time { return n.ReceivedAt.Truncate(time.Second) }

func (n *note) recipients() []people.Key {
	const most = 20
	all := people.List(n.To)
	keys := make([]people.Key, min(len(all), most))
	for i := range keys {
		keys[i] = people.ContactKey(all[i])
	}
	return keys
}
