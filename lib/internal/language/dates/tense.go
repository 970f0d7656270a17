package dates

import (
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
)

type tense uint8

const (
	present tense = iota
	past
	planned // "is booked for"
	future  // "will"
)

var (
	pastWords = phrases{list: "met|was|were|had|went|came|attended|missed|held|took|happened|ended|finished|" +
		"spoke|talked|discussed|visited|saw|did|called|enjoyed|placed|paid|received|sent|signed|shipped|" +
		"delivered|submitted|issued|charged|completed|occurred|arrived|left|ran|tried|started|failed|thanks for|" +
		"thank you for|recap|recording|great meeting|nice meeting|good meeting|great seeing|great to see|" +
		"good to see|lovely to see|great to meet|nice to meet|since|last"}
	pastVerbs   = phrases{list: "was|were|went|ended|ran|took place|happened"}
	futureWords = phrases{list: "will|'ll|shall|going to|gonna|upcoming"}
	// comingWords outweigh a past tense: "we were booked for Friday".
	comingWords = phrases{list: "is|are|am|'re|'m|be|booked|booking|scheduled|scheduling|confirm*|reserv*|" +
		"register*|agreeing|accepting|see you|if|wondering|hoping|thinking|agenda|ahead of|before|prepare|" +
		"ready for|reminder|due"}
	koreanPast   = phrases{list: "주셔서|주신|진행된|열린|회의록"}
	koreanFuture = phrases{list: "거야|게요|겠|예정|것이다|겁니다"}
	// koreanBooking are verbs whose past tense arranges something to come.
	koreanBooking = phrases{list: "예약|확정|잡|정해|정했|기로 하|기로 해|기로 했|기로 한|접수|신청|등록|배정|" +
		"예정|결정|예매|변경|연기|옮|미뤄|넣|로 했|로 됐|로 되었|로 되어|지정|마련|비워|승인|선택|확인|초대"}
)

// tenseOf judges the clause around a mention.
func tenseOf(lead, tail string, korean bool) tense {
	if korean {
		if when := koreanTense(lead, tail); when != present {
			return when
		}
	}
	switch {
	case futureWords.in(lead), futureWords.in(tail):
		return future
	case movesTo(lead):
		return planned // "he had to push it to Friday"
	case citesRecord(lead):
		return past
	case comingWords.in(lead), comingWords.in(tail),
		strings.HasSuffix(lead, " for ") && !lex.HasAnySuffix(lead, "thanks for ", "you for "):
		return planned
	case soundsPast(lead, tail):
		return past
	}
	return present
}

func movesTo(lead string) bool {
	return lex.HasAnySuffix(lead, " to ", " to the ", " until ") && moving.in(lead)
}

func soundsPast(lead, tail string) bool {
	return pastWords.in(lead) || pastVerbs.in(tail) || citesRecord(lead)
}

func citesRecord(lead string) bool {
	return lex.HasAnySuffix(lead, "notes from ", "minutes from ", "minutes of ",
		"recording of ", "recording from ", "slides from ", "recap of ")
}

func koreanTense(lead, tail string) tense {
	if strings.HasSuffix(strings.TrimSpace(lead), "지난") || (koreanPast.in(tail) && !koreanBooking.in(tail)) {
		return past
	}
	for i, r := range tail {
		// The past tense puts ㅆ under the verb's stem.
		const finals, doubleS = 28, 20
		if lex.IsHangul(r) && (r-'가')%finals == doubleS && r != '있' && r != '겠' {
			if koreanBooking.in(tail[:i+len("했")]) {
				return planned
			}
			return past
		}
	}
	if koreanFuture.in(tail) {
		return future
	}
	return present
}

// arranging are verbs whose past tense says nothing of when the occasion is.
const arranging = "booked scheduled confirmed reserved registered arranged agreed planned fixed picked " +
	"invited added need needed expected organised organized promised decided settled " +
	"blocked saved signed asked wanted accepted selected requested enrolled " +
	"required slated sorted locked claimed assigned approved"

// recounts reports whether lead, the words before a mention, tell what happened:
// "he phoned me on", "the server crashed on". That is too weak a sign to move
// the date into the past.
func recounts(lead string) bool {
	var told, last, subject, passive bool
	for word := range strings.FieldsSeq(lead) {
		verb := (len(word) > len("shed") && strings.HasSuffix(word, "ed") && !lex.Among(word, arranging)) ||
			lex.Among(word, "said rang wrote told gave lost won flew drove heard began broke")
		switch {
		case lex.Among(word, "is are be being will it's you're for to we'd i'd") ||
			(told && lex.Among(word, "we i you come")):
			told = false
			last = false
			passive = true
		case !lex.Among(word, "on at"):
			told = told || (verb && subject)
			last = verb && !passive
		}
		subject = lex.Among(word, "i we he she they you") || (subject && lex.Among(word, "really just also all both"))
	}
	return told || last
}
