// Package prose finds the words of a message that count: what the sender wrote
// or forwarded, without quoted history, signature or footer. It knows the
// conventions of English and Korean mail, and takes time in proportion to the
// text.
package prose

import (
	"cmp"
	"strings"
)

// Own returns the words that count. It keeps forwarded text and replies
// written between quoted lines. It removes characters that cannot be seen, and
// ends lines with "\n". A message that is nothing but a quotation is taken to
// be passed on, and is kept.
func Own(text string) string {
	text = strings.TrimSpace(Visible(text))
	if strings.IndexByte(text, '\n') < 0 {
		return beforeFooter(beforeHistory(text))
	}
	text = announceForward(text)
	if own := sift(text, false); own != "" {
		return own
	}
	return sift(text, true)
}

// announceForward takes Apple Mail's announcement of a forward out of the
// quotation that it opens, which would otherwise be dropped as history.
func announceForward(text string) string {
	own, quoted, found := strings.Cut("\n"+text, "\n> ")
	isReply := strings.HasSuffix(strings.TrimSpace(own), "wrote:")
	if found && !isReply && (strings.HasPrefix(quoted, "Begin forwarded message:") ||
		strings.HasPrefix(quoted, "전달된 메시지 시작:")) {
		return (own + "\n" + quoted)[1:]
	}
	return text
}

// beforeHistory cuts a mail whose line breaks have been lost.
func beforeHistory(line string) string {
	if own, _, found := strings.Cut(line, "--Original Message--"); found {
		return cmp.Or(strings.TrimRight(own, "- "), line)
	}
	return line
}

// beforeFooter cuts a legal notice from the end of such a mail.
func beforeFooter(line string) string {
	if len(line) <= longestMark {
		return line
	}
	_, rest := Cut(line)
	for rest != "" {
		sentence, after := Cut(rest)
		if startsDisclaimer(sentence) {
			return line[:len(line)-len(rest)]
		}
		rest = after
	}
	return line
}

// A lineFilter decides line by line what to keep.
type lineFilter struct {
	kept      strings.Builder
	paragraph []string // kept lines since the last blank one
	forwarded bool     // quotation marks belong to a forwarded message
	headers   bool     // within the header block of a forwarded message
	skipping  bool     // within a signature or unmarked history
	history   bool     // unmarked history has begun
	passedOn  bool     // history is to be read as forwarded
}

func sift(text string, passedOn bool) string {
	s := lineFilter{passedOn: passedOn, forwarded: passedOn}
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		s.take(strings.TrimSpace(line), text)
	}
	s.endParagraph()
	return strings.TrimSpace(s.kept.String())
}

// take judges one line, given the text that follows it.
func (s *lineFilter) take(line, rest string) {
	quoted := isQuoted(line)
	if quoted && s.headers { // so the forwarded message is itself quoted
		s.forwarded = true
	}
	if quoted && s.forwarded {
		line = strings.TrimLeft(line, ">| \t")
		quoted = false
	}
	switch {
	case line == "" || quoted:
		s.endParagraph()
	case startsForward(line):
		s.startForward()
	case s.headers && isHeader(line):
		s.keepSubject(line)
	case startsHistory(line, rest):
		s.startHistory()
	case isAttribution(line, rest):
		s.endParagraph()
		// With marked quotes after it, the sender may answer between them.
		if (s.forwarded && s.kept.Len() > 0) || (!s.passedOn && !quoteFollows(rest)) {
			s.skipping = true
			s.history = true
		}
	case startsSignature(line):
		s.endParagraph()
		s.skipping = s.skipping || s.kept.Len() > 0
	case isDeviceNote(line):
	case !s.skipping || (!s.history && isPostscript(line)):
		s.headers = false
		s.skipping = false
		s.paragraph = append(s.paragraph, line)
	}
}

func (s *lineFilter) startForward() {
	s.endParagraph()
	if s.history {
		return // forwarded by an earlier message of the thread
	}
	s.headers = true
	s.skipping = false
}

// startHistory handles a header block, which some mail programs put above both
// the message that is answered and the message that is forwarded.
func (s *lineFilter) startHistory() {
	s.endParagraph()
	if (s.passedOn && s.kept.Len() == 0) || (!s.history && pointsBelow(s.kept.String())) {
		s.headers = true
		s.skipping = false
		return
	}
	s.skipping = true
	s.history = true
	s.headers = false
}

func (s *lineFilter) keepSubject(line string) {
	if subject, ok := cutSubject(line); ok && subject != "" {
		s.paragraph = append(s.paragraph, subject)
		s.endParagraph()
	}
}

// endParagraph keeps the lines so far, up to any that begin a legal notice.
func (s *lineFilter) endParagraph() {
	lines := s.paragraph
	s.paragraph = s.paragraph[:0]
	for i, line := range lines {
		if (i > 0 || s.kept.Len() > 0) && startsDisclaimer(line) {
			lines = lines[:i]
			break
		}
	}
	for _, line := range lines {
		s.kept.WriteString(line)
		s.kept.WriteByte('\n')
	}
	if len(lines) > 0 {
		s.kept.WriteByte('\n')
	}
}
