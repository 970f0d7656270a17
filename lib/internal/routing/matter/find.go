package matter

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
)

// burstGap is the longest pause within a burst of chat lines.
const burstGap = 5 * time.Minute

// A tie is how a message was found to belong to its matter.
type tie int

const (
	untied tie = iota
	byThread
	byParticular
	bySubject
	byChat
)

// find returns the matter that a message from somebody else belongs to, if it has one.
func (d *Desk) find(n *note) (*store.Matter, tie) {
	if m := d.under(n.threadKeys()...); m != nil {
		return m, byThread
	}
	if n.From == "" || n.isTracked() {
		return nil, untied
	}
	// Most senders have no matters at all, which spares reading their words.
	recent := d.tx.MattersOf(n.siteKey())
	if len(recent) == 0 {
		return nil, untied
	}
	if n.isChatter() {
		if m := d.under(n.chatterKey()); m != nil {
			return m, bySubject
		}
	}
	for _, k := range n.particularKeys() {
		if m := d.under(k); d.fits(n, m) {
			return m, byParticular
		}
	}

	c := n.read()
	refersBack := c.ending != "" || c.cues.Has(cue.Chase)
	// A program that gives threads, such as a tracker or a chat, has said what belongs together.
	if n.Thread != "" && n.InReplyTo == "" {
		return nil, untied
	}
	// Two people's mails called "Question" are two matters, unless one refers back.
	if n.isAutomatic() || (n.Subject != "" && (c.isReply || refersBack)) {
		if m := d.under(n.subjectKey(n.sender)); d.fits(n, m) {
			return m, bySubject
		}
	}
	if n.isAutomatic() && refersBack {
		return d.onlyOneAlike(n, recent)
	}
	if n.isChat() && !n.isAutomatic() {
		m := d.under(n.chatKey(n.sender))
		if m != nil && (refersBack || n.at().Sub(m.LastAt).Abs() <= burstGap) {
			return m, byChat
		}
	}
	return nil, untied
}

// findMine returns the matter that the user's own message belongs to, if it has one.
func (d *Desk) findMine(n *note) *store.Matter {
	if m := d.under(n.threadKeys()...); m != nil {
		return m
	}
	recipients := people.List(n.To)
	switch {
	case len(recipients) == 0 || n.Thread != "":
		return nil
	case n.Subject == "":
		return d.under(n.chatKey(recipients[0]))
	case n.read().isReply:
		return d.under(n.subjectKey(recipients[0]))
	}
	return nil
}

// under returns the matter under the first key that has one, or nil.
func (d *Desk) under(keys ...store.MatterKey) *store.Matter {
	for _, k := range keys {
		if ids := d.tx.MattersOf(k); len(ids) > 0 {
			return new(d.tx.Matter(ids[0]))
		}
	}
	return nil
}

// fits reports whether there is a matter, and it is not about another invoice or host.
func (d *Desk) fits(n *note, m *store.Matter) bool {
	if m == nil {
		return false
	}
	asks := d.asks(m)
	return len(asks) == 0 || slices.ContainsFunc(asks, func(a *ask) bool { return !n.conflictsWith(a.note) })
}

// conflictsWith reports whether two messages name different things. A receipt has a
// number of its own, in another form than the bill's, and there the amount decides.
func (n *note) conflictsWith(other *note) bool {
	a := n.read()
	b := other.read()
	paysIt := a.ending != "" && particulars.Share(a.Amounts, b.Amounts) && !particulars.Share(forms(a.References), forms(b.References))
	return (particulars.Differ(a.References, b.References) && !paysIt) || particulars.Differ(a.Hosts, b.Hosts)
}

// forms makes "inv-0000" of "inv-2291".
func forms(references []string) []string {
	forms := make([]string, len(references))
	for i, reference := range references {
		forms[i] = strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return '0'
			}
			return r
		}, reference)
	}
	return forms
}

// onlyOneAlike ties a reminder or an all-clear to an ask that it words differently:
// one's headline has all the topics of the other's. If several fit, it ties to none.
func (d *Desk) onlyOneAlike(n *note, recent []uint64) (*store.Matter, tie) {
	gist := n.gist()
	isAlike := func(a *ask) bool {
		other := a.gist()
		oneHasTheOther := !particulars.Adds(gist, other) || !particulars.Adds(other, gist)
		return len(gist) > 0 && len(other) > 0 && oneHasTheOther && !n.conflictsWith(a.note)
	}
	var found []store.Matter
	for _, id := range recent {
		m := d.tx.Matter(id)
		if slices.ContainsFunc(d.openAsks(&m), isAlike) {
			found = append(found, m)
		}
	}
	if len(found) != 1 {
		return nil, untied
	}
	return &found[0], bySubject
}

// register puts a matter under the keys of one of its messages. A message that was
// not listed gives only those of its thread.
func (d *Desk) register(m *store.Matter, n *note, listed bool) {
	keys := n.threadKeys()
	if listed && n.From != "" && !n.isTracked() {
		keys = append(keys, n.particularKeys()...)
		if n.Subject != "" || n.isAutomatic() {
			keys = append(keys, n.subjectKey(n.sender))
		} else if n.isChat() {
			keys = append(keys, n.chatKey(n.sender))
		}

		if n.isChatter() {
			keys = append(keys, n.chatterKey())
		}

		const mostPerSite = 16
		recent := slices.DeleteFunc(d.tx.MattersOf(n.siteKey()), func(id uint64) bool { return id == m.ID })
		d.tx.PutMattersOf(n.siteKey(), last(append(recent, m.ID), mostPerSite)...)
	}
	for _, k := range keys {
		d.tx.PutMattersOf(k, m.ID)
	}
}

func last[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
