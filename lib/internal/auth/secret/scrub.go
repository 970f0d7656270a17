package secret

import (
	"net/url"
	"strings"
	"unicode"
)

const (
	// maxWords is how many characters of a server's words go into an error.
	maxWords = 200
	// minLength is the length below which a secret cannot be told from ordinary words,
	// so that blanking it would give it away.
	minLength = 4
)

// Scrub makes a server's words fit for an error: one short line, with none of the secrets.
func Scrub(text string, secrets ...string) string {
	for _, secret := range secrets {
		if len(secret) < minLength {
			continue
		}
		for _, form := range []string{secret, url.PathEscape(secret), url.QueryEscape(secret)} {
			text = strings.ReplaceAll(text, form, "…")
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
	runes := []rune(strings.Join(words, " "))
	return string(runes[:min(len(runes), maxWords)])
}
