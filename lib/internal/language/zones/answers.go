package zones

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/lex"
)

// addHistory adds the rest of the message, from a line on, as history that has no
// quotation marks. The sender may have typed answers into it.
func (d *divider) addHistory(first int) { d.addAnswered(first, d.noteSays(answersIn)) }

// addAnswered adds history in which answers are known by a tag such as "[Ann]". If
// the sender announced answers and there is no tag, nothing tells them from the
// questions, so the latest message is kept whole.
func (d *divider) addAnswered(first int, announced bool) {
	names := senderTags(d.envelope.From)
	if !announced && len(names) == 0 {
		d.add(Quoted, d.span(first, len(d.lines)))
		return
	}
	// Tags further down are from earlier rounds.
	end := first
	for end < len(d.lines) && !d.startsOlder(end, first) {
		end++
	}
	quoted := first
	for i := first; i < end; i++ {
		if !isTagged(d.lines[i].text, names) {
			continue
		}
		d.add(Quoted, d.span(quoted, i))
		quoted = i + 1
		for quoted < end && d.lines[quoted].blanks == 0 && (announced || startsInLowerCase(d.lines[quoted].text)) {
			quoted++
		}
		d.add(Inline, d.span(i, quoted))
		i = quoted - 1
	}
	if quoted == first && announced {
		d.hasQuote = true
		d.addWritten(first, end)
		quoted = end
	}
	d.add(Quoted, d.span(quoted, len(d.lines)))
}

func (d *divider) startsOlder(i, first int) bool {
	o, found := d.openingAt(i)
	return found && i > first && !o.isBare()
}

// senderTags returns what a sender might mark answers with: a name, or initials.
func senderTags(from string) (tags []string) {
	name, _, _ := strings.Cut(from, "<")
	if strings.Contains(name, "@") {
		return nil
	}
	if family, given, found := strings.Cut(name, ","); found {
		name = given + " " + family
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(parts) < 2 {
		return parts
	}
	given, _ := utf8.DecodeRuneInString(parts[0])
	family, _ := utf8.DecodeRuneInString(parts[len(parts)-1])
	return []string{parts[0], strings.Join(parts, " "), string(given) + string(family)}
}

// isTagged recognises "[IK] Yes", "Ines> Yes" and "IK: Yes". Only initials may take
// a colon, since a name and a colon is how the earlier message greeted its reader.
func isTagged(text string, tags []string) bool {
	const mostInitials = 2
	for _, tag := range tags {
		ends := []string{">"}
		if utf8.RuneCountInString(tag) <= mostInitials {
			ends = append(ends, ":", " -")
		}
		if len(text) > len(tag) && strings.EqualFold(text[:len(tag)], tag) && lex.HasAnyPrefix(text[len(tag):], ends...) {
			return true
		}
		if strings.IndexByte(text, '[') >= 0 && strings.Contains(strings.ToLower(text), "["+strings.ToLower(tag)+"]") {
			return true
		}
	}
	return false
}
