package htmltext

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
)

// This file knows how mail programs mark earlier mail and signatures.

// A part is what a mail program says that some text is.
type part uint8

const (
	unmarked part = iota
	signature
	// earlierMail is a mail that is answered or forwarded, or the lines that introduce
	// one. It gets no quotation marks, since the same marks serve for both and people
	// type their answers inside them.
	earlierMail
	// enclosedMail is earlierMail that is known to end where its element does.
	enclosedMail
)

// maxQuotes is the most quotation marks that a line gets.
const maxQuotes = 5

// Webmail puts prefixes such as "x_" or "yiv123" before the ids and classes that it
// passes on, so these are looked for at the end of one.
var (
	quoteNames = []string{
		"gmail_quote", "protonmail_quote", "tutanota_quote", "iosymail", "blockquote_zmail",
		"isreplycontent", "orimsghtmlseperator", // QQ and NetEase
	}
	earlierMailNames = []string{
		"divrplyfwdmsg", "mail-editor-reference-message-container", // Outlook
		"gmail_attr", "protonmail_quote", "zmail_extra", // Gmail, Proton, Zoho
		"__headers__",                                     // Zimbra
		"isforwardcontent", "origbody", "reply139content", // NetEase and others in China
		"messagereplysection", // Spark
	}
	enclosedMailNames = []string{
		"gmail_quote", "yahoo_quoted",
		"moz-forward-container", // Thunderbird
		"olk_src_body_section",  // Outlook for Mac
		"__quoted_text__",       // Zimbra
	}
	signatureNames = []string{"signature", "signature_block", "signaturesection", "__sig_pre__", "__sig_post__"}
)

// isNamed reports whether e's id, marker or any of its classes ends in one of these.
func (e *element) isNamed(names []string) bool {
	matches := func(given string) bool {
		return given != "" && slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(given, name) })
	}
	for class := range strings.FieldsSeq(e.class) {
		if matches(class) {
			return true
		}
	}
	return matches(e.id) || matches(e.marker)
}

// isOutlookLine reports whether a paragraph is Outlook's, which makes one of each line.
func isOutlookLine(e *element) bool {
	return strings.HasPrefix(e.class, "mso") || strings.Contains(e.class, "msonormal")
}

// isOutlookHeader knows the header block of Outlook for Windows by the rule above it.
func isOutlookHeader(e *element) bool {
	return e.tag == atom.Div && strings.Contains(e.style, "border:none;border-top:solid")
}

// mark adds to l, the look of e, what e says about whose words it holds.
func (r *reader) mark(e *element, l *look) {
	l.inViewAction = l.inViewAction || strings.HasSuffix(e.itemType, "/viewaction")
	switch {
	case l.gone:
	case e.tag == atom.Blockquote:
		if r.isQuotation(e) {
			l.quotes = min(l.quotes+1, maxQuotes)
		}
	case e.isNamed(enclosedMailNames) || (e.tag == atom.Div && e.marker == "quote"): // GMX
		l.part = enclosedMail
		l.setApart = true
	case e.isNamed(earlierMailNames) || e.name == "includetail" || isOutlookHeader(e): // QQ
		l.part = max(l.part, earlierMail)
		l.setApart = true
	case l.part == unmarked && (e.isNamed(signatureNames) || e.name == "sign"): // QQ
		l.part = signature
	}
}

// isQuotation tells a blockquote of earlier mail from a passage that is only set off,
// as is the comment of which a notification tells.
func (r *reader) isQuotation(e *element) bool {
	if e.kind == "cite" || e.isNamed(quoteNames) {
		return true
	}
	if !r.opts.IsReply {
		return false
	}
	hasBar := strings.Contains(e.style, "border-left")
	return hasBar || strings.Contains(e.class, "quote") || looksLikeAttribution(r.layout.lastLine())
}

var clockTime = lazyregexp.New(`\d:\d\d`)

// looksLikeAttribution reports whether a line, in any language, says who wrote when:
// it has an address and a time, and ends in a colon.
func looksLikeAttribution(text []byte) bool {
	const longest = 400
	return len(text) <= longest && bytes.HasSuffix(text, []byte(":")) &&
		bytes.Contains(text, []byte("@")) && clockTime().Match(text)
}

// liftAfterword moves what the sender wrote below an unquoted earlier mail to above it.
// Plain text has no mark for where such a mail ends, so those words would be lost in it.
func liftAfterword(lines []line) []line {
	end := len(lines)
	for end > 0 && lines[end-1].isOwn() {
		end--
	}
	start := end
	for start > 0 && !lines[start-1].isOwn() {
		start--
	}
	earlier := lines[start:end]
	if end == len(lines) || len(earlier) < 2 || earlier[len(earlier)-1].part != enclosedMail {
		return lines
	}
	// Its first line may introduce it. If the next is quoted, its end can be seen.
	if earlier[1].quotes > 0 {
		return lines
	}
	earlier[0].startsParagraph = true
	return slices.Concat(lines[:start], lines[end:], earlier)
}

// signatureStart returns the index of the line before which "-- " belongs, or -1.
//
// People type whole messages into the element that holds their signature, above the
// name. So the signature starts only at that name, below some words of their own, and
// only if nothing but earlier mail follows it.
func signatureStart(lines []line, sender string) int {
	start := -1
	for i, l := range lines {
		switch {
		case !l.isOwn():
			if start >= 0 {
				return start
			}
		case string(l.text) == signatureMark:
			return -1 // it has its mark
		case l.part == unmarked:
			start = -1
		case start < 0 && i > 0 && isNameLine(string(l.text), sender):
			start = i
		}
	}
	return start
}

// isNameLine reports whether a line gives this name, and is no sentence.
func isNameLine(text, name string) bool {
	const mostOtherWords = 4 // as in "Dr. Ines Kord | Head of Sales"
	const longest = 120
	split := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	nameWords := split(name)
	if len(nameWords) == 0 || len(text) > longest || strings.ContainsAny(text, "?!") {
		return false
	}
	words := split(text)
	for _, word := range nameWords {
		if !slices.Contains(words, word) {
			return len(words) == 1 && slices.Contains(nameWords, words[0])
		}
	}
	isSentence := strings.HasSuffix(text, ".") || strings.HasSuffix(text, "。")
	return len(words) <= len(nameWords)+mostOtherWords && !isSentence
}
