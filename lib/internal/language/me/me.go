// Package me tells whether a message is the user's own, or meant for somebody else.
package me

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/prose"
)

// A Party says whose business a message is.
type Party int

// The parties.
const (
	Mine          Party = iota // to me, to a group, or not known
	FromMe                     // I wrote it
	Other                      // it opens by mentioning or greeting somebody else, and is not sent to me
	ProbablyOther              // the same on weaker signs: the name may be a nickname, the address an alias
)

// Names are the user's names, addresses and handles.
type Names struct {
	whole               []string // in lower case, without a handle's @
	words               []string // by which a text may call me
	hasName, hasAddress bool
}

// New returns the Names for the config's list.
func New(list []string) Names {
	var n Names
	for _, entry := range list {
		name, address := split(entry)
		if address != "" {
			local, _, _ := strings.Cut(address, "@")
			n.whole = append(n.whole, address)
			n.words = append(n.words, words(local)...)
			n.hasAddress = true
		}
		if name != "" {
			n.whole = append(n.whole, name)
			n.words = append(n.words, words(name)...)
			n.hasName = true
			// A Korean full name is one syllable of family name and two of given name.
			if full := []rune(name); len(full) == 3 && unicode.Is(unicode.Hangul, full[0]) {
				n.words = append(n.words, string(full[1:]))
			}
		}
	}
	return n
}

// split reads "Name <address>", an address, a name or an @handle.
func split(person string) (name, address string) {
	person = strings.ToLower(strings.TrimSpace(prose.Visible(person)))
	if strings.Contains(person, "  ") {
		person = strings.Join(strings.Fields(person), " ")
	}
	if before, after, found := strings.Cut(person, "<"); found {
		return strings.Trim(before, ` "@`), strings.Trim(after, "> ")
	}
	if strings.LastIndexByte(person, '@') > 0 {
		return "", person
	}
	return strings.TrimPrefix(person, "@"), ""
}

// Sender returns what identifies a sender: the address if there is one.
func Sender(from string) string {
	name, address := split(from)
	if address != "" {
		return address
	}
	return name
}

func words(s string) []string {
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	return strings.FieldsFunc(strings.ToLower(s), separates)
}

// is reports whether one person is me. An address outweighs a display name,
// which anybody can choose.
func (n Names) is(person string) bool {
	name, address := split(person)
	if address != "" && n.hasAddress {
		local, domain, _ := strings.Cut(address, "@")
		untagged, _, _ := strings.Cut(local, "+")
		return slices.Contains(n.whole, address) || slices.Contains(n.whole, untagged+"@"+domain)
	}
	return name != "" && slices.Contains(n.whole, name)
}

func (n Names) namedIn(text string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool {
		return slices.ContainsFunc(n.words, func(mine string) bool {
			takesEndings := mine[0] >= utf8.RuneSelf // as a Korean name does
			return word == mine || (takesEndings && strings.HasPrefix(word, mine))
		})
	})
}

// Party says whose business m is.
func (n Names) Party(m *prepared.Message) Party {
	if len(n.whole) == 0 {
		return Mine
	}
	if n.is(m.From) {
		return FromMe
	}
	text := strings.TrimSpace(m.Own)
	recipients := people(m.To)
	toMe := slices.ContainsFunc(recipients, n.is)
	toMeAlone := toMe && len(recipients) == 1
	if toMeAlone || n.namedIn(text) || n.namedIn(prose.Visible(m.Subject)) || callsEverybody(text) {
		return Mine
	}
	name, mention := addressee(text)
	greeted := name != "" && n.hasName
	toOnePerson := n.hasAddress && len(recipients) == 1 && isPerson(recipients[0])
	switch {
	case greeted && !toMe && (mention || slices.Contains(words(prose.Visible(m.To)), name)):
		return Other
	case greeted || toOnePerson:
		return ProbablyOther
	}
	return Mine
}

// people splits a list of recipients, in which a name may hold a comma.
func people(list string) (all []string) {
	for _, person := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' }) {
		if strings.Contains(person, "@") || !strings.Contains(list, "@") {
			all = append(all, person)
		}
	}
	return all
}

// addressee returns the one name with which text opens, in lower case, and
// whether it was an @mention.
func addressee(text string) (name string, mention bool) {
	const openingBytes = 200 // enough for a greeting, a name and the next word
	head := strings.Fields(text[:min(len(text), openingBytes)])
	greeted := len(head) > 0 && lex.Among(strings.ToLower(strings.TrimRight(head[0], ",")), "hi hey hello dear morning")
	if greeted {
		head = head[1:]
	}
	if len(head) < 2 || len(words(head[0])) == 0 {
		return "", false
	}
	first := head[0]
	name = words(first)[0]
	korean := strings.TrimSuffix(strings.TrimSuffix(name, "님"), "씨")
	if isGroup(first) || lex.Among(korean, notNames) || unicode.IsDigit(rune(name[0])) {
		return "", false
	}
	setOffLikeAName := unicode.IsUpper([]rune(first)[0]) && strings.ContainsAny(first[len(first)-1:], ",:")
	thenAsks := lex.Among(strings.ToLower(head[1]), "can could would will please pls")
	switch {
	case strings.HasPrefix(first, "@") || strings.HasPrefix(first, "<@"):
		return name, true
	case korean != name && korean != "":
		return korean, false
	case setOffLikeAName && (greeted || thenAsks):
		return name, false
	}
	return "", false
}

func isPerson(recipient string) bool {
	_, address := split(recipient)
	return address != "" && !isGroup(address)
}

func isGroup(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return lex.Among(word, groups) })
}

func callsEverybody(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if (strings.HasPrefix(word, "@") && isGroup(word)) || strings.HasPrefix(word, "<!") {
			return true
		}
	}
	return strings.Contains(text, "you all") || slices.ContainsFunc(words(text), func(word string) bool {
		return lex.Among(word, "both everyone everybody anyone anybody someone somebody 여러분 다들 모두")
	})
}

const groups = "all everyone here channel team teams folks guys both staff group groups googlegroups " +
	"list lists dev devs eng engineering ops oncall support help info admin sales office announce discuss " +
	"users members parents family friends colleagues"

const notNames = "also and but so ok okay oh yes no well now then next sorry thanks please hi hey hello " +
	"there again actually anyway btw fyi ps question reminder urgent first finally meanwhile otherwise " +
	"however today tomorrow tonight great good cool " +
	"mum mom mummy mommy dad daddy grandma grandpa nan honey babe love darling sweetie mate man dude bro sis boss sir madam " +
	"doc doctor professor coach customer member patient resident tenant parent user neighbor neighbour " +
	"고객 회원 선생 사장 대표 팀장 과장 부장 차장 대리 교수 기사 학부모 부모 어머 아버 형 누 담당자 환자 보호자 날"
