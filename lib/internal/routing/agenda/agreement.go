package agenda

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// This file has the plans that the user and somebody else agree on in a thread.

// MaySettle reports whether a message may say yes to one that is yet to be read.
func MaySettle(r *triage.Record) bool { return r.InReplyTo != "" && dates.Assents(r.Text) }

// agree takes in a yes to a time that the other side offered, and reports whether it is one.
func (b *Book) agree(m *message) bool {
	if m.InReplyTo == "" || m.Invitation != nil || !slices.Contains(b.Preset.AutoRegister, triage.Appointment) {
		return false
	}
	if m.signs.Has(triage.FromMachine|triage.ListMail|triage.ForSomebodyElse) || !dates.Assents(m.read().Body) {
		return false
	}
	offer := b.parent(m)
	if offer == nil || offer.isMine() == m.isMine() || offer.isUntrusted() || offer.Invitation != nil {
		return false
	}
	// The yes of one guest among several does not settle the user's offer.
	if offer.isMine() && len(people.List(offer.To)) > 1 {
		return false
	}
	words := func(m *message) dates.Words {
		return dates.Words{Message: m.read().AsWritten(b.Zone), Body: m.read().Body}
	}
	o, replaces := dates.Agreed(words(offer), words(m), b.Zone)
	if o == nil {
		return false
	}
	other := m
	if m.isMine() {
		other = offer
	}
	n := m.notice(o)
	n.From = other.From
	rivals := b.standingInThread(m)
	switch e := b.entryAt(m, &n); {
	case e != nil:
		b.repeat(b.draftOf(e), m, n, true)
	case !b.admits(&n.Notice):
		return false
	case len(rivals) == 0:
		b.add(m, n).Sender = other.From
	case len(rivals) == 1 && replaces && isPlain(eventOf(rivals[0])) && other.speaksFor(rivals[0], true):
		move(&b.draftOf(rivals[0]).Entry, m, o.Start, o.End)
	default:
		b.draftOf(rivals[0]).effect = triage.EntryLeft
	}
	return true
}

// parent returns the message that m answers, or nil.
func (b *Book) parent(m *message) *message {
	id := people.Scoped(m.Source, m.InReplyTo)
	if r := b.batch[id]; r != nil {
		return b.newMessage(r)
	}
	items := slices.DeleteFunc(b.tx.WithID(strings.Trim(m.InReplyTo, "<> ")), func(it item.Item) bool {
		return people.Scoped(it.Source, it.ItemID) != id
	})
	if r := b.stored(items); r != nil {
		return b.newMessage(r)
	}
	return b.quotedOfMine(m)
}

// quotedOfMine returns the user's own words as a reply quotes them, or nil. Sent may be
// read later, or never. When they were written is not known, so "Tuesday" settles nothing.
func (b *Book) quotedOfMine(m *message) *message {
	all := m.read().Zones()
	i := slices.IndexFunc(all, func(z zones.Zone) bool { return z.Kind == zones.Attribution })
	recipients := people.List(m.To)
	if i < 0 || i+1 == len(all) || all[i+1].Kind != zones.Quoted || len(recipients) != 1 || !b.Me.Is(recipients[0]) {
		return nil
	}
	author, _, _ := strings.Cut(strings.ToLower(all[i].Text), "\nto:")
	isNamed := func(name string) bool { return name != "" && strings.Contains(author, name) }
	if !isNamed(recipients[0].Name) && !isNamed(recipients[0].Address) {
		return nil
	}
	var text strings.Builder
	for line := range strings.Lines(all[i+1].Text) {
		text.WriteString(strings.TrimPrefix(strings.TrimPrefix(line, ">"), " "))
	}
	return b.newMessage(&triage.Record{Message: triage.Message{
		Subject: m.Subject, Text: text.String(), To: m.From, Flags: []string{triage.FlagSent},
		ReceivedAt: m.ReceivedAt, TimeAssumed: true,
	}})
}

// mostTurns bounds the work on a long thread.
const mostTurns = 12

// File notes a stored item's place in its thread, if it could settle or change a plan.
func (b *Book) File(r *triage.Record, it *item.Item) {
	if r.InReplyTo == "" || r.Invitation != nil {
		return
	}
	m := b.newMessage(r)
	if m.isUntrusted() || (!dates.Assents(m.read().Body) && !m.mayRevise()) {
		return
	}
	for _, thread := range m.threadKeys()[1:] { // the first is its own
		if turns := b.tx.Turns(thread); !slices.Contains(turns, it.Seq) {
			turns = append(turns, it.Seq)
			b.tx.PutTurns(thread, turns[max(len(turns)-mostTurns, 0):])
		}
	}
}

// laterTurns returns those of a message's thread that were written after it, in order.
func (b *Book) laterTurns(m *message) (later []*message) {
	var seqs []uint64
	for _, thread := range m.threadKeys() {
		seqs = append(seqs, b.tx.Turns(thread)...)
	}
	slices.Sort(seqs)
	for _, seq := range slices.Compact(seqs) {
		it, _ := b.tx.Item(seq)
		if !it.Pruned && idOf(&it) != m.id() && it.ReceivedAt.Unix() >= m.ReceivedAt.Unix() {
			later = append(later, b.newMessage(new(record.Of(b.tx, &it))))
		}
	}
	slices.SortStableFunc(later, func(x, y *message) int { return x.ReceivedAt.Compare(y.ReceivedAt) })
	return later
}
