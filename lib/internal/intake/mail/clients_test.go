package mail

import (
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/language/zones"
)

// The markup of each program round a NOTE and an EARLIER mail. It serves for a reply
// and for a forward, unless the program has another for that.
var programs = map[string]struct{ reply, forward string }{
	"Gmail": {
		reply: `<div>NOTE</div><br><div class="gmail_quote"><div class="gmail_attr">WROTE<br></div>` +
			`<blockquote class="gmail_quote">EARLIER</blockquote></div>`,
		forward: `<div>NOTE<br><br><div class="gmail_quote"><div class="gmail_attr">---------- Forwarded message ---------<br>` +
			`HEADER<br></div><br><br><div>EARLIER</div></div></div>`,
	},
	"Apple": {
		reply: `NOTE<br><div><br><blockquote type="cite"><div>WROTE</div><br><div>EARLIER</div></blockquote></div>`,
		forward: `NOTE<br><div><br><blockquote type="cite"><div>Begin forwarded message:</div><br><div>HEADER</div><br>` +
			`<div>EARLIER</div></blockquote></div>`,
	},
	"iPhone": {
		reply: `NOTE<div>Sent from my iPhone</div><br><blockquote type="cite">WROTE<br><br></blockquote>` +
			`<blockquote type="cite">EARLIER</blockquote>`,
		forward: `NOTE<div><br>Begin forwarded message:<br><br></div><blockquote type="cite">HEADER<br><br></blockquote>` +
			`<blockquote type="cite">EARLIER</blockquote>`,
	},
	"Thunderbird": {
		reply: `<div class="moz-cite-prefix">WROTE<br></div><blockquote type="cite">EARLIER</blockquote><p>NOTE</p>`,
		forward: `<div class="moz-forward-container"><br>-------- Forwarded Message --------<table><tr><th>Subject: <td>Plan` +
			`<tr><th>Date: <td>Mon, 4 Jan 2027 09:00:00 +0000<tr><th>From: <td>SAM</table><br>EARLIER</div>NOTE`,
	},
	"Outlook": {reply: `<div>NOTE</div><div id="appendonsend"></div><hr><div id="divRplyFwdMsg">HEADER<div>&nbsp;</div></div>` +
		`<div>EARLIER</div>`},
	"Outlook for Windows": {reply: `<p class=MsoNormal>NOTE<o:p></o:p></p><div style='border:none;border-top:solid #E1E1E1 1.0pt'>` +
		`<p class=MsoNormal>HEADER</p></div><p class=MsoNormal><o:p>&nbsp;</o:p></p><p class=MsoNormal>EARLIER</p>`},
	"Yahoo": {
		reply:   `<div>NOTE</div><div class="yahoo_quoted"><div>WROTE</div><div><br></div><div>EARLIER</div></div>`,
		forward: `<div>NOTE</div><div class="yahoo_quoted"><div>----- Forwarded Message -----</div><div>HEADER</div><br>EARLIER</div>`,
	},
	"Yahoo, below": {reply: `Hi Sam,<div class="yahoo_quoted"><div>WROTE</div><br><div>EARLIER</div></div><div>NOTE</div>`},
	"Zimbra": {reply: `<div>NOTE</div><hr id="zwchr" data-marker="__DIVIDER__"><div data-marker="__HEADERS__">HEADER<br></div>` +
		`<div><br></div><div data-marker="__QUOTED_TEXT__">EARLIER</div>`},
	"Proton": {
		reply: `<div>NOTE</div><div class="protonmail_quote">WROTE<br><blockquote class="protonmail_quote" type="cite">EARLIER`,
		forward: `<div>NOTE</div><div class="protonmail_quote">------- Forwarded Message -------<br>HEADER<br><br>` +
			`<blockquote class="protonmail_quote" type="cite">EARLIER`,
	},
	"Naver": {reply: `<p>NOTE</p><p style="padding:0 0 0 10pt"><span>-----Original Message-----</span><br>HEADER<br><br></p><p>EARLIER`},
	"QQ": {reply: `<div>NOTE</div><div>------------------&nbsp;原始邮件&nbsp;------------------</div><div><div><b>发件人:</b> SAM</div>` +
		`<div><b>发送时间:</b>&nbsp;2027年1月4日 上午9:00</div><div><b>主题:</b>&nbsp;Plan</div></div><div><br></div>EARLIER`},
	"NetEase": {reply: `<div>NOTE</div><p>在 2027-01-04 09:00:00，SAM 写道：</p><blockquote id="isReplyContent">EARLIER</blockquote>`},
	"Yandex":  {reply: `<div>NOTE</div><div>04.01.2027, 09:00, SAM:</div><blockquote>EARLIER</blockquote>`},
	"GMX": {reply: `<div>NOTE<div name="quote" style="border-left:2px solid #C3D9E5"><div>HEADER</div>` +
		`<div name="quoted-content">EARLIER</div></div></div>`},
}

func TestEveryProgramsNoteAndForwardAreReadAndItsHistoryIsNot(t *testing.T) {
	const note = "That is all settled now."
	const sam = "Sam &lt;sam@x.example&gt;"
	fill := strings.NewReplacer("NOTE", note, "EARLIER", ask, "SAM", sam,
		"WROTE", "On Mon, 4 Jan 2027 at 09:00, "+sam+" wrote:",
		"HEADER", "<b>From:</b> "+sam+"<br><b>Date:</b> 4 January 2027 09:00<br><b>To:</b> Bo<br><b>Subject:</b> Plan")
	for name, p := range programs {
		documents := map[string]string{"Re: Plan": p.reply, "Fwd: Plan": p.forward}
		if p.forward == "" {
			documents["Fwd: Plan"] = p.reply
		}
		for subject, document := range documents {
			m := read(t, "From: Bo <bo@x.example>\nSubject: "+subject+"\n"+typed("text/html; charset=utf-8", fill.Replace(document)))
			envelope := zones.Envelope{Subject: zones.ReadSubject(subject), From: m.From}
			words := zones.Join(zones.Divide(m.Text, envelope), zones.Kind.IsWords)
			if !strings.Contains(words, note) || strings.Contains(words, ask) != envelope.Subject.Forward {
				t.Errorf("%s, %s: the words are %q in\n%s", name, subject, words, m.Text)
			}
		}
	}
}
