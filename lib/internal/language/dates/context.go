package dates

import (
	"strings"
)

// interpret works out the day and the mention's role from the words around it.
// start is the index of its first token.
func (p *parser) interpret(m *mention, s spec, start int) {
	lead, tail := p.clause(start)
	when := p.tenseAround(s, lead, tail)
	if s.named() {
		m.day = s.resolve(p.today, when)
	}
	before := p.peek(p.indexBefore(start) - p.pos)
	m.lead = lead
	m.tail = tail
	m.role = incidental
	gone := when == past || (m.day.date != 0 && m.day.date < p.today)
	if !gone && !s.weekdayRange {
		m.role = p.roleOf(m, before)
	}
	m.target = before.is("to now") || (p.korean && p.peek(0).is("로 으로"))
	m.part = s.part

	oneOfSeveral := s.recurring || unsettles(before.text) || p.offersAnother()
	mayBeMisread := p.altered(start, s) || p.runsOn(m.clock) || p.mayBeLabel(m, start) || p.hasUnreadNeighbour(m, start)
	m.doubt = when == past || oneOfSeveral || mayBeMisread

	// Somebody who writes "tomorrow" at 1am may mean the day that has just begun.
	smallHours := p.timeKnown && p.now.Hour() < latestBedtime
	if smallHours && s.shiftsAtMidnight(p.today) {
		m.day.doubt = true
	}
}

// tenseAround returns the tense in which the day s is spoken of.
func (p *parser) tenseAround(s spec, lead, tail string) tense {
	// Finding the tense takes several searches, so it is left out where it can
	// change neither the day nor the role.
	ahead := s.ahead(p.today)
	needsYear := s.month != 0 && s.year == 0
	matters := p.korean || s.possessive || needsYear || (!ahead && soundsPast(lead, tail))
	if !matters {
		return present
	}
	when := tenseOf(lead, tail, p.korean)
	switch {
	case s.possessive && when == present:
		return past // "Monday's notes"
	case ahead && when == past:
		return planned // "we had it down for tomorrow"
	}
	return when
}

// unsettles reports whether a mention after word is a choice, a bound or a rule.
func unsettles(word string) bool {
	switch word {
	case "or", "either", "after", "past", "every", "each", "not", "except":
		return true
	}
	return false
}

// renames reports whether a day after word is another one.
func renames(word string) bool {
	switch word {
	case "good", "black", "easter", "palm", "ash", "shrove", "cyber", "that", "other", "any", "some", "그", "끝나고", "지나고":
		return true
	}
	return false
}

// indexBefore finds the token before index i, passing over articles and "on".
func (p *parser) indexBefore(i int) int {
	i--
	for i >= 0 && p.tokens[i].is("the on at") {
		i--
	}
	return i
}

// offersAnother reports whether the mention goes on as in "3 or 4" or "3시나".
func (p *parser) offersAnother() bool {
	return p.lookAhead(func() bool {
		p.skip(", (", 1)
		switch {
		case p.eat("or"):
			return !p.peek(0).is("call reply text phone email contact visit press click")
		case p.eat("and & /"):
			p.eat("the")
			if p.peek(0).kind == ordinal || p.peek(1).is("half") {
				return true
			}
			return p.peek(0).small(1, 31) && (p.peek(1).kind != word || p.peek(1).is("at from"))
		case !p.korean:
			return false
		}
		orParticle := p.peek(0).is("나 이나") && p.peek(0).glued && !p.peek(1).glued
		return orParticle || p.peek(0).is("또는 혹은 아니면 이후 전 마다 말고")
	})
}

// clause returns the words of the clause before and after the mention that
// runs from token start to the position, in lower case.
func (p *parser) clause(start int) (lead, tail string) {
	from := start
	to := p.pos
	for from > 0 && !breaksClause(p.tokens[from-1].text) {
		from--
	}
	for to < len(p.tokens) && !breaksClause(p.tokens[to].text) {
		to++
	}
	return p.lower[p.tokens[from].start:p.tokens[start].start], p.lower[p.peek(-1).end:p.tokens[to-1].end]
}

func breaksClause(word string) bool {
	return word == "," || word == ";" || word == "but" || word == "and" || word == "so" || word == "then"
}

// altered reports whether a word just before token start makes the day another
// one, as in "Good Friday" and "the night before the 14th".
func (p *parser) altered(start int, s spec) bool {
	i := p.indexBefore(start)
	before := p.peek(i - p.pos)
	earlier := p.peek(i - 1 - p.pos)
	switch before.text {
	case "before":
		return earlier.kind == unit || earlier.kind == dayPart || earlier.kind == weekdayName
	case "of", "commencing", "beginning", "starting":
		return earlier.is("week weekend eve")
	case "to":
		return earlier.is("quarter five ten twenty") // "quarter to noon"
	case "and", ",", "~": // the last of a list: "Wed and Fri", "14, 15일"
		afterWeekday := earlier.kind == weekdayName && s.weekday != 0
		afterEarlierDay := p.korean && earlier.small(1, s.dom-1)
		if s.month == 0 && (afterWeekday || afterEarlierDay) {
			return true
		}
	}
	if !s.named() || s.month != 0 {
		return false // no word before it moves a full date
	}
	if articleBetween := i < start-1; articleBetween {
		// "The Friday" is that of some week already spoken of.
		bareWeekday := s.weekday != 0 && s.dom == 0 && p.tokens[start].kind == weekdayName
		return bareWeekday && p.tokens[start-1].is("the")
	}
	counted := before.kind == ordinal || before.kind == pointer        // "the second Friday"
	weeksLater := before.within(unit, weeks, fortnights) && s.dom == 0 // "a week Friday"
	unspecified := s.weekday != 0 && before.text == "one"              // "one Friday"
	return counted || weeksLater || unspecified || renames(before.text)
}

// mayBeLabel reports whether a time with nothing to vouch for it could as well
// be a verse or a score, as in "Acts 2:10", or somebody's own: "my 9am".
func (p *parser) mayBeLabel(m *mention, start int) bool {
	if !m.clock.set || p.tokens[start].kind != numeral {
		return false
	}
	before := p.peek(start - 1 - p.pos)
	t := m.clock.from
	if before.is("my their his her") {
		return p.peek(0).kind != word
	}
	bare := t.digital && m.day.date == 0 && p.peek(-1).kind == numeral && p.tokens[start].text[0] != '0'
	oddMinute := t.minute%5 != 0
	followsName := start > 1 && p.capitalized(before) && t.period == unstated
	return bare && before.kind == word && !before.is("at from the your") && (oddMinute || followsName)
}

// runsOn reports whether the time just read goes on in a way that the grammar
// does not know, as in "3,30pm" and "three oh five".
func (p *parser) runsOn(c clock) bool {
	endsInHour := p.peek(-1).isNumber() || p.peek(-1).is("시")
	if !c.set || c.from.digital || !endsInHour {
		return false
	}
	return p.lookAhead(func() bool {
		p.eat(", ; :")
		t := p.next()
		standsAlone := (p.peek(0).kind != word || p.peek(0).is("am pm")) && !p.peek(0).isKorean()
		englishMinutes := t.isNumber() && !t.isKorean() && t.n < 60 && standsAlone
		koreanMinutes := t.isKorean() && strings.HasPrefix(p.sentence[t.start+len("오"):], "분")
		return englishMinutes || koreanMinutes || t.is("oh")
	})
}

// insideCode reports whether the next token continues a price, a version, a
// telephone number or an address.
func (p *parser) insideCode() bool {
	t := p.peek(0)
	before := p.peek(-1)
	if t.kind != numeral {
		return t.glued && before.is("@ _ # =")
	}
	if isLabel(before.text) {
		return true
	}
	if !t.glued {
		return false
	}
	if before.is(". - / : , _ + =") {
		joined := p.peek(-2)
		continuesNumber := before.glued && joined.kind == numeral && !before.is(",")
		continuesName := before.glued && joined.kind == word && !joined.isKorean() && before.is("- /")
		return continuesNumber || continuesName || before.is("_ + =")
	}
	return before.kind == word && !before.isKorean() && !before.is("at on")
}

// isLabel reports whether a number after word is a price or a name.
func isLabel(word string) bool {
	switch word {
	case "$", "£", "€", "¥", "₩", "#", "room", "rm", "suite", "gate", "platform", "flight", "version",
		"build", "v", "ver",
		"no", "ext", "order", "unit", "apt", "floor", "level", "section", "chapter", "page":
		return true
	}
	return false
}

var (
	// books are those of the Bible, and its words for a passage.
	books = phrases{list: "genesis|exodus|leviticus|numbers|deuteronomy|joshua|judges|ruth|samuel|kings|" +
		"chronicles|ezra|nehemiah|esther|psalm*|proverbs|ecclesiastes|isaiah|jeremiah|ezekiel|daniel|hosea|amos|" +
		"jonah|micah|matthew|mark|luke|john|acts|romans|corinthians|galatians|ephesians|philippians|colossians|" +
		"thessalonians|timothy|titus|hebrews|james|peter|revelation|verse*|surah|" +
		"창세기|출애굽기|시편|잠언|이사야|마태복음|마가복음|누가복음|요한복음|사도행전|로마서|고린도|에베소서|" +
		"빌립보서|히브리서|요한계시록"}
	figureWords = phrases{list: "score*|ratio|scale|pace|target is|odds|winning|losing|won|lost|cost*|price*|" +
		"timestamp|the video|the clip|the recording|" +
		"스코어|점수|비율|기록"}
)

// isFigure reports whether the 3:16 or 12.50 at the position is a verse, a score
// or a price, going by the words just before it.
func (p *parser) isFigure() bool {
	t := p.peek(0)
	before := p.peek(-1)
	punctuated := t.kind == numeral && p.peek(1).is(": .") && p.peek(2).glued
	if !punctuated || before.kind == none || before.is("at") || p.peek(3).is("am pm a p") {
		return false
	}
	from := p.pos - 1
	for from > max(p.pos-3, 0) && p.tokens[from-1].kind != mark {
		from--
	}
	dayFollows := p.peek(3).kind == dayName || p.peek(3).kind == weekdayName
	return figureWords.in(p.lower[p.tokens[from].start:t.start]) || (books.opens(before.text) && !dayFollows)
}
