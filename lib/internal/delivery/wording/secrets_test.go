package wording

import (
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

func TestNoNoticeShowsASecret(t *testing.T) {
	const secret = "q7Zr2mXv9LkT4bNw8HsD1fGy"
	voice := Voice{Zone: time.UTC}
	for _, form := range []string{
		"postgres://app:§@db.example/shop", "redis://:§@cache.example", "amqp://app:p@ss/§@mq.example", "https://§@git.example/a.git",
		"app:§@tcp(db:3306)/shop", "Authorization: Bearer §", `"authorization":"Basic §"`, "map[Authorization:[Token §]]", "sent bearer §",
		"https://maps.example/find?q=1&api_key=§&x=2", "?access_token=§", "&X-Amz-Signature=§", "?key=§", "X-Api-Key: §",
		"DB_PASSWORD=§", "PGPASSWORD=§", `{"password": "two words §"}`, `{\"clientSecret\":\"§\"}`, "password: §", "the API key is §.",
		"invalid token §", "token key: §", "curl -u app:§", "--password §", "AWS_SECRET_ACCESS_KEY = §", "AccountKey=§;",
		"ghp_§", "sk-§", "sk_live_§", "xoxb-1-§", "eyJhbGciOiJI.§.x", "https://hooks.slack.com/services/T0/B0/§",
		"https://api.telegram.org/bot123456789:§§/send", "-----BEGIN RSA PRIVATE KEY-----\n§",
		strings.Repeat("x ", 139) + "db://app:§@db.example",
	} {
		text := "failed " + strings.ReplaceAll(form, "§", secret)
		r := triage.Record{Message: triage.Message{From: text, Subject: text, Text: text}}
		title, body := voice.Single(&r)
		digest := voice.Digest(Digest{Total: 1, Sections: []Section{{Total: 1, Records: []triage.Record{r}}}})
		shown := title + body + digest.Body + string(digest.Record)
		if strings.Contains(shown, secret[:6]) || !strings.Contains(body, "failed") {
			t.Errorf("%q is shown as:\n%s", form, shown)
		}
	}
}

func TestOrdinaryWordsAreNotMasked(t *testing.T) {
	for _, text := range []string{
		"Your password expires on 14 January", "The key is under the mat", "Password: expired", "KeyError: 'voucher'",
		"Bearer authentication failed", "basic training starts at 9", "see https://a.example:8080/x?page=2 or mail ivo@a.example",
		"the key 2027 goals", "token refresh failed for /var/run/token1", "Could you sign the key handover form?",
	} {
		if got := maskSecrets(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
