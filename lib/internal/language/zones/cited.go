package zones

import (
	"slices"
	"strings"
	"unicode"
)

// Some mail programs put the name or initials of whoever is quoted before the mark, as in
// "Bob> ". People label their own answers that way too, and so do prompts and pasted chats.
// So such a line is quoted only if its label is known to be an earlier writer's.

// markCited finds the lines that are quoted under a label.
func (d *divider) markCited() {
	var recipients, attribution string
	if d.envelope.Subject.Reply || d.envelope.Answers {
		recipients = d.envelope.To
	}
	isCited := map[string]bool{} // by label
	for i := range d.lines {
		label := citeLabel(d.lines[i].text)
		if label == "" {
			continue
		}
		cited, known := isCited[label]
		if !known && len(isCited) < mostLabels {
			if i > 0 && cuesIn(d.lines[i-1].text).has(wrote) {
				attribution = d.lines[i-1].text
			}
			cited = !isLabelOf(label, d.envelope.From) && (isLabelOf(label, attribution) || isLabelOf(label, recipients))
			isCited[label] = cited
		}
		d.lines[i].quoted = d.lines[i].quoted || cited
	}
}

// mostLabels bounds the searches of a long list of recipients.
const mostLabels = 16

// citeLabel returns the "Bob" of a line that starts with "Bob> ", or "".
func citeLabel(text string) string {
	const longest = 20 // bytes
	end := strings.IndexByte(text[:min(len(text), longest+1)], '>')
	if end < 0 || strings.ContainsFunc(text[:end], isNoLetter) {
		return ""
	}
	if after := text[end+1:]; after != "" && after[0] != ' ' && after[0] != '>' {
		return ""
	}
	return text[:end]
}

// isLabelOf reports whether label is a word of names, or the initials of words in a row.
func isLabelOf(label, names string) bool {
	words := strings.FieldsFunc(names, isNoLetter)
	if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, label) }) {
		return true
	}
	var initials []rune
	for _, word := range words {
		initials = append(initials, unicode.ToUpper([]rune(word)[0]))
	}
	return strings.Contains(string(initials), label)
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
