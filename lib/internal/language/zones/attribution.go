package zones

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// longestAttribution is the most bytes that "On Monday, Ann wrote:" can grow to.
const longestAttribution = 400

// mostAttributionLines is how many lines wrapping can make of it.
const mostAttributionLines = 4

// An attribution is a line that may say who wrote an earlier message, and when.
type attribution struct {
	cues
	stamp
	text    string
	address string
	colon   bool // it ends with one, or with a rule
	opens   bool // it starts with a date, or with a word such as "On"
}

func readAttribution(text string) attribution {
	bare := strings.Trim(text, ruleMarks+" ")
	return attribution{
		cues:    cuesIn(bare),
		stamp:   readStamp(bare),
		text:    bare,
		address: address(bare),
		colon:   strings.HasSuffix(bare, ":") || strings.HasSuffix(text, "--"),
		opens:   opensWithDate(bare),
	}
}

// isOwnSentence reports whether a person seems to have written the line.
func (a *attribution) isOwnSentence() bool {
	const mostWords = 24
	stamped := a.hasClock && a.opens
	if stamped && a.has(wrote) && a.address != "" {
		return false // whatever the name in it is
	}
	// A name may hold any word, but people put no address in angle brackets.
	byProgram := stamped || (a.address != "" && strings.Contains(a.text, "<"+a.address))
	asks := a.has(asking|polite|pressing) || strings.Contains(a.text, "?")
	return asks || countWords(a.text) > mostWords || (a.has(grammar|personal) && !byProgram)
}

// introducesQuote reports whether the line is an attribution, given that marked
// lines follow it. A mistake then costs only the line itself.
func (a *attribution) introducesQuote() bool {
	if a.isOwnSentence() {
		return false
	}
	dated := a.isDate() || a.hasClock
	if a.has(wrote) {
		return a.colon || (a.address != "" && !endsSentence(a.text)) || (a.isExact() && a.opens)
	}
	return (a.address != "" && (dated || (a.colon && a.endsWithAddress()))) ||
		(a.opens && a.isDate() && a.hasClock && (a.colon || strings.Contains(a.text, "GMT")))
}

// startsHistory reports whether the line is an attribution although nothing marks
// what follows. A mistake then costs the rest of the message.
func (a *attribution) startsHistory(fresh bool) bool {
	switch {
	case a.isOwnSentence():
		return false
	case isGroupWise(a.text):
		return a.isExact()
	case !a.has(wrote):
		return a.opens && a.isDate() && a.endsWithAddress() && (a.colon || (a.year > 0 && !fresh))
	case a.address != "":
		return a.colon || (a.isExact() && a.opens && !endsSentence(a.text))
	case fresh:
		return a.colon && a.isDate() && a.hasClock
	}
	return a.colon && (a.isExact() || (a.isDate() && a.opens))
}

// isGroupWise recognises that program's ">>> Ann Lee 01/04/27 09:00 AM >>>".
func isGroupWise(text string) bool {
	return len(text) > len(">>> >>>") && strings.HasPrefix(text, ">>> ") && strings.HasSuffix(text, " >>>")
}

func (a *attribution) endsWithAddress() bool {
	return a.address != "" && strings.HasSuffix(strings.TrimRight(a.text, `:>)]" `), a.address)
}

// mayWrapInto reports whether the line may be the start of an attribution that
// goes on in the next.
func (a *attribution) mayWrapInto(next string) bool {
	const narrowestWrap = 60
	word, _, _ := strings.Cut(next, " ")
	wouldNotFit := len(a.text)+len(word) > narrowestWrap
	switch {
	case a.colon:
		return false
	case strings.HasSuffix(a.text, "<") || hasOpenBracket(a.text):
		return true
	case a.address != "":
		return a.has(wrote) || a.opens || (a.endsWithAddress() && countWords(next) <= 3)
	}
	return a.opens && a.isExact() && (wouldNotFit || !endsSentence(a.text)) && !strings.HasSuffix(a.text, "!")
}

// opensWithDate reports whether a number comes early in text, after at most an
// opener, a weekday and a month.
func opensWithDate(text string) bool {
	const mostWords = 2
	digit := strings.IndexAny(text[:min(len(text), longestWhole)], "0123456789")
	if digit < 0 {
		return false
	}
	lead := text[:digit]
	if length := openerLength(lead); length > 0 {
		return countWords(lead[length:]) <= mostWords
	}
	// Without an opener, the weekday is cut short or set off: "Thu, 26" and "søn. 30.".
	first, _, _ := strings.Cut(lead, " ")
	weekday := strings.HasSuffix(first, ",") || strings.HasSuffix(first, ".") || utf8.RuneCountInString(first) <= 4
	return weekday && countWords(lead) <= 1
}

// openerLength measures the longest opener that text starts with.
func openerLength(text string) (length int) {
	const mostWords = 4
	end := 0
	for range mostWords {
		word, _, _ := strings.Cut(text[end:], " ")
		end += len(word)
		if cuesOf(text[:end]).has(opener) {
			length = end
		}
		if end == len(text) {
			break
		}
		end++
	}
	return length
}

// attributionAt returns the attribution that starts at line i, and how many lines
// it has. There are none if it is something else.
func (d *divider) attributionAt(i int) (a attribution, count int) {
	if !d.mayStartAttribution(i) {
		return a, 0
	}
	for last := i; last < min(i+mostAttributionLines, len(d.lines)); last++ {
		text := d.span(i, last+1)
		if len(text) > longestAttribution {
			break
		}
		a = readAttribution(text)
		next := last + 1
		if next < len(d.lines) && d.lines[next].quoted {
			if a.introducesQuote() {
				return a, next - i
			}
			break
		}
		wraps := next < len(d.lines) && d.lines[next].blanks == 0 && a.mayWrapInto(d.lines[next].text) &&
			!d.isWholeAttribution(next)
		if wraps && d.endsAttribution(next) {
			continue
		}
		if a.startsHistory(d.envelope.isFresh()) {
			return a, next - i
		}
		if !wraps {
			break
		}
	}
	return a, 0
}

// mayStartAttribution spares most lines the search for cues. An attribution lies in
// one paragraph, and starts with a date or an address unless a quotation follows.
func (d *divider) mayStartAttribution(i int) bool {
	text := d.lines[i].text
	switch {
	case len(text) > longestAttribution:
		return false
	case !strings.ContainsAny(text, "0123456789@<"):
		return i+1 < len(d.lines) && d.lines[i+1].quoted
	}
	for n := i; n < min(i+mostAttributionLines, len(d.lines)) && (n == i || d.lines[n].blanks == 0); n++ {
		if d.endsAttribution(n) || strings.Contains(d.lines[n].text, "@") {
			return true
		}
	}
	return false
}

func (d *divider) endsAttribution(i int) bool {
	text := d.lines[i].text
	beforeQuote := i+1 < len(d.lines) && d.lines[i+1].quoted
	return beforeQuote || strings.HasSuffix(text, ":") || strings.HasSuffix(text, "--") || isGroupWise(text)
}

// isWholeAttribution reports whether a line needs nothing from the one above it.
func (d *divider) isWholeAttribution(i int) bool {
	a := readAttribution(d.lines[i].text)
	return a.opens && a.isDate() && a.isExact() && a.has(wrote) && !lex.IsDigit(a.text[0])
}

// findAttribution finds one that shares its line with other text. It asks for
// every sign: an opener, a date, an address, a verb and a colon.
func findAttribution(text string) (start, end int) {
	const mostTries = 8 // addresses on one line
	from := 0
	for range mostTries {
		sign := strings.IndexByte(text[from:], '@')
		if sign < 0 {
			break
		}
		sign += from
		from = sign + 1
		start = openerBefore(text, sign)
		if start < 0 {
			end = deviceAttributionEnd(text, sign)
			if end > 0 {
				return 0, end
			}
			continue
		}
		end = colonAfter(text, sign)
		if end > 0 {
			if a := readAttribution(text[start:end]); a.has(wrote) && a.isExact() && !a.isOwnSentence() {
				return start, end
			}
		} else if strings.Trim(text[:start], ruleMarks+" ") != "" && strings.HasSuffix(strings.TrimSpace(text), ">") {
			if s := readStamp(text[start:]); s.isDate() && s.hasClock {
				return start, len(text) // its verb is on the next line
			}
		}
	}
	return 0, 0
}

// deviceAttributionEnd reads "Sent from my phoneAnn <ann@x.example> wrote:", which
// some phones write with no line break on either side. It returns 0 for all else.
func deviceAttributionEnd(text string, sign int) int {
	end := sign + strings.IndexByte(text[sign:min(len(text), sign+longestWhole)], ':') + 1
	if end <= sign || end > longestAttribution {
		return 0
	}
	if found := cuesIn(text[:end]); !found.has(device) || !found.has(wrote) {
		return 0
	}
	return end
}

// openerBefore returns where the last capitalised opener of a date starts, or -1.
func openerBefore(text string, limit int) int {
	for at := limit - 1; at >= max(0, limit-longestAttribution/2); at-- {
		first, _ := utf8.DecodeRuneInString(text[at:])
		startsWord := at == 0 || !lex.IsLetter(text[at-1])
		if !startsWord || !unicode.IsUpper(first) {
			continue
		}
		rest := text[at:limit]
		length := openerLength(rest)
		// "AM" and an initial are no openers.
		if length > 1 && !unicode.IsUpper(rune(rest[1])) && opensWithDate(rest) {
			return at
		}
	}
	return -1
}

// colonAfter returns the end of the first colon that ends a word, or 0.
func colonAfter(text string, from int) int {
	for at := from; at < min(len(text), from+longestAttribution/2); at++ {
		if text[at] == ':' && (at+1 == len(text) || text[at+1] == ' ') {
			return at + 1
		}
	}
	return 0
}
