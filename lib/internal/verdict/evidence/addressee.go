package evidence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// This file finds whom a message's words are for.

// A certainty is how sure it is that words are for somebody other than the user.
type certainty int

const (
	notOthers      certainty = iota // they are for the user, for everybody, or it is not known
	probablyOthers                  // the name may be a nickname, the address an alias
	surelyOthers
)

func (f *Findings) readAddressee(recipients []people.Person) {
	m := f.message
	names := f.user.Me
	if f.Signs.Has(triage.FromMachine) {
		// A template greets the user and lists their name among the fields.
		callsMe := func(s cue.Sentence) bool {
			var name string
			if s.Kinds.Has(cue.Ask) && f.opening.Has(cue.Activity) {
				name, _ = vocative(s.Text)
			}
			return names.MentionedIn(s.Text) || names.NamedIn(name)
		}
		f.add(triage.NamesMe, !f.Signs.Has(triage.BulkMail) && slices.ContainsFunc(f.sentences, callsMe))
	} else {
		f.add(triage.NamesMe, names.NamedIn(m.Body) || (!m.Reply && names.NamedIn(m.Topic)))
	}
	if !f.Signs.Has(triage.OnlyMe) && (!f.Signs.Has(triage.BulkMail) || f.opening.Has(cue.Activity)) {
		f.forOthers = f.whoIsAsked(recipients)
		f.add(triage.ForSomebodyElse, f.forOthers != notOthers)
	}
}

// whoIsAsked returns the least certainty among the message's asks. Each is for the
// name in its sentence, else for the last name before it, else for those in To.
func (f *Findings) whoIsAsked(recipients []people.Person) certainty {
	current := f.byEnvelope(recipients)
	least := surelyOthers
	asks := false
	for i, s := range f.sentences {
		namesMe := f.user.Me.NamedIn(s.Text)
		var name string
		var mention bool
		if namesMe || i == 0 || s.Kinds.Has(cue.Ask|cue.Task) { // elsewhere a name turns to nobody
			name, mention = vocative(s.Text)
		}
		// "Nell, the guide is yours" gives her something to do, in whatever words.
		const wordsOfGreeting = 4
		turnsToMe := f.user.Me.NamedIn(name) && !s.Kinds.Has(cue.Thanks) && len(me.Words(s.Text)) > wordsOfGreeting
		isAsk := s.Kinds.Has(cue.Ask|cue.Task) || turnsToMe
		switch {
		case current == notOthers && name == "":
		case namesMe || f.user.Me.MayBeMentionedIn(s.Text) || callsEverybody(s.Text):
			current = notOthers
		case name != "" && f.user.Me.HasName() && (isAsk || i == 0):
			// "Lovely, that's booked" opens as "Lovell, please book it" does.
			isPlainlyName := mention || isAsk || lex.Among(me.Words(s.Text)[0], greetings)
			if byName := f.byName(name, mention, recipients); isPlainlyName || byName == surelyOthers {
				current = byName
			}
		}
		if isAsk {
			least = min(least, current)
			asks = true
		}
		if least == notOthers {
			break
		}
	}
	switch {
	case asks:
		return least
	case f.Signs.Has(triage.NamesMe):
		return notOthers
	}
	return current
}

// An ownership is whose work a tool says that something is.
type ownership int

const (
	ownerUnknown ownership = iota
	ownedByMe
	ownedByOther
	handedToMe // by this very message
)

// findOwner reads a field such as "Assigned to: Tom Hale", or "Assignee: Tom Hale → Mira Holt".
func (f *Findings) findOwner() ownership {
	if !f.user.Me.HasName() || !f.all.Has(cue.Owner) {
		return ownerUnknown
	}
	field, _, _ := strings.Cut(cue.From(f.sentences.First(cue.Owner), cue.Owner), "\n")
	if _, newOwner, changed := strings.Cut(strings.ReplaceAll(field, "->", "→"), "→"); changed {
		if f.user.Me.NamedIn(newOwner) {
			return handedToMe
		}
		return ownedByOther
	}
	if f.user.Me.NamedIn(field) {
		return ownedByMe
	}
	// It takes a full name, and not a team's or a schedule's.
	words := strings.Fields(field)
	isName := func(word string) bool { return isCapitalised(word) && !strings.HasSuffix(word, ":") }
	const lastStart = 3 // the name follows the field's own words
	for i := 1; i <= lastStart && i+1 < len(words); i++ {
		if isName(words[i]) && isName(words[i+1]) && !isGroup(field) {
			return ownedByOther
		}
	}
	return ownerUnknown
}

func (f *Findings) byEnvelope(recipients []people.Person) certainty {
	toOneOther := f.user.Me.HasAddress() && len(recipients) == 1 && recipients[0].Address != "" &&
		!isGroup(recipients[0].Address) && !f.user.Me.Is(recipients[0])
	// Somebody answers an announcement, and leaves everybody in copy.
	repliesToAll := f.user.Me.HasAddress() && f.message.Reply && !f.Signs.Has(triage.ToMe) &&
		slices.ContainsFunc(people.List(f.message.Cc), func(p people.Person) bool { return isGroup(p.Mailbox()) })
	switch {
	case f.Signs.Has(triage.AnswersMe|triage.FromMachine|triage.ListMail) || f.message.Invitation != nil:
		return notOthers
	case f.Signs.Has(triage.CcMe) || toOneOther || repliesToAll:
		return probablyOthers
	}
	return notOthers
}

func (f *Findings) byName(name string, mention bool, recipients []people.Person) certainty {
	isRecipient := slices.ContainsFunc(recipients, func(p people.Person) bool {
		return slices.Contains(me.Words(p.Name+" "+p.Mailbox()), name) && !f.user.Me.Is(p)
	})
	isMyOtherName := slices.ContainsFunc(recipients, func(p people.Person) bool {
		return slices.Contains(me.Words(p.Name), name) && f.user.Me.Is(p)
	})
	switch {
	case isMyOtherName:
		return notOthers
	case mention || isRecipient:
		return surelyOthers
	}
	return probablyOthers
}

// vocative returns the name by which a sentence calls somebody, in lower case, and
// whether that is an @mention: "Hi Tom,", "Tom Hale can you…", "…, Tom?".
func vocative(sentence string) (name string, mention bool) {
	// A tool quotes a comment after its writer: "Ana commented: @tom can you…".
	if _, comment, found := strings.Cut(sentence, ": @"); found {
		sentence = "@" + comment
	}
	words := strings.Fields(sentence)
	greeted := len(words) > 0 && lex.Among(strings.ToLower(strings.TrimRight(words[0], ",")), greetings)
	if greeted {
		words = words[1:]
	}
	if len(words) == 0 {
		return "", false
	}
	first := words[0]
	name = nameIn(first)
	asksAt := func(i int) bool {
		return i < len(words) && lex.Among(strings.ToLower(words[i]), "can could would will please pls")
	}
	korean := strings.TrimSuffix(strings.TrimSuffix(name, "님"), "씨")
	switch {
	case name == "":
	case strings.HasPrefix(first, "@") || strings.HasPrefix(first, "<@"):
		return name, true
	case korean != name && !lex.Among(korean, notNames):
		return korean, false
	case !isCapitalised(first):
	case strings.ContainsAny(first[len(first)-1:], ",:") && !lex.Among(name, openers):
		return name, false
	case greeted && len(words) == 1:
		return name, false
	case len(words) > 2 && (isCapitalised(words[1]) || words[1] == "-" || words[1] == "–") && asksAt(2):
		return name, false
	case asksAt(1) && len(words) > 2 && words[2] == "you" && !lex.Among(name, openers):
		return name, false
	}
	last := len(words) - 1
	if last > 0 && strings.HasSuffix(words[last-1], ",") && isCapitalised(words[last]) && strings.HasSuffix(words[last], "?") {
		return nameIn(words[last]), false
	}
	return "", false
}

// nameIn returns a word without its punctuation, or "" if it cannot be a person's name.
func nameIn(word string) string {
	parts := me.Words(word)
	if len(parts) == 0 || isGroup(word) || lex.Among(parts[0], notNames) || lex.IsDigit(parts[0][0]) || strings.HasSuffix(parts[0], "day") {
		return ""
	}
	return parts[0]
}

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

func isGroup(name string) bool {
	return slices.ContainsFunc(me.Words(name), func(word string) bool { return lex.Among(word, groups) })
}

func callsEverybody(sentence string) bool {
	for word := range strings.FieldsSeq(sentence) {
		if (strings.HasPrefix(word, "@") && isGroup(word)) || strings.HasPrefix(word, "<!") {
			return true
		}
	}
	words := me.Words(sentence)
	greetsAll := len(words) > 1 && len(words) <= 3 && lex.Among(words[0], greetings) && lex.Among(words[1], groups)
	said := strings.Join(words, " ")
	callsSeveral := strings.Contains(said, "you all ") || strings.HasSuffix(said, "you all") ||
		strings.Contains(said, "you both") || strings.Contains(said, "both of you")
	return greetsAll || callsSeveral || slices.ContainsFunc(words, func(word string) bool {
		return lex.Among(word, "everyone everybody anyone anybody someone somebody 여러분 다들 모두")
	})
}

const greetings = "hi hey hello dear morning thanks cheers hallo hola bonjour salut"

const groups = "all everyone here channel team teams folks guys both staff group groups googlegroups " +
	"list lists dev devs eng engineering ops oncall support help info admin sales office announce discuss " +
	"users members parents family families friends colleagues"

const notNames = "also and but so ok okay oh yes no well now then next sorry thanks please hi hey hello " +
	"there again actually anyway btw fyi ps question reminder urgent first finally meanwhile otherwise " +
	"however today tomorrow tonight great good cool i you " +
	"mum mom mummy mommy dad daddy grandma grandpa nan honey babe love darling sweetie mate man dude bro sis boss sir madam " +
	"doc doctor professor coach customer member patient resident tenant parent user neighbor neighbour " +
	"고객 회원 선생 사장 대표 팀장 과장 부장 차장 대리 교수 기사 학부모 부모 어머 아버 형 누 담당자 환자 보호자 날"

// openers come before a comma or a colon as a name does.
const openers = "right sure agreed perfect nice separately unfortunately additionally alternatively instead still plus " +
	"second secondly lastly besides update note action status subject summary error warning alert critical hmm yeah yep " +
	"when what why how where who if though alright quick ideally basically honestly obviously apologies done"
