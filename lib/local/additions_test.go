package local_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// earlier would change any verdict if it were read.
const earlier = "Could you sign the lease? Your payment failed. We meet on 20 January 2027 at 3pm."

// What mail programs, services and firms add to a message, in the order that they do.
var (
	signatures = []string{
		"-- \nAnn Lee\nBook a call with me on Tuesday at 3pm!",
		"--\nAnn Lee\nHead of Roofs, Acme Ltd\n+44 20 7946 0000",
		"Best regards,\nAnn Lee\nHead of Roofs\nann@acme.example\nOffice hours: Mon-Fri 9am-5pm",
		"Mit freundlichen Grüßen\nAnn Lee\nTel. +49 30 1234567",
		"감사합니다.\n김하늘 드림\n영업팀 | 010-1234-5678",
		"Sent from my iPhone",
		"Envoyé de mon iPad",
		"Get Outlook for Android",
	}
	footers = []string{
		"-- \nReply to this email directly or view it on Forge:\nhttps://forge.example/1\nYou are receiving this because you were mentioned.",
		"You are receiving this email because you have an account with Acme.\nUnsubscribe | Privacy policy\n© 2027 Acme Inc., 1 Main St, Springfield",
		"This is an automated message. Please do not reply to this email.",
		"_______________________________________________\nRoofs mailing list\nroofs@lists.example\nhttps://lists.example/mailman/listinfo/roofs",
		"This e-mail and any attachments are confidential and may be privileged. If you are\nnot the intended recipient, please notify the sender immediately and delete it.",
		"Please consider the environment before printing this email.",
		"Um sich vom Newsletter abzumelden, klicken Sie hier.\nImpressum | Datenschutz",
		"본 메일은 발신 전용입니다. 수신을 원치 않으시면 수신거부를 눌러 주십시오.",
	}
	histories = []string{
		"On Fri, 1 Jan 2027 at 09:00, Bo Ray <bo@x.example> wrote:\n> " + earlier,
		"On Fri, Jan 1, 2027 at 9:00 AM Bo Ray <\nbo@x.example> wrote:\n\n" + earlier,
		"Am 01.01.2027 um 09:00 schrieb Bo Ray:\n> " + earlier,
		"Le 1 janv. 2027 à 09:00, Bo Ray <bo@x.example> a écrit :\n\n" + earlier,
		"пт, 1 янв. 2027 г. в 09:00, Bo Ray <bo@x.example>:\n> " + earlier,
		"2027年1月1日(金) 9:00 Bo Ray <bo@x.example>:\n" + earlier,
		"2027년 1월 1일 (금) 오전 9:00, Bo Ray <bo@x.example>님이 작성:\n> " + earlier,
		"-----Original Message-----\nFrom: Bo Ray\nSent: 1 January 2027 09:00\nTo: Ann\nSubject: Lease\n\n" + earlier,
		"________________________________\nVan: Bo Ray <bo@x.example>\nVerzonden: 1 januari 2027 09:00\nAan: Ann\nOnderwerp: Lease\n\n" + earlier,
		"发件人: Bo Ray\n发送时间: 2027-01-01 09:00\n收件人: Ann\n主题: Lease\n\n" + earlier,
	}
	banners = []string{
		"CAUTION: This email originated from outside the organisation. Do not click links unless you recognise the sender.",
		"View this email in your browser",
	}
)

func withAdditions(text string, random *rand.Rand) string {
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	if random.IntN(8) == 0 {
		text = pick(banners) + "\n\n" + text
	}
	added := false
	for !added {
		for _, list := range [][]string{signatures, footers, histories} {
			if random.IntN(2) == 0 {
				text += "\n\n" + pick(list)
				added = true
			}
		}
	}
	return text
}

func TestHistorySignaturesAndFootersChangeNothing(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Path("testdata", "training", "*.jsonl"))
	c := classifier(t, local.Options{})
	random := rand.New(rand.NewPCG(1, 1))
	tried := 0
	for _, path := range paths {
		for _, row := range read(t, path) {
			m := row.Message()
			// History under "FYI" is what is forwarded, and a notice under "Hi" is the message.
			if forwards(m) || zones.IsGreeting(m.Text) {
				continue
			}
			for range testenv.Size(1, 20) {
				longer := m
				longer.Text = withAdditions(m.Text, random)
				compareReadings(t, c, m, longer)
				tried++
			}
		}
	}
	if tried < 1000 {
		t.Errorf("only %d messages were tried", tried)
	}
}

func forwards(m triage.Message) bool {
	text := strings.ToLower(m.Subject + " " + m.Text)
	for _, sign := range []string{"fw:", "fwd", "fyi", "forward", "below", "전달", "아래", "참고"} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return false
}

func compareReadings(t *testing.T, c *local.Classifier, m, longer triage.Message) {
	t.Helper()
	want := judgeMessage(c, m)
	got := judgeMessage(c, longer)
	if got.Category != want.Category || !cmp.Equal(got.Event, want.Event) {
		t.Errorf("%q: got %s %+v, want %s %+v", longer.Text, got.Category, got.Event, want.Category, want.Event)
	}
	kept := prepared.New(&longer).Own
	for sentence, rest := prose.Cut(prepared.New(&m).Body); sentence != ""; sentence, rest = prose.Cut(rest) {
		if !strings.Contains(kept, sentence) {
			t.Errorf("%q loses %q", longer.Text, sentence)
		}
	}
}
