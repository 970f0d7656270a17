package people

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/triage"
)

// What is remembered here has two properties, on which verdicts rely.
//
// Learning a message twice, or messages in any order, gives the same result. So the
// classify stage can lay what it has read over what the route stage has stored, and
// the sum does not depend on how far the route stage has got.
//
// Every fact has its time, and a message is judged only by the facts before it. So
// the user's reply to a message is no evidence about that message.

// A Key is the hash of an address or of a message's id.
type Key uint64

func keyOf(text string) Key {
	sum := sha256.Sum256([]byte(text))
	return Key(binary.BigEndian.Uint64(sum[:]))
}

// ContactKey returns a person's key.
func ContactKey(p Person) Key { return keyOf(p.ID()) }

// ThreadKey returns the key of a message's or a thread's id.
func ThreadKey(source, id string) Key { return keyOf(Scoped(source, id)) }

// Scoped returns an id that is unique across sources. A mail's id is so already,
// and must stay the same in Sent and INBOX, which may be two sources.
func Scoped(source, id string) string {
	id = strings.Trim(id, "<> ")
	if strings.Contains(id, "@") {
		return id
	}
	return source + "\x00" + id
}

// A Stamp is a message, and a Unix time.
type Stamp struct {
	Message Key
	At      int64
}

// recent is how many of a contact's messages, and of the replies to them, are kept.
const recent = 24

// A Contact is what has passed between the user and one address.
type Contact struct {
	// FirstWritten is when the user first wrote to it.
	FirstWritten time.Time
	// Heard are its latest messages. Answered are the latest that the user replied
	// to, with the time of the reply. Both are oldest first.
	Heard, Answered []Stamp
}

// With returns all that the two know.
func (c Contact) With(other Contact) Contact {
	return Contact{
		FirstWritten: earlier(c.FirstWritten, other.FirstWritten),
		Heard:        latest(c.Heard, other.Heard),
		Answered:     latest(c.Answered, other.Answered),
	}
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func latest(a, b []Stamp) []Stamp {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y Stamp) int { return cmp.Or(cmp.Compare(x.At, y.At), cmp.Compare(x.Message, y.Message)) })
	all = slices.Compact(all)
	return all[max(len(all)-recent, 0):]
}

// A Thread is what is known of a message and of the replies to it.
type Thread struct {
	// Mine says that the user wrote the message of this id.
	Mine bool
	// FirstMine is when the user first wrote in it, and LastOther when anybody else last did.
	FirstMine, LastOther time.Time
}

// With returns all that the two know.
func (t Thread) With(other Thread) Thread {
	return Thread{
		Mine:      t.Mine || other.Mine,
		FirstMine: earlier(t.FirstMine, other.FirstMine),
		LastOther: clock.Later(t.LastOther, other.LastOther),
	}
}

// A Memory is contacts and threads. The zero Memory knows nothing.
type Memory struct {
	Contacts map[Key]Contact
	Threads  map[Key]Thread
}

// Len is how many contacts and threads it holds.
func (mem *Memory) Len() int { return len(mem.Contacts) + len(mem.Threads) }

// ForgetOthers makes room. It keeps what the user's own messages taught, which is little and counts most.
func (mem *Memory) ForgetOthers() {
	maps.DeleteFunc(mem.Contacts, func(_ Key, c Contact) bool { return c.FirstWritten.IsZero() })
	maps.DeleteFunc(mem.Threads, func(_ Key, t Thread) bool { return t.FirstMine.IsZero() })
}

// Learn takes in a message, with the signs that its sender and headers give.
func (mem *Memory) Learn(m *triage.Message, signs triage.Evidence) {
	if signs.Has(triage.Spam|triage.AutoReply) || m.HasFlag(triage.FlagDraft) {
		return
	}
	if mem.Contacts == nil {
		*mem = Memory{Contacts: map[Key]Contact{}, Threads: map[Key]Thread{}}
	}
	at := time.Unix(m.ReceivedAt.Unix(), 0).UTC()
	if signs.Has(triage.FromMe) {
		mem.learnMine(m, at)
		return
	}
	mem.addToThread(m, m.Thread, Thread{LastOther: at})
	mem.addToThread(m, m.InReplyTo, Thread{LastOther: at})
	// Nobody replies to a machine, however much its mail matters.
	if m.From != "" && !signs.Has(triage.FromMachine) {
		mem.addToContact(One(m.From), Contact{Heard: []Stamp{{Message: ThreadKey(m.Source, m.ItemID), At: at.Unix()}}})
	}
}

func (mem *Memory) learnMine(m *triage.Message, at time.Time) {
	mem.addToThread(m, m.ItemID, Thread{Mine: true, FirstMine: at})
	mem.addToThread(m, m.Thread, Thread{FirstMine: at})
	mem.addToThread(m, m.InReplyTo, Thread{FirstMine: at})

	written := Contact{FirstWritten: at}
	if m.InReplyTo != "" {
		written.Answered = []Stamp{{Message: ThreadKey(m.Source, m.InReplyTo), At: at.Unix()}}
	}
	const mostRecipients = 20 // a reply to a crowd makes no acquaintances of the rest
	recipients := List(m.To)
	for _, person := range recipients[:min(len(recipients), mostRecipients)] {
		mem.addToContact(person, written)
	}
}

func (mem *Memory) addToThread(m *triage.Message, id string, fact Thread) {
	if id != "" {
		key := ThreadKey(m.Source, id)
		mem.Threads[key] = mem.Threads[key].With(fact)
	}
}

func (mem *Memory) addToContact(p Person, fact Contact) {
	key := ContactKey(p)
	mem.Contacts[key] = mem.Contacts[key].With(fact)
}

// Stored is the contacts and threads of a state file.
type Stored interface {
	Contact(Key) Contact
	Thread(Key) Thread
}

// A Standing is what came before a message.
type Standing struct {
	// Signs are among triage.FromHistory.
	Signs triage.Evidence
	// Of so many recent messages from its sender, the user had answered so many.
	Heard, Answered int
}

// Recall returns a message's standing, by this memory and the stored one together.
func (mem *Memory) Recall(m *triage.Message, stored Stored) Standing {
	var s Standing
	wasBefore := func(t time.Time) bool { return !t.IsZero() && !t.After(m.ReceivedAt) }
	thread := func(id string) Thread {
		if id == "" {
			return Thread{}
		}
		key := ThreadKey(m.Source, id)
		return mem.Threads[key].With(stored.Thread(key))
	}
	parent := thread(m.InReplyTo)
	if parent.Mine {
		s.Signs |= triage.AnswersMe
	}
	if wasBefore(parent.FirstMine) || wasBefore(thread(m.Thread).FirstMine) {
		s.Signs |= triage.MyThread
	}
	if m.From == "" {
		return s
	}

	key := ContactKey(One(m.From))
	contact := mem.Contacts[key].With(stored.Contact(key))
	if wasBefore(contact.FirstWritten) {
		s.Signs |= triage.FromContact
	}
	now := m.ReceivedAt.Unix()
	for _, heard := range contact.Heard {
		if heard.At >= now {
			break
		}
		s.Heard++
		if slices.ContainsFunc(contact.Answered, func(reply Stamp) bool { return reply.Message == heard.Message && reply.At < now }) {
			s.Answered++
		}
	}
	return s
}
