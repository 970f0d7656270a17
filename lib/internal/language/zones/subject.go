package zones

import (
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/prose"
)

// A Subject is a subject line, taken apart.
type Subject struct {
	// Topic is the line without prefixes such as "Re:" and "Fwd:", and without the
	// tags that stand before them.
	Topic string
	// Reply, Forward and Automatic tell what the first prefix means. "VS:" is a reply
	// in Finnish and a forward in Danish, so it sets both. An automatic reply, such as
	// an out-of-office note, is a reply too.
	Reply, Forward, Automatic bool
}

// ReadSubject takes a subject line apart.
func ReadSubject(line string) Subject {
	const mostPrefixes = 32 // which bounds the work on a line of nothing else
	s := Subject{Topic: strings.TrimSpace(prose.Visible(line))}
	for i := range mostPrefixes {
		meaning, rest := cutPrefix(s.Topic)
		if meaning == 0 {
			break
		}
		s.Topic = rest
		if i == 0 {
			s.Reply = meaning.has(replyPrefix | autoReplyPrefix)
			s.Forward = meaning.has(forwardPrefix)
			s.Automatic = meaning.has(autoReplyPrefix)
		}
	}
	return s
}

// HasUnknownPrefix reports whether the topic starts like "Re:" in a language that
// has no file of words. Alone that says little, as "Bug:" does too.
func (s Subject) HasUnknownPrefix() bool {
	const mostLetters = 4
	prefix, _, found := strings.Cut(s.Topic, ":")
	return found && !s.Forward && utf8.RuneCountInString(prefix) <= mostLetters && countWords(prefix) == 1
}

// cutPrefix reads "Re:", "RE :", "Re[2]:" or "[list] Re:". It returns no cue if
// the subject starts with none of these.
func cutPrefix(subject string) (meaning cues, rest string) {
	if !strings.Contains(subject, ":") {
		return 0, subject
	}
	if wrapped, found := strings.CutPrefix(subject, "[Fwd:"); found {
		return forwardPrefix, strings.TrimSpace(strings.TrimSuffix(wrapped, "]"))
	}
	prefix, rest, found := strings.Cut(withoutTags(subject), ":")
	if !found {
		return 0, subject
	}
	prefix = strings.TrimRight(prefix, " .^*[]()0123456789")
	return cuesOf(prefix) & (replyPrefix | forwardPrefix | autoReplyPrefix), strings.TrimSpace(rest)
}

// tagMarks are what lists and mail filters put round the tags that they add.
var tagMarks = [][2]string{{"[", "]"}, {"(", ")"}, {"{", "}"}, {"【", "】"}, {"***", "***"}, {"**", "**"}, {"*", "*"}}

func withoutTags(subject string) string {
	for i := 0; i < len(tagMarks); i++ {
		inside, opens := strings.CutPrefix(subject, tagMarks[i][0])
		if !opens {
			continue
		}
		if _, rest, closes := strings.Cut(inside, tagMarks[i][1]); closes {
			subject = strings.TrimLeft(rest, " :")
			i = -1 // another may follow
		}
	}
	for _, word := range []string{"EXTERNAL:", "EXT:", "External:"} {
		subject = strings.TrimPrefix(subject, word)
	}
	return subject
}

// CutSubject splits off a "Subject:" line at the start of a text, as in mail that
// was saved or pasted with it.
func CutSubject(text string) (subject, body string) {
	// Only these two are looked for, so that a short message needs no vocabulary.
	for _, label := range []string{"subject:", "제목:"} {
		if len(text) >= len(label) && strings.EqualFold(text[:len(label)], label) {
			subject, body, _ = strings.Cut(text[len(label):], "\n")
			return strings.TrimSpace(subject), body
		}
	}
	return "", text
}
