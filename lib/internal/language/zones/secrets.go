package zones

import (
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/prose"
)

// OneTimeSecrets returns the codes in a message that let their holder sign in, and
// the paths of such links, as they are written there.
func OneTimeSecrets(subject, body string) (secrets []string) {
	const reach = 8 << 10 // bytes; such mail is short, and its point comes first
	text := subject + "\n\n" + body[:min(len(body), reach)]
	var sentences []string
	var found []cues
	var all cues
	for sentence, rest := prose.Cut(text); sentence != ""; sentence, rest = prose.Cut(rest) {
		cue := cuesIn(sentence)
		if cue.has(otherCode) {
			cue &^= codeWord
		}
		sentences = append(sentences, sentence)
		found = append(found, cue)
		all |= cue
	}
	for i, sentence := range sentences {
		if all.has(oneTimeCode | oneTimeLink) {
			secrets = appendLinkPaths(secrets, sentence)
		}
		named := found[i].has(oneTimeCode|codeWord) || (i > 0 && found[i-1].has(oneTimeCode|codeWord))
		if named || all.has(oneTimeCode) {
			secrets = appendCodes(secrets, sentence, named, all.has(oneTimeCode))
		}
	}
	return secrets
}

// appendLinkPaths adds what follows the host in each link that is long enough to
// hold a token.
func appendLinkPaths(secrets []string, sentence string) []string {
	const shortestToken = 12
	for word := range strings.FieldsSeq(sentence) {
		_, link, _ := strings.Cut(word, "://")
		_, path, _ := strings.Cut(strings.TrimRight(link, `.,>)"`), "/")
		if len(path) >= shortestToken {
			secrets = append(secrets, path)
		}
	}
	return secrets
}

// appendCodes adds what looks like a code. Named says that the sentence speaks of
// one, and oneTime that the message is plainly about signing in.
func appendCodes(secrets []string, sentence string, named, oneTime bool) []string {
	for at := 0; at < len(sentence); {
		length := codeLength(sentence[at:])
		if length == 0 {
			at++
			continue
		}
		token := sentence[at : at+length]
		inNumber := isNumberMark(sentence, at-1, at-2) || isNumberMark(sentence, at+length, at+length+1)
		counted := at > 0 && strings.IndexByte("$#+/", sentence[at-1]) >= 0
		alone := len(token) == len(sentence)
		if !inNumber && !counted && isCode(token, named || alone, oneTime, alone) {
			secrets = append(secrets, token)
		}
		at += length
	}
	return secrets
}

// codeLength measures a run of letters and digits, with any hyphens in it, and any
// spaces between its groups of digits.
func codeLength(text string) (n int) {
	isAlphanumeric := func(at int) bool { return at < len(text) && (lex.IsLetter(text[at]) || lex.IsDigit(text[at])) }
	for isAlphanumeric(n) {
		n++
		if n+1 < len(text) && text[n] == '-' && isAlphanumeric(n+1) {
			n++
		}
		group := countDigits(text[min(n+1, len(text)):])
		inGroups := group > 0 && text[n] == ' ' && strings.Trim(text[:n], "0123456789 ") == ""
		if inGroups && group == countDigits(text) && group <= 4 {
			n++
		}
	}
	return n
}

// isNumberMark reports whether a mark and a digit continue a sum, a time or a date.
func isNumberMark(text string, mark, digit int) bool {
	return digit >= 0 && digit < len(text) && lex.IsDigit(text[digit]) && strings.IndexByte(".,:/", text[mark]) >= 0
}

func isCode(token string, named, oneTime, alone bool) bool {
	const (
		shortest = 4
		longest  = 16
		usual    = 6
	)
	bare := strings.NewReplacer(" ", "", "-", "").Replace(token)
	if len(bare) < shortest || len(bare) > longest {
		return false
	}
	expected := named && oneTime
	if countDigits(bare) == len(bare) {
		n, _ := strconv.Atoi(bare) // too large is no year
		s := readStamp(token)
		isDate := s.numericDate || (isYear(n) && !expected)
		return !isDate && (named || len(bare) >= usual)
	}
	hasDigit := lex.HasDigit(bare)
	capitals := bare == strings.ToUpper(bare)
	return expected && len(bare) > shortest && (hasDigit || (capitals && (alone || bare != token)))
}
