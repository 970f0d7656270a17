package agenda

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// A message is a record as the agenda sees it.
type message struct {
	*triage.Record
	signs  triage.Evidence
	sender people.Person
	// Most messages concern no entry, so their words are read only when needed.
	prepared *prepared.Message
}

func newMessage(r *triage.Record, names me.Names) *message {
	return &message{Record: r, sender: people.One(r.From), signs: r.Verdict.Evidence | evidence.Marks(&r.Message, names)}
}

func (b *Book) newMessage(r *triage.Record) *message { return newMessage(r, b.Me) }

func (m *message) id() store.MessageID { return store.MessageID{Source: m.Source, ItemID: m.ItemID} }

func idOf(it *item.Item) store.MessageID {
	return store.MessageID{Source: it.Source, ItemID: it.ItemID}
}

func (m *message) read() *prepared.Message {
	if m.prepared == nil {
		m.prepared = new(prepared.New(&m.Message))
	}
	return m.prepared
}

// isMine leaves out what comes from the user's address and needs action: a script's mail,
// or a booking that they have passed on to themselves.
func (m *message) isMine() bool {
	return m.HasFlag(triage.FlagSent) || (m.signs.Has(triage.FromMe) && (!m.Verdict.Action || m.Invitation.IsAnswer()))
}

func (m *message) hasMarkup() bool { return m.Invitation != nil && len(m.Invitation.Notices) > 0 }

func (m *message) isChange() bool {
	return m.Verdict.Category == triage.EventChange && !m.Verdict.Unsure
}

func (m *message) mayRevise() bool {
	return m.isChange() || dates.MayRevise(m.Subject+"\n"+m.read().Body)
}

// isUntrusted reports whether nothing that it says may reach the calendar.
func (m *message) isUntrusted() bool {
	const signs = triage.Spam | triage.Unauthenticated | triage.AutoReply | triage.Bounce
	return m.signs.Has(signs) || m.HasFlag(triage.FlagDraft) || m.Source == item.OwnSource
}

// notice makes the notice of an occasion in prose.
func (m *message) notice(o *triage.Occasion) store.Notice {
	titled := *m.Record
	titled.Verdict.Event = o
	event := triage.Event{Title: wording.Title(&titled), Start: o.Start, End: o.End, From: m.From}
	return store.Notice{Notice: triage.Notice{Event: event}, Sent: m.ReceivedAt}
}

// unsaid returns the occasion of an event, or nil if the message's verdict has it.
func (m *message) unsaid(e *triage.Event) *triage.Occasion {
	if said := m.Verdict.Event; said != nil && said.Start.Equal(e.Start) {
		return nil
	}
	return &triage.Occasion{
		Title: e.Title, Date: e.Start.Format(time.DateOnly), Time: e.Start.Format("15:04"), Start: e.Start, End: e.End, Clear: true,
	}
}

// wants reports whether the event that a message names is the user's, and certain.
func (b *Book) wants(m *message) bool {
	if !b.Preset.Registers(m.Verdict) || m.isMine() || m.signs.Has(triage.ForSomebodyElse) {
		return false
	}
	if m.Invitation.IsBooking() {
		return b.isBookedForMe(m)
	}
	if m.Invitation != nil && m.Invitation.Method == "REQUEST" && m.signs.Has(triage.FromMe) {
		return false // its organiser's calendar has it
	}
	return !m.isSelling() && !b.isTheSenders(m)
}

// isSelling reports whether it is an advert, a stranger's pitch or an announcement to all
// comers. Many a real confirmation goes on to sell something, so saying that the user has
// booked outweighs that.
func (m *message) isSelling() bool {
	const known = triage.FromContact | triage.FromColleague | triage.FromVIP | triage.AnswersMe | triage.MyThread
	const selling = cue.Pitch | cue.Promotion
	const enoughSentences = 2 // one proves little
	if m.signs.Has(known) && !m.signs.Has(triage.BulkMail) {
		return false
	}
	text := m.Subject + "\n" + m.read().Body
	sells := m.signs.Has(triage.Pitch | triage.Promotion | triage.BulkMail)
	if m.Invitation != nil {
		sells = sells || cue.Of(m.Invitation.Title).Has(selling) || cue.Read(m.read().Body).Count(selling) >= enoughSentences
	} else {
		sells = sells || m.signs.Has(triage.ListMail) || (m.signs.Has(triage.FromMachine) && !dates.Reminds(text))
	}
	return sells && !dates.ConfirmsBooking(text)
}

// isBookedForMe takes a booking under no name, or for a user who has given none, to be theirs.
func (b *Book) isBookedForMe(m *message) bool {
	var guests []string
	for _, n := range m.Invitation.Notices {
		guests = append(guests, n.Guests...)
	}
	if len(guests) == 0 {
		return !b.isTheSenders(m)
	}
	return slices.ContainsFunc(guests, b.Me.MayBeCalled)
}

// isTheSenders reports whether somebody tells the user of an appointment of their own,
// or passes on its confirmation.
func (b *Book) isTheSenders(m *message) bool {
	if m.From == "" || m.signs.Has(triage.FromMe) || (m.Invitation != nil && m.Invitation.Method == "REQUEST") {
		return false
	}
	text := m.read()
	if text.Has(zones.Forwarded) {
		forwarded := zones.Join(text.Zones(), func(kind zones.Kind) bool { return kind == zones.Forwarded })
		greeted := dates.Greeted(forwarded)
		isPersonal := m.Invitation.IsBooking() || dates.ConfirmsBooking(forwarded)
		return isPersonal && greeted != "" && !b.Me.MayBeCalled(greeted)
	}
	return m.Invitation == nil && dates.IsWritersOwn(text.Body)
}

// isFrom reports whether it comes from whoever sent an earlier message. A firm writes from
// several addresses, but one colleague does not speak for another.
func (m *message) isFrom(earlier string) bool {
	other := people.One(earlier)
	if m.sender.ID() == other.ID() {
		return m.From != ""
	}
	isFirm := m.signs.Has(triage.FromMachine) || m.Invitation.IsBooking() || (m.sender.Name != "" && m.sender.Name == other.Name)
	return isFirm && site.Of(m.sender) == site.Of(other) && !site.IsPublicProvider(m.sender)
}

// gist is the words that say which event it is about: those of its title, its subject, and
// its sentences with a number, among which is the one with the time.
func (m *message) gist() string {
	const mostRead = 2000 // bytes
	text := m.read()
	parts := []string{m.title(), text.Topic}
	for _, s := range cue.Read(text.Body[:min(len(text.Body), mostRead)]) {
		if lex.HasDigit(s.Text) {
			parts = append(parts, s.Text)
		}
	}
	return strings.Join(parts, "\n")
}

func (m *message) title() string {
	return cmp.Or(cmp.Or(m.Verdict.Event, &triage.Occasion{}).Title, m.read().Topic)
}

// earlier returns the messages about an entry that still have their text.
func (b *Book) earlier(e *store.Entry, except *message) (all []*message) {
	for _, id := range e.Messages {
		if r := b.stored(b.tx.Revisions(id)); r != nil && id != except.id() {
			all = append(all, b.newMessage(r))
		}
	}
	return all
}

// stored returns the record of the newest of some items, or nil.
func (b *Book) stored(items []item.Item) *triage.Record {
	if len(items) == 0 || items[len(items)-1].Pruned {
		return nil
	}
	return new(record.Of(b.tx, &items[len(items)-1]))
}
