package zones

import (
	"cmp"
	"strings"
)

// deepestForward is how many forwards within forwards are divided. One that lies
// deeper is read whole.
const deepestForward = 8

// A divider finds the zones of one message. A forwarded message gets another.
type divider struct {
	envelope Envelope
	origin   *Origin // nil unless the message was forwarded
	depth    int
	// passesOn says that the message is known to have no words but those it quotes.
	passesOn bool

	text  string
	lines []line
	zones []Zone

	hasWords bool // some have been found
	hasQuote bool // so later words are answers to it
	// wordCount is roughly how many have been found.
	wordCount int
}

// span returns the text of the lines from one index up to another.
func (d *divider) span(from, to int) string {
	if from >= to {
		return ""
	}
	return d.text[d.lines[from].start:d.lines[to-1].end()]
}

func (d *divider) add(kind Kind, text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	if kind == Own && d.hasQuote {
		kind = Inline
	}
	if kind.IsWords() {
		d.hasWords = d.hasWords || strings.Trim(text, ruleMarks+" \n") != ""
		d.wordCount += estimateWords(text)
		if d.origin != nil {
			kind = Forwarded
		}
	}
	d.zones = append(d.zones, Zone{Kind: kind, Text: text, Origin: d.origin})
}

// divide walks down the lines. Whatever is neither quoted nor the opening of
// another message was written for this one.
func (d *divider) divide(text string) {
	var undivided string
	d.text = text
	d.lines, undivided = splitLines(text)
	d.markCited()
	written := 0 // the first line that is in no zone yet
	for i := 0; i < len(d.lines); {
		o, found := d.openingAt(i)
		if !found {
			i++
			continue
		}
		for i > written && !d.lines[i].quoted && isRule(d.lines[i-1].text) {
			i--
		}
		d.addWritten(written, i)
		d.add(Attribution, o.text(d, i))
		i = d.addEarlier(&o)
		written = i
	}
	d.addWritten(written, len(d.lines))
	d.add(Own, undivided)
}

// An opening is what stands above another message: a divider, a header block, an
// attribution, several of these, or nothing but the first quotation mark.
type opening struct {
	header
	divider    cues
	attributed bool
	// introduced says that a line such as "Here is the draft:" leads into a header block.
	introduced bool
}

func (o *opening) isBare() bool { return o.divider == 0 && o.labels == 0 && !o.attributed }

func (o *opening) text(d *divider, first int) string {
	if o.rest > 0 {
		return d.text[d.lines[first].start:o.rest]
	}
	return d.span(first, o.next)
}

func (d *divider) openingAt(i int) (o opening, found bool) {
	o.next = i
	if d.lines[i].quoted {
		return o, true
	}
	o.divider = dividerCue(d.lines[i].text)
	if o.divider != 0 && d.isWrappedDivider(i) {
		i++
	}
	if o.divider != 0 {
		i++
		for i < len(d.lines) && isRule(d.lines[i].text) {
			i++
		}
		o.next = i
		if i == len(d.lines) || d.lines[i].quoted {
			return o, true
		}
	}

	sure := o.divider != 0 && !o.divider.has(unruled)
	if h, isHeader := d.anyHeaderAt(i, sure); isHeader {
		o.header = h
		o.introduced = o.divider == 0 && i > 0 && !d.lines[i-1].quoted && strings.HasSuffix(d.lines[i-1].text, ":")
		return o, true
	}
	if a, count := d.attributionAt(i); count > 0 {
		o.attributed = true
		o.from = a.address
		o.date = a.text
		o.next = i + count
		return o, true
	}
	return o, sure
}

func (d *divider) isWrappedDivider(i int) bool {
	text := d.lines[i].text
	isOpen := strings.HasPrefix(text, "--") && !strings.HasSuffix(text, "--")
	return isOpen && i+1 < len(d.lines) && strings.HasSuffix(d.lines[i+1].text, "--")
}

func (d *divider) anyHeaderAt(i int, underDivider bool) (header, bool) {
	const reach = 4 // lines, within which every kind of header has a label
	if !strings.Contains(d.span(i, min(i+reach, len(d.lines))), ":") {
		return header{}, false
	}
	h := d.headerAt(i)
	isReply := d.envelope.Subject.Reply || d.envelope.Answers
	if h.isOfMail() || (underDivider && h.labels != 0) || (isReply && h.mayBeOfMail()) {
		return h, true
	}
	if h, found := d.notesHeaderAt(i); found {
		return h, true
	}
	return d.foreignHeaderAt(i)
}

// addEarlier adds the message under an opening, and returns the line after it.
func (d *divider) addEarlier(o *opening) (next int) {
	if o.attributed {
		d.markOtherQuotes(o.next)
	}
	marked := o.rest == 0 && o.next < len(d.lines) && d.lines[o.next].quoted
	if marked {
		next = o.next
		for next < len(d.lines) && d.lines[next].quoted {
			next++
		}
		// A forwarded reply may open with a quotation, and go on below it.
		goesOn := next < len(d.lines) && o.labels != 0 && d.isForward(o) && d.lines[o.next].text != ">"
		if !goesOn {
			d.addQuote(o, next)
			return next
		}
	}

	text := d.span(o.next, len(d.lines))
	if o.rest > 0 {
		text = d.text[o.rest:d.lines[len(d.lines)-1].end()]
	}
	switch {
	case !d.hasWords || d.isForward(o):
		d.addForward(o, text)
	case o.rest > 0:
		d.add(Quoted, text)
	default:
		d.addHistory(o.next)
	}
	return len(d.lines)
}

// markOtherQuotes marks the lines after an attribution as quoted if the first two
// are set off in a way other than ">": by a bar, or by indentation.
func (d *divider) markOtherQuotes(first int) {
	const leastIndent = 2
	if first+1 >= len(d.lines) || d.lines[first].quoted {
		return
	}
	margin := d.lines[first-1].indent + leastIndent
	setOff := func(l *line) bool { return l.text[0] == '|' || l.indent >= margin }
	if !setOff(&d.lines[first]) || !setOff(&d.lines[first+1]) {
		return
	}
	for i := first; i < len(d.lines) && !d.lines[i].quoted; i++ {
		d.lines[i].quoted = setOff(&d.lines[i])
	}
}

// addQuote adds the marked lines from an opening up to line end.
func (d *divider) addQuote(o *opening, end int) {
	quote := d.lines[o.next:end]
	isLast := end == len(d.lines)
	first := strings.TrimLeft(quote[0].text, "> ")
	if first == "" && len(quote) > 1 {
		first = strings.TrimLeft(quote[1].text, "> ")
	}
	announced := o.isBare() && first != "" && dividerCue(first) == forwardedDivider
	// "Ann commented:" is how services pass on what somebody wrote to the reader.
	introduced := o.isBare() && o.next > 0 && d.envelope.isFresh() && strings.HasSuffix(d.lines[o.next-1].text, ":")
	switch {
	case d.passesOn || introduced || (!d.hasQuote && (announced || d.isForward(o))):
		d.addForward(o, unquote(quote))
	case isLast && !d.hasQuote && d.noteSays(answersIn):
		// The answers were typed into the quotation, and only their colour set them off.
		inner := divider{envelope: d.envelope, origin: d.origin, text: unquote(quote), hasWords: true}
		inner.lines, _ = splitLines(inner.text) // they are no more than before
		inner.addAnswered(0, true)
		d.zones = append(d.zones, inner.zones...)
	default:
		d.add(Quoted, d.span(o.next, end))
		d.hasQuote = true
	}
}

// isForward reports whether the message under an opening is there to be read.
// Many programs open a forward just as they do the history of a reply.
func (d *divider) isForward(o *opening) bool {
	subject := &d.envelope.Subject
	switch {
	case o.divider.has(forwardedDivider):
		return true
	case subject.Forward && !subject.Reply:
		return true
	case o.introduced && !o.labels.has(sentLabel) && !d.noteSays(answersIn):
		return true
	case d.isFromRecipient(o):
		return false
	case subject.Forward:
		return true
	case d.noteSays(answersIn):
		return false
	}
	// A form on a web site sends its visitor's message under such a block.
	inner := ReadSubject(o.subject)
	isForm := o.labels != 0 && !o.labels.has(sentLabel) && o.divider == 0 && !inner.Reply &&
		d.envelope.isFresh() && !strings.HasSuffix(subject.Topic, inner.Topic)
	return isForm || (!o.isBare() && d.noteSays(pointer))
}

func (d *divider) isFromRecipient(o *opening) bool {
	sender := address(o.from)
	return sender != "" && strings.Contains(strings.ToLower(d.envelope.To), strings.ToLower(sender))
}

// noteSays reports whether the words so far are only a short note with this cue.
func (d *divider) noteSays(cue cues) bool {
	longestNote := 25 // words
	if cue == answersIn {
		longestNote = 200
	}
	const mostZones = 16 // in a note, with its signature and footers
	if d.wordCount > longestNote || len(d.zones) > mostZones || d.hasQuote {
		return false
	}
	for _, z := range d.zones {
		if !z.Kind.IsWords() {
			continue
		}
		for _, p := range splitPieces(z.Text) {
			if cuesIn(z.Text[p.start:p.end]).has(cue) {
				return true
			}
		}
	}
	return false
}

// addForward divides a forwarded message in its turn.
func (d *divider) addForward(o *opening, text string) {
	sent := readStamp(o.date)
	origin := &Origin{From: o.from, Sent: sent.time()}
	if o.isBare() {
		origin = cmp.Or(d.origin, origin)
	}
	inner := divider{
		envelope: Envelope{Subject: ReadSubject(o.subject), From: o.from},
		origin:   origin,
		depth:    d.depth + 1,
		passesOn: d.passesOn && o.isBare(),
	}
	if subject := inner.envelope.Subject; !subject.Reply && subject.Topic != d.envelope.Subject.Topic {
		inner.add(Own, subject.Topic)
		inner.hasWords = false
		inner.wordCount = 0
	}
	if o.subject == "" {
		inner.envelope.Subject.Topic = d.envelope.Subject.Topic
		inner.envelope.Answers = true // for all that is known
	}
	if inner.depth > deepestForward {
		inner.add(Own, text)
	} else {
		inner.divide(text)
	}
	d.zones = append(d.zones, inner.zones...)
	d.hasWords = d.hasWords || inner.hasWords
	d.wordCount += inner.wordCount
}
