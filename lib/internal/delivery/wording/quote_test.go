package wording

import (
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// judged gives a message its reason as the embedded classifier does.
func judged(t *testing.T, subject, text string) *triage.Record {
	t.Helper()
	c, err := local.New(local.Options{Zone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	r := triage.Record{Message: triage.Message{Subject: subject, Text: text}}
	r.Verdict, _ = c.Classify(t.Context(), r.Message)
	return &r
}

func TestWhatIsQuoted(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{
			name: "a sentence that stands alone",
			text: "Hi Sam,\n\nThe roof is done. Could you send me the revised floor plan? The windows have come.",
			want: "Could you send me the revised floor plan?",
		},
		{
			name: "wrapped before a name, a sum and a bracket",
			text: "Hi Sam,\n\nWhen you have a moment today, could you please send the form 4417\nASAP to Dr. Osei and pay the outstanding balance of roughly\n$400 with the company credit card that we have always used\n(the blue one)?",
			want: "When you have a moment today, could you please send the form 4417 ASAP to Dr. Osei and pay the outstanding balance of roughly $400 with the company credit card that we have always used (the blue one)?",
		},
		{
			name: "wrapped narrowly",
			text: "Could you please send the signed\ncontract back to our office in\nLeeds before Friday?",
			want: "Could you please send the signed contract back to our office in Leeds before Friday?",
		},
		{
			name: "wrapped Korean",
			text: "지난주 회의에서 말씀드린 신규 프로젝트의 견적서와 일정표를\n금요일까지 보내 주실 수 있을까요?",
			want: "지난주 회의에서 말씀드린 신규 프로젝트의 견적서와 일정표를 금요일까지 보내 주실 수 있을까요?",
		},
		{
			name: "it",
			text: "Hi Sam,\n\nThe new lease is attached. Could you sign it and send it back by Friday?\n\nThanks,\nAnn",
			want: "The new lease is attached. Could you sign it and send it back by Friday?",
		},
		{name: "a short one", text: "Hi Sam,\n\nThe launch moves to the blue design.\n\nThoughts?", want: "The launch moves to the blue design. Thoughts?"},
		{
			name: "a footer",
			text: "LGTM\n\n—\nReply to this email directly, view it on Forge, or unsubscribe.\nYou are receiving this because you were mentioned.",
			want: "LGTM",
		},
		{name: "joiners", text: "Can you ask the 👩\u200d💻 what می\u200cخواهم means?", want: "Can you ask the 👩\u200d💻 what می\u200cخواهم means?"},
	} {
		_, body := Voice{}.Single(judged(t, "", c.text))
		if got, _, _ := strings.Cut(body, "\n"); got != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestACodeFarDownIsHidden(t *testing.T) {
	const ask = "Please enter the verification code 511439 on the portal today."
	r := judged(t, "", strings.Repeat("The garden was quiet all week. ", 500)+ask)
	r.Verdict.Reason = ask
	_, body := Voice{}.Single(r)
	if shown := body + Gist(r); strings.Contains(shown, "511439") || !strings.Contains(shown, "••••") {
		t.Errorf("it is shown as %q", shown)
	}
}

func TestOneTimeCodesAreHidden(t *testing.T) {
	for _, c := range []struct{ subject, text, secret string }{
		{subject: "511439 is your login code", text: "Enter this code to finish signing in: 511439", secret: "511439"},
		{subject: "Sign in", text: "Please enter this:\n\n482 913\n\nThe verification code expires soon.", secret: "913"},
		{text: "G-204817 is your verification code.", secret: "204817"},
		{subject: "Your security code: K7Q-2XP", text: "Please enter K7Q-2XP now.", secret: "2XP"},
		{text: "Your code is 4821. Please enter it now.", secret: "4821"},
		{text: "Your one-time password is 2014.", secret: "2014"},
		{text: "[Web발신] 인증번호 [739201]를 입력해 주세요.", secret: "739201"},
		{text: "您的验证码是８８３９２０，请勿泄露。", secret: "8839"},
		{text: "Ihr Bestätigungscode lautet 550912.", secret: "550912"},
		{text: "Please reset your password at https://x.example/reset/8c803a3bfd65009a today.", secret: "8c803a"},
	} {
		r := judged(t, c.subject, c.text)
		r.Verdict.Event = &triage.Occasion{}
		title, body := Voice{}.Single(r)
		shown := strings.Join([]string{title, body, Gist(r), Title(r)}, "\n")
		if strings.Contains(shown, c.secret) || !strings.Contains(shown, "••••") {
			t.Errorf("%q is shown as\n%s", c.text, shown)
		}
	}
	for _, text := range []string{
		"Please pay invoice 511439 for $1200 by 4 May 2027.",
		"The nightly job failed, and the error code is 5003.",
		"Could you review the code before the 2027 release?",
		"Could you look at the code in PR #4417 for me today?",
	} {
		if got := Gist(judged(t, "", text)); got != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
}
