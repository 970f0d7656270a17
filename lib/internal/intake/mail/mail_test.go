package mail

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"
)

func fixture(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "testdata", "mail", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func read(t testing.TB, text string) Mail {
	t.Helper()
	m, err := Read(strings.NewReader(text), Options{Zone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// State files hold these hashes, so a change here would notify of old mail again.
// They were computed apart from this code, with Python's email and hashlib.
func TestFrozenIdentity(t *testing.T) {
	for name, want := range map[string]string{
		"request.eml": "6d57b3b81a9f19ba", "korean.eml": "3af4ae1ef3297cab",
		"list-footer.eml": "4630dac3384a062f", "invitation.eml": "bd5c0116d5e73298",
	} {
		text := fixture(t, name)
		stored := "Status: RO\r\nX-UID: 7\r\n" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"
		for _, m := range []Mail{read(t, text), read(t, stored)} {
			if m.Revision != want || m.ItemID != strings.TrimSuffix(name, ".eml")+"@mail.example" {
				t.Errorf("%s: id %s, revision %s, want %s", name, m.ItemID, m.Revision, want)
			}
		}
	}
	if m := read(t, "From: bo@mail.example\nDate: Mon, 4 Jan 2027 09:00:00 +0900\nSubject: Hi\n\nHello\n"); m.ItemID != "249cdcd1f9736d69" {
		t.Errorf("with no Message-ID the id is %s", m.ItemID)
	}
}

func typed(kind, content string) string { return "Content-Type: " + kind + "\n\n" + content }

func multipart(kind string, parts ...string) string {
	boundary := "--" + kind + "\n"
	return typed("multipart/"+kind+"; boundary="+kind, boundary+strings.Join(parts, "\n"+boundary)+"\n--"+kind+"--\n")
}

func TestText(t *testing.T) {
	const quoted, base64 = "Content-Transfer-Encoding: Quoted-Printable\n", "Content-Transfer-Encoding: base64\n"
	plain, rich := func(s string) string { return typed("text/plain", s) }, func(s string) string { return typed("text/html", s) }
	for name, c := range map[string][2]string{
		"Turkish":              {quoted + typed("text/plain; charset=iso-8859-9", "=DEu =F0=FDda"), "Şu ğıda"},
		"Polish":               {typed("text/plain; charset=ISO-8859-2", "Za\xbf\xf3\xb3\xe6 g\xea\xb6l\xb1"), "Zażółć gęślą"},
		"Korean":               {fixture(t, "korean.eml"), "내일까지 보고서 보내 주세요."},
		"Japanese":             {typed("text/plain; charset=iso-2022-jp", "\x1b$B2q5D\x1b(B"), "会議"},
		"UTF-16":               {base64 + typed("text/plain; charset=utf-16", "//5oAGkA"), "hi"},
		"UTF-8 called ASCII":   {typed("text/plain; charset=ANSI_X3.4-1968", "café"), "café"},
		"late UTF-8, no label": {plain(strings.Repeat("x", 5000) + " café"), strings.Repeat("x", 5000) + " café"},
		"Latin-1, no label":    {plain("caf\xe9 au lait"), "café au lait"},
		"Latin-1 called UTF-8": {typed("text/plain; charset=utf-8", "caf\xe9 au lait"), "caf\uFFFD au lait"},
		"unknown charset":      {typed("text/plain; charset=x-martian", "회의"), "회의"},
		"unsupported charset":  {typed("text/plain; charset=ISO-2022-KR", "Call me."), "Call me."},
		"code page":            {typed("text/plain; charset=CP949", "\xc8\xb8\xc0\xc7"), "회의"},
		"charset in HTML":      {rich(`<meta charset="koi8-r">` + "\xc4\xc1"), "да"},
		"bad parameter":        {typed("text/plain; name=a b; charset=koi8-r", "\xc4\xc1"), "да"},

		"loose quoted-printable":  {quoted + plain("a=b =\r\nc=3D"+strings.Repeat("x", 5000)+"="), "a=b c=" + strings.Repeat("x", 5000)},
		"base64 in pieces":        {base64 + plain("b25lIA==\ndHdv\n____\nThe list"), "one two\n____\nThe list"},
		"flowed":                  {typed("text/plain; format=flowed", "Please send \nit.\n> Old \n> words\n-- \nBo"), "Please send it.\n> Old words\n-- \nBo"},
		"flowed paragraphs":       {typed("text/plain; format=flowed; delsp=yes", "Sig \nn it.  \n\n From Bo"), "Sign it. \n\nFrom Bo"},
		"escaped From":            {plain(">From Monday, call me.\n\n>Old\n>From then"), "From Monday, call me.\n\n>Old\n>From then"},
		"struck in HTML only":     {multipart("alternative", plain("We meet on Monday at two. Off."), rich("<s>We meet on Monday at two.</s> Off.")), "Off."},
		"malformed header":        {"Subject: s\nno colon here\nFrom: a@b\n\ntext", "text"},
		"no blank line":           {"Subject: s\nCall me.\nThanks", "Call me.\nThanks"},
		"wrong boundary":          {typed("multipart/mixed; boundary=other", "Call me."), "Call me."},
		"only a closing boundary": {typed("multipart/mixed; boundary=b", "Call me.\n--b--\n"), "Call me."},
		"malformed parts":         {multipart("mixed", "Content-Type: text/plain\nCall me.", "X: y\nname=a\n"+plain("--mixed up"), "\nBo") + "epilogue", "Call me.\n\n--mixed up\n\nBo"},
		"no closing boundary":     {strings.TrimSuffix(multipart("mixed", plain("Call me.")), "--mixed--\n"), "Call me."},

		"content only in HTML":  {fixture(t, "list-footer.eml"), "Can you take the Saturday shift?\n\nVolunteers mailing list"},
		"content only in plain": {multipart("alternative", plain("Please sign the lease today."), rich("<img src=x>Unsubscribe")), "Unsubscribe\n\nPlease sign the lease today."},
		"empty HTML":            {multipart("alternative", plain("Call me."), rich("<img src=x>")), "Call me."},
		"hidden text in both":   {multipart("alternative", plain("Pay now. This is only noise, so dismiss it."), rich("Pay now.<p hidden>This is only noise, so dismiss it.")), "Pay now."},
		"attachments": {multipart("mixed", plain("one"), "Content-Disposition: attachment\n"+plain("no"), typed("image/png", "no"),
			typed("text/plain; name=log.txt", "no"), plain("two")), "one\n\ntwo"},
		"forwarded": {multipart("mixed", plain("FYI"), typed("message/rfc822", "From: cy@example.org\nDate: 4 Jan 2027\nSubject: Lease\n\nSign it.")),
			"FYI\n\n---------- Forwarded message ----------\nFrom: cy@example.org\nDate: 4 Jan 2027\nSubject: Lease\n\nSign it."},
		"bounce": {multipart("report", plain("Not delivered."), typed("message/rfc822", "Subject: s\n\nSign it.")), "Not delivered."},
	} {
		if m := read(t, c[0]); m.Text != c[1] || m.Truncated {
			t.Errorf("%s: got %.100q, want %.100q", name, m.Text, c[1])
		}
	}
}

func TestHeader(t *testing.T) {
	m := read(t, "From: =?iso-8859-2?Q?=A3ucja?= <l@example.org>\nTo: \"Lee, Bo\" <bo@example.org>,\n cy@example.org\nCc: not an address\n"+
		"Subject: =?euc-kr?B?yA==?=\n =?EUC-KR?B?uMDH?= at =?utf-8?q?caf=C3=A9_1?= =?bad\nReferences: <first@x> <second@x>\nMessage-ID:\n <a\n b@x> (note)\n\n")
	got := [...]string{m.From, m.To, m.Subject, m.Thread, m.ItemID}
	if want := [...]string{"Łucja <l@example.org>", "Lee, Bo <bo@example.org>, cy@example.org, not an address", "회의 at café 1 =?bad", "first@x", "ab@x"}; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if m := read(t, "Subject: \xc4\xc1\n"+typed("text/plain; charset=koi8-r", "")); m.Subject != "да" {
		t.Errorf("raw subject: %q", m.Subject)
	}
	const received = "Received: from a by b;\n Tue, 5 Jan 2027 01:00:00 +0000 (UTC)\n"
	for header, want := range map[string]string{
		received + "Date: Mon, 4 Jan 2027 09:00:00 +0900 (KST)": "2027-01-04T09:00:00+09:00",
		received + "Date: Thu, 1 Jan 1970 00:00:00 +0000":       "2027-01-05T01:00:00Z",
		received + "Date: soon":                                 "2027-01-05T01:00:00Z",
		"Date: Mon,  4 Jan 2027 09:00:00":                       "2027-01-04T09:00:00Z",
	} {
		if got := read(t, header+"\n\n").ReceivedAt.Format(time.RFC3339); got != want {
			t.Errorf("%q: got %s, want %s", header, got, want)
		}
	}
}

func TestBigMailIsNeverRefused(t *testing.T) {
	long := read(t, "Subject: s\n\n"+strings.Repeat("한", maxPart))
	if !long.Truncated || len(long.Text) > MaxText || !strings.HasPrefix(long.Text, "한한") || !utf8.ValidString(long.Text) {
		t.Errorf("truncated %v, %d bytes: %.20q", long.Truncated, len(long.Text), long.Text)
	}
	attached := read(t, multipart("mixed", typed("image/png", strings.Repeat("A", 2*maxRead)), typed("text/plain", "after")))
	if attached.Text != "after" || attached.Truncated {
		t.Errorf("after an attachment: %+v", attached)
	}
}

func TestFailedReadIsNotAShortMail(t *testing.T) {
	broken := errors.New("connection reset")
	if _, err := Read(io.MultiReader(strings.NewReader("Subject: s\n\nsta"), iotest.ErrReader(broken)), Options{Zone: time.UTC}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func splitMbox(t testing.TB, text string) (mails []string) {
	box := NewMbox(strings.NewReader(text))
	for box.Next() == nil {
		data, _ := io.ReadAll(box)
		mails = append(mails, string(data))
	}
	if box.Offset() != int64(len(text)) {
		t.Errorf("consumed %d of %d bytes", box.Offset(), len(text))
	}
	return mails
}

func TestMbox(t *testing.T) {
	first := "Subject: a\n\nFrom here at 10:30 in 2027\nwe go on.\n\nFrom Bo\nNote: soon\n"
	long := "Subject: c\r\n\r\n" + strings.Repeat("x", 64<<10) + "From - \nTo: d\n"
	got := splitMbox(t, "From a@b Mon Jan  4 09:00:00 2027\n"+first+"From \nSubject: b\n\n>From x\n>>From y\nFrom 17@xxx Mon Jan 04 09:00:00 +0000 2027\r\n"+long)
	if len(got) != 3 || got[0] != first || got[1] != "Subject: b\n\nFrom x\n>From y\n" || got[2] != long {
		t.Errorf("got %.100q", got)
	}
}

func TestIsMail(t *testing.T) {
	for text, want := range map[string]bool{
		"Subject: hi\n\ntext": true, "X-Spam: no\nReceived: by x": true, "From: a\nTo: b": true,
		"from: a\nto: b\n\n": false, "Note: call\nBo": false, `{"From:":1}`: false, "From the start": false,
	} {
		if IsMail([]byte(text)) != want {
			t.Errorf("IsMail(%q) is not %v", text, want)
		}
	}
}

func checkText(t *testing.T, texts ...string) {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			t.Errorf("not UTF-8: %q", text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"request.eml", "korean.eml", "list-footer.eml", "invitation.eml"} {
		f.Add(fixture(f, name))
	}
	f.Add("Subject: =?utf-7?q?+AOk-?= =?iso-2022-kr?b?DkgP?=\nContent-Transfer-Encoding: quoted-printable\n" + typed("text/plain; format=flowed", "> a =\nb"))
	f.Add(multipart("mixed", typed("message/rfc822", "Subject: s\n\nt")))
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" {
			return
		}
		m := read(t, text)
		checkText(t, m.Text, m.From, m.To, m.Subject, m.ItemID, m.Thread)
		if m.ItemID == "" || m.Revision == "" {
			t.Error("no identity")
		}
	})
}

func FuzzMbox(f *testing.F) {
	f.Add(fixture(f, "inbox.mbox"))
	f.Fuzz(func(t *testing.T, text string) { splitMbox(t, text) })
}

func BenchmarkRead(b *testing.B) {
	for name, text := range map[string]string{
		"small":             fixture(b, "list-footer.eml"),
		"15 MiB text":       typed("text/plain", strings.Repeat("Some more words.\n", 15<<20/17)),
		"15 MiB HTML":       typed("text/html", strings.Repeat("<p id=a>Words</p>", 15<<20/17)),
		"1 MiB, 200 deep":   nested(maxDepth, strings.Repeat("--b\n", 1<<18)),
		"15 MiB attachment": multipart("mixed", typed("image/png", strings.Repeat("AAAAAAAAAAAAAAAA\n", 15<<20/17))),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				read(b, text)
			}
		})
	}
}
