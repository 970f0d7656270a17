package wording

import (
	"regexp"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/language/lex"
)

// hidden stands where a secret was.
const hidden = "•••"

// A secretForm finds secrets. The first group that took part in a match is the secret.
type secretForm struct {
	pattern *regexp.Regexp
	// mayBeWord says that ordinary words fit too, as in "password: expired", so
	// that only what looks random is hidden.
	mayBeWord bool
}

var secretForms = sync.OnceValue(func() []secretForm {
	const (
		name = `(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|apikey|credentials?|auth|signature|sig|sessionid|session_id)`
		// A name may end a longer one: DB_PASSWORD, x-api-key, accessToken.
		named       = `(?:(?i:(?:\b|_)` + name + `)|[a-z](?:Key|Token|Secret|Password)|(?i:password|passwd|secret|token))`
		quotedValue = `\\?"([^"]+?)\\?(?:"|$)|'([^']+)(?:'|$)`
		value       = `([^\s"'&;,<>]+)`
	)
	sure := func(pattern string) secretForm { return secretForm{pattern: regexp.MustCompile(pattern)} }
	likely := func(pattern string) secretForm {
		return secretForm{pattern: regexp.MustCompile(pattern), mayBeWord: true}
	}
	return []secretForm{
		sure(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|$)`),
		// A password in a URL or a Go DSN, also in one that was cut short, and a token in a user's place.
		sure(`://[^\s:/@]*:(\S+)@|://[^\s:/@]*:([^\s/@\d][^\s@]*)…$|://([\w.~%-]{16,})@|\w:(\S+)@(?:tcp|unix)\(`),
		sure(`(?i)\bauthorization\\?["']?\s*[:=]\s*\[?\\?["']?(?:bearer|basic|token|bot|apikey|digest)\s+([^\s"'\]]+)`),
		likely(`(?i)\b(?:bearer|basic)[\s:]+([\w.~+/=-]{8,})`),
		// Keys that their issuers mark, signed tokens, and addresses that are credentials.
		sure(`\b((?:sk|pk|rk)[-_](?:live|test|ant|proj)[\w-]{8,}|(?:sk|xai)-[A-Za-z0-9]{20,}|gh[pousr]_\w{16,}|` +
			`github_pat_\w{16,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|` +
			`(?:hf|npm|tk|whsec|glsa)_\w{20,}|SG\.[\w.-]{30,}|eyJ[\w-]{8,}\.[\w.-]{8,})`),
		sure(`hooks\.slack\.com/\w+/(\S+)|/api/webhooks/\d+/(\S+)|(?:\b|bot)\d{6,}:([\w-]{30,})`),
		sure(`\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)|--(?:password|token|secret|api-key) ([^\s-]\S*)`),
		sure(named + `=(?:` + quotedValue + `|` + value + `)`),
		sure(`(?i:password|passwd|secret|token|api[_-]?key)\\?["']?\s*[:=]\s*(?:` + quotedValue + `)`),
		likely(named + `\\?["']?(?:\s*[:=]\s*|\s+(?:is\s+)?)\\?["']?` + value),
	}
})

// maskSecrets hides passwords, tokens and keys. A notification passes through other
// people's servers and shows on a locked screen, and logs are full of them.
func maskSecrets(text string) string {
	for _, form := range secretForms() {
		text = form.mask(text)
	}
	return text
}

func (f secretForm) mask(text string) string {
	var masked strings.Builder
	done := 0
	for done < len(text) {
		match := f.pattern.FindStringSubmatchIndex(text[done:])
		if match == nil {
			break
		}
		group := match[2:]
		for group[0] < 0 {
			group = group[2:]
		}
		start := done + group[0]
		end := done + group[1]
		masked.WriteString(text[done:start])
		// A word that is no secret may be the name of one: "token key: …".
		done = start
		if !f.mayBeWord || looksRandom(text[start:end]) {
			masked.WriteString(hidden)
			done = end
		}
	}
	return masked.String() + text[done:]
}

// looksRandom tells a secret from a word, a number or a path.
func looksRandom(word string) bool {
	const (
		shortest    = 6
		longestWord = 20
	)
	word = strings.TrimRight(word, ".!?:)")
	hasDigit := lex.HasDigit(word)
	hasLetter := strings.ToLower(word) != strings.ToUpper(word)
	isPath := strings.HasPrefix(word, "/") || strings.Contains(word, "://")
	return !isPath && hasLetter && ((hasDigit && len(word) >= shortest) || len(word) > longestWord)
}
