package zones

import (
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
)

// dividerCue reads "-----Original Message-----" and "Begin forwarded message:".
func dividerCue(text string) cues {
	const dividers = originalDivider | forwardedDivider
	if len(text) > longestAttribution {
		return 0
	}
	bare := strings.Trim(text, ruleMarks+"[]<>: ")
	ruled := strings.ContainsRune(ruleMarks+"[<", []rune(text[:min(len(text), 4)])[0])
	cue := cuesOf(bare) & dividers
	switch {
	case cue == originalDivider && !ruled:
		return cue | unruled
	case cue != 0 || !strings.HasPrefix(text, "--"):
		return cue
	}
	// "---- Forwarded by Ann Lee on 4 May ----" goes on after its first words.
	end := 0
	for n, word := range strings.SplitN(bare, " ", 4) {
		end += len(word)
		if n > 0 {
			cue |= cuesOf(bare[:end]) & dividers
		}
		end++
	}
	return cue
}

// findDivider finds a ruled divider in a line, or returns an end of 0.
func findDivider(text string) (start, end int) {
	const mostRules = 16 // on one line
	for range mostRules {
		rule := strings.Index(text[start:], "--")
		if rule < 0 {
			break
		}
		start += rule
		inside := len(text) - len(strings.TrimLeft(text[start:], "-"))
		length := strings.Index(text[inside:], "--")
		if length < 0 {
			break
		}
		end = len(text) - len(strings.TrimLeft(text[inside+length:], "-"))
		if dividerCue(text[start:end]) != 0 {
			return start, end
		}
		start = inside
	}
	return 0, 0
}

// A header is a block of lines such as "From:", "Date:" and "Subject:".
type header struct {
	labels              cues
	from, date, subject string
	// addresses counts the lines that have one.
	addresses int
	// dateBeforeTo says that the order is From, Date, To.
	dateBeforeTo bool
	// next is the line after the block. If rest is set, the last line went on into
	// the message, and that is where its subject starts.
	next, rest int
}

// isOfMail tells a mail's header from a ticket's or a timetable's, which also say
// From, To and Date.
func (h *header) isOfMail() bool {
	has := h.labels.has
	switch {
	case !has(fromLabel):
		return false
	case has(subjectLabel):
		return has(toLabel|dateLabel|sentLabel) || address(h.from) != ""
	case has(sentLabel):
		return has(toLabel) || address(h.from) != "" || lex.HasDigit(h.date)
	}
	return address(h.from) != "" && has(dateLabel|toLabel) && (has(dateLabel) || h.addresses > 1)
}

// mayBeOfMail is a weaker test, which will do in a reply: a time to the minute, with
// an address or in the order that mail programs write and timetables do not.
func (h *header) mayBeOfMail() bool {
	s := readStamp(h.date)
	return s.hasClock && s.isDate() && h.labels.has(toLabel) && (h.addresses > 0 || h.dateBeforeTo)
}

// cutLabel reads "From: Ann", "*From:* Ann" and "De : Ann".
func cutLabel(text string) (label, value string, found bool) {
	const longestLabel = 48 // bytes
	colon := strings.IndexByte(text[:min(len(text), longestLabel)], ':')
	if colon < 1 || strings.HasPrefix(text[colon:], "://") {
		return "", "", false
	}
	return strings.Trim(text[:colon], "*_ "), strings.Trim(text[colon+1:], "* "), true
}

func labelCue(label string) cues {
	if strings.HasPrefix(label, "X-") {
		return otherLabel
	}
	cue := cuesOf(label) & anyLabel
	if cue == 0 && strings.Contains(label, " ") {
		cue = cuesOf(strings.ReplaceAll(label, " ", "")) & anyLabel // Chinese and Korean labels are spaced out to line up
	}
	return cue
}

func (d *divider) labelAt(i int) (cue cues, value string) {
	if i >= len(d.lines) || d.lines[i].quoted {
		return 0, ""
	}
	label, value, found := cutLabel(d.lines[i].text)
	if !found {
		return 0, ""
	}
	return labelCue(label), value
}

// headerAt reads the labelled lines from i on.
func (d *divider) headerAt(i int) header {
	const mostHeaderLines = 60
	h := header{next: i}
	spaced := false // blank lines stand between its lines, as in mail that was HTML
	for h.next < i+mostHeaderLines {
		cue, value := d.labelAt(h.next)
		if cue == 0 || h.labels.has(cue&(fromLabel|toLabel|subjectLabel)) {
			break
		}
		if h.next > i && d.lines[h.next].blanks > 0 {
			endsMessage := h.labels == otherLabel // as a ticket's "Priority: High" does
			if endsMessage || (!spaced && h.labels.has(subjectLabel) && h.isOfMail()) {
				break
			}
			spaced = true
		}
		h.next++
		wrapped := d.wrappedValue(h.next, cue, value == "")
		if wrapped > 0 {
			value = strings.TrimSpace(value + " " + d.span(h.next, h.next+wrapped))
		}
		if d.readGlued(&h, cue, value) {
			break
		}
		h.next += wrapped
	}
	return h
}

// wrappedValue counts the lines from i on that go on with the value of a label.
func (d *divider) wrappedValue(i int, cue cues, empty bool) int {
	const mostWrapped = 20
	listsPeople := cue.has(fromLabel | toLabel | ccLabel)
	for n := 0; n < mostWrapped && i+n < len(d.lines); n++ {
		l := &d.lines[i+n]
		if next, _ := d.labelAt(i + n); next != 0 {
			return n
		}
		isValue := n == 0 && empty && !cue.has(subjectLabel) // which a table puts in a cell of its own
		continues := l.blanks == 0 && (n == 0 || l.indent > 0 || (listsPeople && strings.ContainsAny(l.text, "@;,")))
		if l.quoted || (!isValue && !continues) {
			break
		}
	}
	// No label follows, so this is the last, and the message may start at once.
	if empty && listsPeople && i < len(d.lines) && address(d.lines[i].text) != "" && isFragment(d.lines[i].text) {
		return 1
	}
	return 0
}

// readGlued notes a label and its value, and any further labels on the same line.
// It reports whether the subject was among those, as nothing shows where it ends.
func (d *divider) readGlued(h *header, cue cues, value string) (open bool) {
	const mostLabels = 8
	for n := range mostLabels {
		start, end, next := findLabel(value)
		if cue.has(subjectLabel) && n > 0 {
			h.labels |= cue
			h.rest = strings.LastIndex(d.text[:d.lines[h.next-1].end()], value)
			return true
		}
		if next == 0 || cue.has(subjectLabel) {
			break
		}
		h.note(cue, strings.TrimSpace(value[:start]))
		cue = next
		value = strings.TrimSpace(value[end:])
	}
	h.note(cue, value)
	return false
}

// findLabel finds the first label in the middle of a line.
func findLabel(text string) (start, end int, cue cues) {
	for at := range min(len(text), longestSearch) {
		if text[at] != ':' {
			continue
		}
		start = len(strings.TrimRight(text[:at], " "))
		for range 2 { // words in a label
			start = strings.LastIndexAny(text[:max(start-1, 0)], " >") + 1
			cue = cuesOf(text[start:at]) & anyLabel
			if cue != 0 {
				return start, at + 1, cue
			}
		}
	}
	return 0, 0, 0
}

func (h *header) note(cue cues, value string) {
	h.labels |= cue
	if address(value) != "" {
		h.addresses++
	}
	switch {
	case cue.has(fromLabel):
		h.from = value
	case cue.has(dateLabel | sentLabel):
		h.date = value
		h.dateBeforeTo = h.labels.has(fromLabel) && !h.labels.has(toLabel)
	case cue.has(subjectLabel):
		h.subject = value
	}
}

// notesHeaderAt reads the header of Lotus Notes, in which the sender and the time
// have no labels: a name, a time, and then "To:" and "Subject:".
func (d *divider) notesHeaderAt(i int) (h header, found bool) {
	const mostUnlabelled = 4
	// Its time always has digits on both sides of a colon, which spares most lines the rest.
	if !hasClockColon(d.span(i, min(i+mostUnlabelled, len(d.lines)))) {
		return h, false
	}
	for n := i; n < min(i+mostUnlabelled, len(d.lines)) && !d.lines[n].quoted; n++ {
		text := d.lines[n].text
		start, end, cue := findLabel(text)
		if cue.has(toLabel) {
			h = d.headerAt(n)
			if start > 0 {
				h = header{next: n + 1}
				d.readGlued(&h, cue, text[end:])
			}
			lead := d.text[d.lines[i].start : d.lines[n].start+start]
			h.from, _, _ = strings.Cut(lead, "\n")
			h.date = lead
			s := readStamp(lead)
			return h, s.numericDate && s.hasClock && h.labels.has(subjectLabel)
		}
		s := readStamp(text)
		isPart := s.numericDate || s.hasClock || strings.Contains(text, "@") || isName(text) ||
			strings.HasPrefix(text, "Please respond to") || strings.HasPrefix(text, "Sent by:")
		// A name above a blank line signs the message before.
		signs := n == i && !s.numericDate && n+1 < len(d.lines) && d.lines[n+1].blanks > 0
		if !isPart || signs || (len(text) > longestWhole && !s.hasClock) || endsSentence(text) {
			break
		}
	}
	return h, false
}

// foreignHeaderAt reads a header in a language that has no file of words. It is
// known by its values: an address first, a time, and another address or our subject.
func (d *divider) foreignHeaderAt(i int) (h header, found bool) {
	const fewestLines, mostLines = 3, 8
	for h.next = i; h.next < min(i+mostLines, len(d.lines)); h.next++ {
		l := &d.lines[h.next]
		label, value, labelled := cutLabel(l.text)
		if !labelled || l.quoted || countWords(label) > 3 || (h.next > i && l.blanks > 0) {
			break
		}
		if h.next == i && address(value) == "" {
			break
		}
		s := readStamp(value)
		switch {
		case s.hasClock && s.year > 0:
			h.note(dateLabel, value)
		case h.next == i:
			h.note(fromLabel, value)
		case d.repeatsSubject(value):
			h.note(subjectLabel, value)
		default:
			h.note(otherLabel, value)
		}
	}
	underRule := i > 0 && isRule(d.lines[i-1].text)
	likely := h.labels.has(subjectLabel) || (h.addresses > 1 && underRule && !d.envelope.isFresh())
	return h, likely && h.next-i >= fewestLines && h.labels.has(dateLabel)
}

// repeatsSubject reports whether our subject is this one with a prefix.
func (d *divider) repeatsSubject(earlier string) bool {
	subject := &d.envelope.Subject
	if subject.Reply || subject.Forward {
		return subject.Topic != "" && strings.HasSuffix(earlier, subject.Topic)
	}
	return earlier != "" && strings.HasSuffix(subject.Topic, ": "+earlier)
}
