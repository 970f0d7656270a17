package owner

import (
	"cmp"
	"slices"
	"strings"
)

// A sender is a From header, and how often it was seen.
type sender struct {
	name, address string
	count         int
}

// Identity returns a list for the config's "me": the entries that are known already, and
// what the From headers of sent mail add to them. With no address known, it starts from the commonest.
//
// Sent also holds other people's mail, which was redirected or filed there, and whoever is
// taken for the user can never notify. So another address counts only under a name that
// goes with a known one.
func Identity(known, froms []string) []string {
	senders := tally(froms)
	me := slices.Clone(known)
	has := func(entry string) bool {
		return entry != "" && slices.ContainsFunc(me, func(own string) bool {
			own, address := split(own)
			return strings.EqualFold(own, entry) || strings.EqualFold(address, entry)
		})
	}
	add := func(entry string) {
		if entry != "" && !has(entry) {
			me = append(me, entry)
		}
	}
	if !slices.ContainsFunc(known, IsAddress) && len(senders) > 0 {
		add(senders[0].address)
	}
	for _, s := range senders {
		if has(s.address) {
			add(s.name)
		}
	}
	for _, s := range senders {
		if has(s.name) {
			add(s.address)
		}
	}
	return me
}

// IsAddress tells an entry that has an address from a name and from an @handle.
func IsAddress(entry string) bool { return strings.Index(entry, "@") > 0 }

// tally lists the senders, the commonest first.
func tally(froms []string) (senders []sender) {
	for _, from := range froms {
		name, address := split(from)
		i := slices.IndexFunc(senders, func(s sender) bool { return s.name == name && s.address == address })
		if i >= 0 {
			senders[i].count++
		} else if address != "" {
			senders = append(senders, sender{name: name, address: address, count: 1})
		}
	}
	slices.SortStableFunc(senders, func(a, b sender) int { return cmp.Compare(b.count, a.count) })
	return senders
}

// split reads "Name <address>", an address or a name. Unlike people.One it keeps the name's
// capitals, and it drops any comma, which divides the entries when they are typed.
func split(from string) (name, address string) {
	open := strings.LastIndexByte(from, '<')
	switch {
	case open >= 0:
		name = strings.Join(strings.Fields(strings.ReplaceAll(from[:open], ",", " ")), " ")
		return strings.Trim(name, `"`), strings.ToLower(strings.Trim(from[open:], "<> "))
	case IsAddress(from):
		return "", strings.ToLower(from)
	}
	return from, ""
}
