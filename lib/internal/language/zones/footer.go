package zones

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A footer is known by what it speaks of: the mail itself, how to stop it, and the
// law. A sentence that does is a notice. It takes with it the links, addresses and
// offers of help around it, but never a sentence that matters to the reader.

const anyNotice = banner | about | notice | hint | device

// Notices are looked for in so many bytes at each end of a text.
const (
	bannerReach = 1 << 10
	footerReach = 8 << 10
)

// A piece is a sentence, or a line that is none.
type piece struct {
	start, end int
	// startsLine and startsParagraph tell what stands before it.
	startsLine, startsParagraph bool

	cues
	legalPhrases int // that no earlier piece of the paragraph has
	role         role
	kind         Kind
}

type role uint8

const (
	plain     role = iota // a sentence like any other
	weighty               // one that no footer may take
	fragment              // a name, an address, a link or a rule
	companion             // a sentence that footers often have
	doubtful              // a notice only if the message does not go on after it
	aside                 // a notice, after which the message may go on
	ending                // a notice after which it does not
)

// splitPieces is finer than prose.Cut, which would join a line that lacks its full
// stop to a notice on the next.
func splitPieces(text string) (pieces []piece) {
	end := 0
	for sentence, rest := prose.Cut(text); sentence != ""; sentence, rest = prose.Cut(rest) {
		at := end + strings.Index(text[end:], sentence)
		for line := range strings.SplitSeq(sentence, "\n") {
			trimmed := strings.TrimLeft(line, " ")
			start := at + len(line) - len(trimmed)
			breaks := strings.Count(text[end:start], "\n")
			continues := breaks == 1 && len(pieces) > 0 && startsInLowerCase(trimmed) && !endsSentence(text[:end])
			end = at + len(line)
			at = end + 1
			if continues && len(line) < len(sentence) {
				pieces[len(pieces)-1].end = end
			} else {
				first := len(pieces) == 0
				p := piece{start: start, end: end, startsLine: first || breaks > 0, startsParagraph: first || breaks > 1}
				pieces = append(pieces, p)
			}
		}
	}
	return pieces
}

// addFooted adds prose that may have notices above, in or under it.
func (d *divider) addFooted(text string) {
	if len(text) > bannerReach+footerReach {
		head := lineStart(text, bannerReach)
		tail := max(head, lineStart(text, len(text)-footerReach))
		if tail > head {
			d.addPieces(text[:head], false)
			d.add(Own, text[head:tail])
			text = text[tail:]
		}
	}
	d.addPieces(text, true)
}

// lineStart returns the start of a paragraph, line or sentence a little before at.
func lineStart(text string, at int) int {
	from := max(0, at-bannerReach)
	for _, boundary := range []string{"\n\n", "\n", ". ", " "} {
		if found := strings.LastIndex(text[from:at], boundary); found >= 0 {
			return from + found + len(boundary)
		}
	}
	return len(strings.TrimRightFunc(text[:at], func(r rune) bool { return r == '\uFFFD' }))
}

func (d *divider) addPieces(text string, last bool) {
	pieces := readPieces(text)
	d.markFooters(text, pieces, last)
	from := 0
	for i, p := range pieces {
		if i+1 < len(pieces) && pieces[i+1].kind == p.kind {
			continue
		}
		if p.kind == Own && last {
			d.addSigned(text[from:p.end])
		} else {
			d.add(p.kind, text[from:p.end])
		}
		from = p.end
	}
}

func hasNotice(text string) bool {
	text = text[:min(len(text), footerReach)]
	return slices.ContainsFunc(readPieces(text), func(p piece) bool { return p.role >= doubtful && !p.has(device) })
}

// readPieces gives each piece its role, a paragraph at a time.
func readPieces(text string) []piece {
	pieces := splitPieces(text)
	for first := 0; first < len(pieces); {
		end := first + 1
		for end < len(pieces) && !pieces[end].startsParagraph {
			end++
		}
		ruled := isRule(pieces[first].in(text)) || (first > 0 && isRule(pieces[first-1].in(text)))
		readParagraph(text, pieces[first:end], ruled)
		first = end
	}
	return pieces
}

func (p *piece) in(text string) string { return text[p.start:p.end] }

func readParagraph(text string, pieces []piece, ruled bool) {
	var space [32]*pattern
	legalese := space[:0]
	namesMail := false
	linked := hasLink(text[pieces[0].start:pieces[len(pieces)-1].end])
	for i := range pieces {
		p := &pieces[i]
		before := len(legalese)
		p.cues, legalese = search(p.in(text), legalese)
		p.legalPhrases = len(legalese) - before
		p.role = roleOf(p.in(text), p.cues, linked || ruled)
		namesMail = namesMail || (p.has(legal) && p.has(filler))
	}
	// A person seldom uses three different legal phrases of the mail itself, or four at all.
	const fewestPhrases = 3
	if len(legalese) > fewestPhrases || (len(legalese) == fewestPhrases && namesMail) {
		readLegalNotice(text, pieces)
	}
}

// readLegalNotice gives roles in a paragraph that holds a legal notice. The sender's
// last words may share it, so the notice starts with a sentence that is plainly legal.
func readLegalNotice(text string, pieces []piece) {
	const plainly = 2 // phrases
	first := slices.IndexFunc(pieces, func(p piece) bool { return p.legalPhrases >= plainly })
	if first < 0 {
		first = slices.IndexFunc(pieces, func(p piece) bool { return p.has(legal) })
	}
	legalBelow := false
	for i := len(pieces) - 1; i >= first; i-- {
		p := &pieces[i]
		// A notice asks to be told of a mistake, but it asks no question.
		asks := strings.HasSuffix(p.in(text), "?") || (p.has(asking|pressing) && p.legalPhrases <= plainly)
		switch {
		case asks:
			p.role = weighty
		case p.has(legal):
			p.role = max(p.role, aside)
			legalBelow = true
		case legalBelow:
			p.role = max(p.role, companion)
		}
	}
}

// roleOf judges one piece. Support is a link or a rule beside it.
func roleOf(text string, found cues, support bool) role {
	const longestAside = 12 // words
	question := strings.HasSuffix(text, "?")
	switch {
	case found.has(asking | pressing):
		return weighty
	case found.has(device) && !question && countWords(text) <= longestAside:
		return aside
	case found.has(linkLabel) && strings.Contains(text, "|") && isLinkRow(text):
		return doubtful
	case found.has(personal):
		return weighty
	case found.has(notice):
		return ending
	case found.has(banner):
		return aside
	case found.has(about) && !isData(text, 0):
		if countWords(text) > longestAside {
			return doubtful // "You are receiving this because we have revoked your keys, as…"
		}
		return aside
	case found.has(hint) && !question && !found.has(polite) && (support || isFragment(text)):
		return doubtful
	case found.has(linkLabel) && !found.has(polite) && !question && isLinkRow(text):
		return doubtful
	case isData(text, found):
		return weighty
	case found.has(filler | hint | linkLabel | legal | card):
		return companion
	case question || found.has(polite):
		return weighty
	case isFragment(text) || isClosing(text):
		return fragment
	}
	return plain
}

// isLinkRow recognises "Unsubscribe" and "Help | Privacy policy | Blog": a row of
// short items, of which one is all but a known label.
func isLinkRow(text string) bool {
	const mostWords = 3 // in an item
	isSeparator := func(r rune) bool { return strings.ContainsRune("|·•:/<(", r) }
	for item := range strings.FieldsFuncSeq(strings.ReplaceAll(text, " - ", "|"), isSeparator) {
		if countWords(item) <= mostWords && startsWith(item, linkLabel) {
			return true
		}
	}
	return false
}

// markFooters sets the kind of the pieces that are not the message. Unless they
// are the last of the text, a footer among them cannot reach its end.
func (d *divider) markFooters(text string, pieces []piece, last bool) {
	const headingWords, messageWords = 4, 8
	wordsAbove := d.wordCount
	hasHeading := d.hasWords
	// A short first line is read whole, just as it is when nothing follows it.
	begun := d.hasWords
	plainLine := 0
	for i := 0; i < len(pieces); i++ {
		p := &pieces[i]
		at := atTop
		if hasHeading && last {
			at = underHeading
			if wordsAbove >= messageWords {
				at = underMessage
			}
		}
		// With nothing above it, a notice may be all that the message has to say.
		standsAnywhere := p.role == aside && (p.has(banner) || !p.has(about|notice|hint))
		if !p.startsLine && p.start < plainLine {
			p.role = min(p.role, companion)
		}
		if p.role == aside && p.has(device) {
			p.kind = Signature
		} else if p.role >= doubtful && (hasHeading || standsAnywhere) {
			end := footerEnd(text, pieces, i, at)
			for n := footerStart(text, pieces, i, at); n < end && end > i; n++ {
				pieces[n].kind = Footer
			}
			i = max(i, end-1)
		}
		if p.kind == Own && !begun {
			begun = true
			if line, _, _ := strings.Cut(text[p.start:], "\n"); IsPlain(line) {
				plainLine = p.start + len(line)
			}
		}
		if p.kind == Own && wordsAbove < messageWords && !IsGreeting(p.in(text)) {
			wordsAbove += countWords(p.in(text))
			hasHeading = hasHeading || wordsAbove >= headingWords || endsSentence(p.in(text)) || p.role == weighty ||
				isShortAnswer(text, pieces, i)
		}
	}
}

// isShortAnswer recognises a first line such as "ok" or "LGTM", which a heading
// above a notice that goes on into the message is not.
func isShortAnswer(text string, pieces []piece, i int) bool {
	return !slices.ContainsFunc(pieces[i+1:], func(p piece) bool { return p.role <= weighty }) && !isRule(pieces[i].in(text))
}

// footerStart returns the first piece that the notice at i takes with it from above:
// a rule, an offer of help on its line, or an address in its paragraph.
func footerStart(text string, pieces []piece, i int, at position) (first int) {
	first = i
	for n := i; n > 0 && pieces[n-1].kind == Own; n-- {
		above := &pieces[n-1]
		isHelp := above.role == companion && !above.has(polite) && at == underMessage
		switch {
		case isRule(above.in(text)) && n == first, isHelp && !pieces[n].startsLine && n == first:
			first = n - 1
		case pieces[n].startsParagraph || (above.role != fragment && !isHelp):
			return first
		case above.startsParagraph && at == underMessage && n > 1 && pieces[n-2].kind == Own:
			first = n - 1
		}
	}
	return first
}

// A position says how much of the message stands above a notice.
type position int

const (
	atTop        position = iota // so the notice takes nothing beyond its paragraph
	underHeading                 // so the message may be yet to come
	underMessage
)

// footerEnd returns the end of the pieces that the notice at i takes with it from
// below. It is i if the notice turns out to be part of the message.
func footerEnd(text string, pieces []piece, i int, at position) (end int) {
	const mostPlain = 4 // sentences, such as a slogan; more are the message going on
	end = i + 1
	sure := pieces[i].role >= aside
	ended := pieces[i].role == ending && pieces[i].startsLine
	// What follows a banner is the message, even with a notice under it.
	mayEnclose := at == underMessage && sure && pieces[i].startsParagraph && !pieces[i].has(banner)
	open := false // a plain sentence has come, and no notice after it
	plainCount := 0
	n := i + 1
	for ; n < len(pieces); n++ {
		p := &pieces[n]
		// Under a mere heading, "Your alerts are off." is more likely news than help.
		isNews := p.role == companion && at != underMessage && !ended && p.startsParagraph && !isFragment(p.in(text))
		isPlain := p.role == plain || (isNews && !p.has(polite) && !strings.HasSuffix(p.in(text), "?"))
		if isPlain {
			plainCount++
			open = !ended
		}
		goesOn := isPlain && (plainCount > mostPlain || (!ended && !mayEnclose))
		if p.role == weighty || goesOn || (p.startsParagraph && at == atTop) {
			break
		}
		sure = sure || p.role >= aside
		ended = ended || p.role == ending
		attached := !p.startsParagraph && end == n && (p.role == companion || hasLink(p.in(text)) || isRule(p.in(text)))
		if p.role >= aside || (p.role == doubtful && sure) || attached {
			end = n + 1
			open = false
		}
	}
	switch {
	case n == len(pieces) && at != atTop && !open:
		return n
	case sure:
		return end
	}
	return i
}
