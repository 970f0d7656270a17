// Package me knows the user, or any other list of people, by their names, addresses and handles.
package me

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
)

// Names are somebody's names, addresses and handles, in lower case.
type Names struct {
	names, addresses, domains []string
	// sites are those of the addresses, less the public providers.
	sites []string
	// words are those by which a text may call them.
	words []string
}

// New returns the Names for a list of the config's.
func New(list []string) Names {
	var n Names
	for _, entry := range list {
		p := plain(people.One(entry))
		if p.Address != "" {
			n.addresses = append(n.addresses, p.Address)
			n.addWords(p.Mailbox())
			if !site.IsPublicProvider(p) {
				n.sites = append(n.sites, site.Of(p))
			}
		}
		if strings.Contains(p.Name, ".") && !strings.Contains(p.Name, " ") {
			n.domains = append(n.domains, p.Name) // unless it is a handle such as sam.okoro
		}
		if p.Name != "" {
			n.names = append(n.names, p.Name)
			n.addWords(p.Name)
		}
	}
	return n
}

func (n *Names) addWords(name string) {
	// These are the mailboxes of a small domain's owner, and nobody's name.
	const notNames = "me mail email info hello hi contact admin office dev work home"
	for _, word := range Words(name) {
		if len(word) > 1 && !lex.Among(word, notNames) {
			n.words = append(n.words, word)
		}
	}
	// A Korean full name is one syllable of family name and two of given name.
	if full := []rune(name); len(full) == 3 && unicode.Is(unicode.Hangul, full[0]) {
		n.words = append(n.words, string(full[1:]))
	}
}

// plain spells a person as a reader sees them.
func plain(p people.Person) people.Person {
	p.Address = prose.Visible(p.Address)
	p.Name = prose.Visible(p.Name)
	if strings.Contains(p.Name, "  ") {
		p.Name = strings.Join(strings.Fields(p.Name), " ")
	}
	return p
}

// Words returns the words of a text as a reader sees them, in lower case.
func Words(text string) []string { return wordsOf(strings.ToLower(prose.Visible(text))) }

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		if r < utf8.RuneSelf {
			return !lex.IsLetter(byte(r)) && !lex.IsDigit(byte(r))
		}
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
}

// Known reports whether there are any.
func (n Names) Known() bool { return n.HasName() || n.HasAddress() }

// HasName reports whether there is a name or a handle.
func (n Names) HasName() bool { return len(n.names) > 0 }

// HasAddress reports whether there is an address.
func (n Names) HasAddress() bool { return len(n.addresses) > 0 }

// Is reports whether a person is me. An address outweighs a display name, which
// anybody can choose.
func (n Names) Is(p people.Person) bool {
	if !n.Known() {
		return false
	}
	p = plain(p)
	if p.Address != "" && n.HasAddress() {
		return n.hasAddressOf(p)
	}
	return p.Name != "" && slices.Contains(n.names, p.Name)
}

func (n Names) hasAddressOf(p people.Person) bool {
	untagged, _, isTagged := strings.Cut(p.Mailbox(), "+")
	return slices.Contains(n.addresses, p.Address) || (isTagged && slices.Contains(n.addresses, untagged+"@"+p.Domain()))
}

// Covers reports whether a list of several people has this one, by address, name or domain.
func (n Names) Covers(p people.Person) bool {
	if !n.Known() {
		return false
	}
	p = plain(p)
	isInDomain := func(domain string) bool { return strings.HasSuffix("."+p.Domain(), "."+domain) }
	return n.hasAddressOf(p) || slices.Contains(n.names, p.Name) || slices.ContainsFunc(n.domains, isInDomain)
}

// SharesSite reports whether a person has an address at my own domain.
func (n Names) SharesSite(p people.Person) bool {
	return len(n.sites) > 0 && p.Address != "" && slices.Contains(n.sites, site.Of(p))
}

// NamedIn reports whether a text has one of my names or handles.
func (n Names) NamedIn(text string) bool {
	text = prose.Visible(text)
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(n.words, func(mine string) bool { return strings.Contains(lower, mine) }) {
		return false
	}
	return slices.ContainsFunc(wordsOf(text), n.isMyWord)
}

func (n Names) isMyWord(word string) bool {
	const alsoWords = "will may mark bill grace hope art rob pat sue ray long young white black brown green page cook"
	if lex.Among(word, alsoWords) {
		return false // as a name it has a capital
	}
	word = strings.ToLower(word)
	return slices.ContainsFunc(n.words, func(mine string) bool {
		takesEndings := mine[0] >= utf8.RuneSelf // as a Korean name does
		return word == mine || (takesEndings && strings.HasPrefix(word, mine))
	})
}

// MentionedIn reports whether a text has an @mention of me, or a tracker's [~mention].
func (n Names) MentionedIn(text string) bool {
	if !n.Known() || !strings.ContainsAny(text, "@~") {
		return false
	}
	text = strings.ToLower(prose.Visible(text))
	for at := range len(text) {
		isMark := text[at] == '@' || strings.HasPrefix(text[max(at-1, 0):], "[~")
		inAddress := at > 0 && (lex.IsLetter(text[at-1]) || lex.IsDigit(text[at-1]))
		if isMark && !inAddress && n.opens(text[at+1:]) {
			return true
		}
	}
	return false
}

// opens reports whether a text starts with one of my names, whole.
func (n Names) opens(text string) bool {
	return slices.ContainsFunc(slices.Concat(n.names, n.words), func(name string) bool {
		rest, found := strings.CutPrefix(text, name)
		goesOn := rest != "" && (lex.IsLetter(rest[0]) || lex.IsDigit(rest[0]) || rest[0] == '-' || rest[0] == '_')
		return found && !goesOn
	})
}
