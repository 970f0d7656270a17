package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A packet sums up a user's events, so that its size does not grow with the log.
const (
	mostKinds    = 30
	mostRecent   = 5   // events of one kind that are listed
	longestNotes = 200 // characters, of an event's other values
)

// A Log is a summary of events by user. Its zero value is empty.
type Log struct {
	first, last time.Time
	users       map[string]map[string]*kind // by user, and then by the event's name
	matched     bool
}

// A kind is one user's events that have one name.
type kind struct {
	name   string
	count  int
	first  time.Time
	recent []event // the newest first
}

type event struct {
	at    time.Time
	notes string
}

// Add counts an event, unless it is later than now, as in a replay.
func (l *Log) Add(row Row, now time.Time) error {
	user := strings.ToLower(row.get("user"))
	name := row.get("event")
	at, err := time.Parse(time.RFC3339Nano, row.get("at"))
	if user == "" || name == "" || err != nil {
		return errors.New("an event needs a user, a name and a time, under keys such as user_id, event and timestamp")
	}
	if at.After(now) {
		return nil
	}
	if l.users == nil {
		l.users = map[string]map[string]*kind{}
		l.first = at
	}
	if at.Before(l.first) {
		l.first = at
	}
	if at.After(l.last) {
		l.last = at
	}
	if l.users[user] == nil {
		l.users[user] = map[string]*kind{}
	}
	if l.users[user][name] == nil {
		l.users[user][name] = &kind{name: name, first: at}
	}
	notes := fmt.Sprintf("%.*s", longestNotes, row.describe("user", "recipient", "event", "at"))
	l.users[user][name].add(event{at: at, notes: notes})
	return nil
}

func (k *kind) add(e event) {
	k.count++
	if e.at.Before(k.first) {
		k.first = e.at
	}
	k.recent = append(k.recent, e)
	slices.SortStableFunc(k.recent, func(a, b event) int { return b.at.Compare(a.at) })
	k.recent = k.recent[:min(len(k.recent), mostRecent)]
}

// Matched reports whether any packet so far was for a user that the log has events of.
func (l *Log) Matched() bool { return l.matched }

// evidence returns an item for each kind of event, and one for the log as a whole,
// which shows what the user has not done. The log may know them by id or by address.
func (l *Log) evidence(id, address string) []evidence {
	const source = "the event log"
	if l.users == nil {
		return nil
	}
	byName := l.users[strings.ToLower(id)]
	if byName == nil {
		byName = l.users[strings.ToLower(address)]
	}
	l.matched = l.matched || byName != nil
	kinds := slices.SortedFunc(maps.Values(byName), func(a, b *kind) int {
		return cmp.Or(b.recent[0].at.Compare(a.recent[0].at), strings.Compare(a.name, b.name))
	})
	var items []evidence
	for i, k := range kinds[:min(len(kinds), mostKinds)] {
		items = append(items, observed(fmt.Sprintf("event_%d", i+1), source, k.String(), k.recent[0].at))
	}
	rest := "It has no events of theirs but those listed here."
	if len(kinds) > mostKinds {
		rest = fmt.Sprintf("It has %d more kinds of event of theirs, which are not listed.", len(kinds)-mostKinds)
	}
	whole := fmt.Sprintf("The log runs from %s to %s. %s", stamp(l.first), stamp(l.last), rest)
	return append(items, observed("log", source, whole, l.last))
}

func (k *kind) String() string {
	listed := make([]string, len(k.recent))
	for i, e := range k.recent {
		listed[i] = stamp(e.at)
		if e.notes != "" {
			listed[i] += " (" + e.notes + ")"
		}
	}
	if k.count == 1 {
		return fmt.Sprintf("%s: once, at %s.", k.name, listed[0])
	}
	latest := strings.Join(listed, ", ")
	return fmt.Sprintf("%s: %d times since %s. The latest: %s.", k.name, k.count, stamp(k.first), latest)
}

func stamp(t time.Time) string { return t.Format("Mon 2006-01-02 15:04Z07:00") }
