package zones

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// mostSignatureLines is the longest that a signature can be, unless "-- " opens it.
const mostSignatureLines = 15

// addProse adds lines that a person or a template wrote.
func (d *divider) addProse(first, end int) {
	written := first
	for i := first; i < end; i++ {
		if !isRule(d.lines[i].text) {
			continue
		}
		last := d.ruledSignatureEnd(i, end)
		if last == i || (i == first && !d.hasWords && !d.hasQuote && last == end && !d.isDashes(i)) {
			continue
		}
		d.addFooted(d.span(written, i))
		kind := Signature
		if hasNotice(d.span(i, last)) {
			kind = Footer
		}
		d.add(kind, d.span(i, last))
		written = last
		i = last - 1
	}
	d.addFooted(d.span(written, end))
}

// isDashes recognises the line "-- ", which mail programs put above a signature.
func (d *divider) isDashes(i int) bool {
	return d.lines[i].text == "--" && strings.HasPrefix(d.text[d.lines[i].end():], " ")
}

// ruledSignatureEnd returns the end of the signature under the rule at line i, or i
// if the rule only parts two sections. People type "--" for that too, so it is what
// stands under the rule that decides.
func (d *divider) ruledSignatureEnd(i, end int) int {
	if i+1 == end {
		if d.isDashes(i) {
			return end
		}
		return i
	}
	dashes := d.isDashes(i)
	if !dashes && (end-i > 2*mostSignatureLines || d.isUnderline(i)) {
		return i
	}
	first := d.lines[i+1].text
	named := isName(first) || isClosing(first) || namesSender(first, d.envelope.From)
	contact := false
	opensWithSentence := false
	last := i + 1
	for ; last < end; last++ {
		l := &d.lines[last]
		found := cuesIn(l.text)
		apart := l.blanks > 0 || last == i+1
		if d.isDashes(last) || isAfterthought(l.text, found, apart) || (!dashes && isData(l.text, found)) {
			break
		}
		contact = contact || hasContact(l.text)
		if !isFragment(l.text) && !found.has(card|anyNotice|filler|legal) {
			// Only "-- " is sure enough to take in a slogan or a saying.
			if !dashes && (apart || !contact) {
				break
			}
			opensWithSentence = opensWithSentence || last == i+1
		}
	}
	const shortestCard = 3 // lines, with the rule; a long rule takes no more without contact details
	switch {
	case last == i+1:
		return i
	case dashes:
		// A sentence that nobody signs may be a saying, but it may as well be a request.
		if !named && !contact && opensWithSentence {
			return i
		}
	case !named || last-i > mostSignatureLines:
		return i
	case !contact && (last < end || (len(d.lines[i].text) > len("—") && last-i > shortestCard)):
		return i
	}
	return last
}

// isUnderline reports whether the rule at line i belongs to a heading above it.
func (d *divider) isUnderline(i int) bool {
	if i == 0 || d.lines[i].blanks > 0 {
		return false
	}
	return utf8.RuneCountInString(d.lines[i].text) == utf8.RuneCountInString(d.lines[i-1].text)
}

// isAfterthought reports whether a line under a signature is more of the message.
func isAfterthought(text string, found cues, apart bool) bool {
	if found.has(postscript | asking) {
		return true
	}
	if found.has(card | legal | anyNotice) {
		return false
	}
	if isBareOrder(text, found) {
		return true
	}
	question := strings.HasSuffix(text, "?") && !found.has(filler)
	return found.has(pressing) || (apart && (question || (found.has(polite) && !found.has(filler))))
}

// isBareOrder is true of "Call Bob", and false of contact details such as "Phone: 555 0100".
func isBareOrder(text string, found cues) bool {
	if !found.has(errand) || found.has(filler|linkLabel) {
		return false
	}
	return countWords(text) > 1 && !hasContact(text) && !strings.ContainsAny(text, ":|")
}

// EndsWithOrder reports whether the sender signs off, and then adds a line such as "Call Bob".
func EndsWithOrder(zones []Zone) bool {
	signedOff := false
	for _, z := range zones {
		signedOff = signedOff || z.Kind == Closing
		if z.Kind != Own {
			continue
		}
		start := strings.LastIndexByte(z.Text, '\n') + 1
		above := strings.TrimSpace(z.Text[:start])
		above = above[strings.LastIndexByte(above, '\n')+1:]
		last := z.Text[start:]
		if (signedOff || (above != "" && isClosing(above))) && isBareOrder(last, cuesIn(last)) {
			return true
		}
	}
	return false
}

// isData reports whether a line gives a time, a day or a sum.
func isData(text string, found cues) bool {
	if found.has(card|anyNotice) || !lex.HasDigit(text) {
		return false
	}
	s := readStamp(text)
	lower := strings.ToLower(text)
	return s.hasClock || s.numericDate || (s.day > 0 && s.month > 0) || hasMoney(text) ||
		(s.day > 0 && (strings.HasSuffix(lower, "pm") || strings.HasSuffix(lower, " am")))
}

// addSigned adds words that may end with a closing, a name and contact details.
func (d *divider) addSigned(text string) {
	// Only the last lines can be a signature, however long the text.
	tail := len(text)
	for n := 0; n < 3*mostSignatureLines && tail > 0; n++ {
		tail = max(strings.LastIndexByte(text[:tail], '\n'), 0)
	}
	lines, _ := splitLines(text[tail:])
	for i := range lines {
		closed, carded := d.signatureAt(lines, i)
		start := tail + lines[i].start
		if carded == i || (!d.hasWords && IsGreeting(text[:start])) {
			continue
		}
		end := tail + lines[carded-1].end()
		nameEnd := start
		if closed > i {
			nameEnd = tail + lines[closed-1].end()
		}
		d.add(Own, text[:start])
		d.add(Closing, text[start:nameEnd])
		d.add(Signature, text[nameEnd:end])
		d.addSigned(text[end:])
		return
	}
	d.add(Own, text)
}

// signatureAt returns where a closing and name that start at line i end, and where
// the contact details under them end. Either is i if there are none.
func (d *divider) signatureAt(lines []line, i int) (closed, carded int) {
	text := lines[i].text
	if len(text) > longestWhole {
		return i, i
	}
	phrase, name, _ := strings.Cut(text, ",")
	switch {
	case isClosing(text) && i+1 < len(lines) && d.isSigner(lines[i+1].text):
		closed = i + 2
	case lines[i].blanks > 0 && isClosing(phrase) && namesSender(name, d.envelope.From):
		closed = i + 1
	case lines[i].blanks > 0 && i > 0 && isNameWithTitle(text, d.envelope.From):
		return i + 1, paragraphEnd(lines, i+1)
	case lines[i].blanks > 0 && d.isSigner(text) && i > 0 && !strings.HasSuffix(lines[i-1].text, ":"):
		// With no closing, it takes contact details to make a name a signature.
		carded = cardEnd(lines, i+1, false)
		if carded < len(lines) || carded-i < 3 {
			return i, i
		}
		return i + 1, carded
	default:
		return i, i
	}
	return closed, cardEnd(lines, closed, true)
}

// isNameWithTitle recognises the sender's "Ann Lee | Head of Roofs".
func isNameWithTitle(text, from string) bool {
	name, _, titled := strings.Cut(text, " | ")
	return titled && strings.Contains(name, " ") && strings.HasPrefix(strings.TrimLeft(from, `" `), name)
}

// paragraphEnd returns the end of a signature's paragraph, slogans included, from line i on.
func paragraphEnd(lines []line, i int) int {
	for ; i < len(lines) && lines[i].blanks == 0; i++ {
		found := cuesIn(lines[i].text)
		if isAfterthought(lines[i].text, found, true) || isData(lines[i].text, found) {
			break
		}
	}
	return i
}

// cardEnd returns the end of the titles, addresses and numbers from line i on. A
// paragraph counts if it has a way to reach somebody, or hangs from a closing.
func cardEnd(lines []line, i int, closed bool) (end int) {
	end = i
	sure := closed
	for n := i; n < min(len(lines), i+mostSignatureLines); n++ {
		l := &lines[n]
		found := cuesIn(l.text)
		plain := isFragment(l.text) && !found.has(polite|personal) && !strings.HasSuffix(l.text, ":")
		isMessage := isAfterthought(l.text, found, true) || isData(l.text, found) || (!plain && !found.has(card))
		if isMessage || (!closed && isClosing(l.text)) {
			break
		}
		sure = (sure && l.blanks == 0 && (isCapitalised(l.text) || end > i)) || hasContact(l.text) || found.has(card)
		if sure {
			end = n + 1
		}
	}
	return end
}

// IsGreeting reports whether text is no more than "Hi Ann,".
func IsGreeting(text string) bool {
	const mostWords = 4
	text = strings.TrimSpace(text)
	if len(text) > longestWhole || countWords(text) > mostWords {
		return false
	}
	return text == "" || strings.HasSuffix(text, ",") || cuesIn(text).has(greeting)
}

func isClosing(text string) bool {
	// Some close in two languages: "Mit freundlichen Grüßen / Best regards".
	phrase, _, _ := strings.Cut(text, "/")
	return cuesOf(strings.Trim(phrase, ",.!*_。、 ")).has(closing)
}

func (d *divider) isSigner(text string) bool {
	return isName(text) || namesSender(text, d.envelope.From)
}

// isName reports whether a line could be the name of a person or a firm.
func isName(text string) bool {
	const mostWords, mostIdeographs = 5, 5
	text = strings.Trim(text, "-~*_/ ")
	text, _, _ = strings.Cut(text, " | ")
	if text == "" || len(text) > longestWhole || strings.ContainsAny(text, "0123456789?!:@") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text)
	looksRight := countWords(text) <= mostWords && isCapitalised(text) && isFragment(text)
	switch {
	case first >= firstIdeographic:
		looksRight = utf8.RuneCountInString(text) <= mostIdeographs && !endsSentence(text) && !strings.HasSuffix(text, "요")
	case unicode.IsLower(first):
		looksRight = !strings.Contains(text, " ") && !endsSentence(text)
	}
	if !unicode.IsLetter(first) || (!looksRight && first < firstIdeographic) {
		return false
	}
	found := cuesIn(text)
	return (looksRight || found.has(signed)) && !found.has(asking|errand|polite|pressing|trouble|postscript)
}

// namesSender reports whether a short line starts with the sender's name.
func namesSender(text, from string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(from, `" `), " ")
	text = strings.TrimLeft(text, "-~*_/ ")
	rest, found := strings.CutPrefix(text, strings.TrimRight(name, `",`))
	return len(name) > 1 && found && len(text) < longestWhole && isCapitalised(strings.TrimSpace(rest)) && isFragment(text)
}
