// Package people knows who is who: it reads names and addresses, and remembers whom
// the user writes to and in which threads.
package people

import (
	"cmp"
	"strings"
)

// A Person is a sender or a recipient, in lower case. Either part may be empty.
type Person struct{ Name, Address string }

// One reads "Name <address>", an address, a name or an @handle.
func One(text string) Person {
	text = strings.ToLower(strings.TrimSpace(text))
	if open := strings.LastIndexByte(text, '<'); open >= 0 {
		return Person{Name: strings.Trim(text[:open], ` "@`), Address: strings.Trim(text[open+1:], "> ")}
	}
	if strings.LastIndexByte(text, '@') > 0 {
		return Person{Address: text}
	}
	return Person{Name: strings.TrimPrefix(text, "@")}
}

// List reads recipients. Among addresses, a piece with none is the first half of a
// name such as "Nair, Priya".
func List(text string) []Person {
	var all []Person
	hasAddresses := strings.Contains(text, "@")
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		person := One(piece)
		if person.ID() != "" && (!hasAddresses || strings.Contains(piece, "@")) {
			all = append(all, person)
		}
	}
	return all
}

// ID is what identifies the person: the address, if there is one.
func (p Person) ID() string { return cmp.Or(p.Address, p.Name) }

// Mailbox is the part of the address before the @, or else the name.
func (p Person) Mailbox() string {
	mailbox, _, _ := strings.Cut(p.ID(), "@")
	return mailbox
}

// Domain is the part of the address after the @.
func (p Person) Domain() string {
	_, domain, _ := strings.Cut(p.Address, "@")
	return domain
}
