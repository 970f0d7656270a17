package matter

import (
	"slices"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// This file has the keys under which a matter is found again.

func key(parts ...string) store.MatterKey { return store.MatterKey(strings.Join(parts, "\x00")) }

// threadKeys has the message's own id first, since a reply to it may have been read before it.
func (n *note) threadKeys() []store.MatterKey {
	var keys []store.MatterKey
	for _, id := range [...]string{n.ItemID, n.Thread, n.InReplyTo} {
		if id != "" {
			keys = append(keys, key("thread", people.Scoped(n.Source, id)))
		}
	}
	return slices.Compact(keys)
}

// siteKey has the latest matters of all the senders at one site. A shop sends its bill
// from one address and its receipt from another.
func (n *note) siteKey() store.MatterKey { return key("site", site.Of(n.sender)) }

// speaksForSite reports whether its references and amounts are its site's, and not one person's.
func (n *note) speaksForSite() bool { return n.isAutomatic() || n.Verdict.Category == triage.Deadline }

// particularKeys are those of its references, and then of its amounts.
func (n *note) particularKeys() []store.MatterKey {
	c := n.read()
	owners := []string{n.sender.ID()}
	if n.speaksForSite() || c.ending != "" {
		owners = append(owners, site.Of(n.sender))
	}
	var keys []store.MatterKey
	for _, owner := range slices.Compact(owners) {
		for _, reference := range c.References {
			keys = append(keys, key("reference", owner, n.scopeOf(reference), reference))
		}
	}
	const mostAmounts = 3 // the total comes early, and the rest are its parts
	if n.speaksForSite() || c.ending != "" {
		for _, amount := range c.Amounts[:min(len(c.Amounts), mostAmounts)] {
			keys = append(keys, key("amount", site.Of(n.sender), amount))
		}
	}
	return keys
}

// scopeOf tells one project's #12 from another's.
func (n *note) scopeOf(reference string) string {
	tag := evidence.Tag(n.Subject)
	if strings.Trim(reference, "0123456789") != "" || !strings.Contains(tag, "/") {
		return n.Headers["list-id"]
	}
	return tag
}

// subjectKey is shared by a sender's messages whose subjects differ only in numbers
// and in words such as "firing" and "reminder".
func (n *note) subjectKey(sender people.Person) store.MatterKey {
	return key("subject", sender.ID(), strings.Join(n.gist(), " "), strings.Join(n.read().Hosts, " "))
}

// isChatter reports whether it is a stranger's pitch that waits for the digest, or a
// service's mail that is only doubted and has no sign of being owed or broken.
func (n *note) isChatter() bool {
	const signsOfNeed = triage.Obligation | triage.Failure | triage.Booking | triage.Task | triage.Bounce
	switch {
	case n.Verdict.Priority != triage.Digest:
		return false
	case n.signs.Has(triage.Pitch):
		return true
	case n.Verdict.Action:
		return false
	case n.signs.Has(triage.BulkMail):
		return true
	}
	return n.signs.Has(triage.FromMachine) && n.IsMail() && !n.signs.Has(signsOfNeed) && len(n.read().Amounts) == 0
}

// chatterKey is shared by the chatter of one firm, whichever of its addresses sends it.
func (n *note) chatterKey() store.MatterKey {
	if site.IsPublicProvider(n.sender) {
		return key("pitch", n.sender.ID())
	}
	return key("pitch", site.Of(n.sender))
}

func (n *note) chatKey(with people.Person) store.MatterKey { return key("chat", n.Source, with.ID()) }

// stateWords say how a matter stands, and not which matter it is.
const stateWords = "firing resolved recovered recovery cleared triggered problem alert alarm warning critical " +
	"down failed failing failure fixed passed passing succeeded successful successfully success error complete completed " +
	"signed sign signature paid merged closed final overdue urgent action required requested request new status"

var stateTopics = sync.OnceValue(func() []string { return cue.Topics(stateWords) })

func isStateWord(topic string) bool { return slices.Contains(stateTopics(), topic) }

// gist returns the words of its headline that say what it is about.
func (n *note) gist() []string {
	words := slices.DeleteFunc(cue.Topics(n.headline()), func(word string) bool { return lex.HasDigit(word) || isStateWord(word) })
	slices.Sort(words)
	return words
}
