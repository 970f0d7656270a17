package mail

import (
	"encoding/base64"
	"fmt"
	"mime/quotedprintable"
	"strings"
	"testing"
)

const ask = "Could you send me the signed contract?"

func TestWordsAfterAHugePicture(t *testing.T) {
	t.Parallel()
	wrap := func(text string) string {
		var out strings.Builder
		for ; len(text) > 77; text = text[77:] { // not a whole number of groups
			out.WriteString(text[:77] + "\r\n")
		}
		return out.String() + text
	}
	picture := strings.Repeat("iVBO+w0/", (hashedPart+500_000)/8)
	document := `Hi,<img src="data:image/png;base64,` + picture + `">é ` + ask
	var printable strings.Builder
	encoder := quotedprintable.NewWriter(&printable)
	fmt.Fprint(encoder, document)
	encoder.Close()
	const encoded = "Content-Transfer-Encoding: %s\nContent-Type: text/html\n\n%s"
	for name, text := range map[string]string{
		"one line":         typed("text/html", document),
		"wrapped":          typed("text/html", strings.Replace(document, picture, wrap(picture), 1)),
		"base64":           fmt.Sprintf(encoded, "base64", wrap(base64.StdEncoding.EncodeToString([]byte(document)))),
		"quoted-printable": fmt.Sprintf(encoded, "quoted-printable", printable.String()),
		"in each part":     multipart("alternative", typed("text/plain", document), typed("text/plain", document), typed("text/html", document)),
	} {
		if m := read(t, text); m.Text != "Hi, é "+ask || m.Truncated {
			t.Errorf("%s: %.80q, truncated %v", name, m.Text, m.Truncated)
		}
	}
	if m := read(t, "\n[data:image/png;base64,"+picture[:2*MaxText]+"]\n"+ask); !strings.HasSuffix(m.Text, ask) || m.Truncated {
		t.Errorf("in plain text: %.80q", m.Text)
	}
}

func nested(depth int, text string) string {
	var out strings.Builder
	for i := range depth {
		fmt.Fprintf(&out, "Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n", i, i)
	}
	return out.String() + "\n" + text
}

func TestDeepPartsAreReadButNotHashed(t *testing.T) {
	m := read(t, nested(maxDepth, ask))
	if m.Text != ask || m.Truncated || m.Revision != read(t, "\n").Revision {
		t.Errorf("%+v", m)
	}
}

func TestEveryRecipientIsKept(t *testing.T) {
	many := strings.Repeat("Some Person <person@x.example>,\n ", 2000)
	for _, to := range []string{many + "last@x", "not an address, " + many + "last@x", "first@x\nTo: last@x"} {
		if m := read(t, "To: "+to+"\nCc: copy@x\n\nHi"); !strings.HasSuffix(m.To, "last@x, copy@x") || m.Truncated {
			t.Errorf("%.20q: %d bytes, truncated %v", to, len(m.To), m.Truncated)
		}
	}
}

func TestBareCRLineEnds(t *testing.T) {
	if m := read(t, "From: a@b\rSubject: s\r\r"+ask); m.Subject != "s" || m.Text != ask || m.Truncated {
		t.Errorf("%+v", m)
	}
}

func TestWhatWasNotReadIsMarked(t *testing.T) {
	t.Parallel()
	attached := base64.StdEncoding.EncodeToString([]byte(multipart("mixed", typed("image/png", strings.Repeat("A", hashedPart)), "\n"+ask)))
	for name, text := range map[string]string{
		"recipients":       "To: " + strings.Repeat("person@x.example, ", maxPeople/10) + "\n\nHi",
		"subject":          "Subject: " + strings.Repeat("word ", maxField) + "\n\nHi",
		"header":           strings.Repeat("X-Filler: "+strings.Repeat("x", 990)+"\n", maxHeader/900) + "Subject: s\n\nHi",
		"mixed line ends":  "From: a@b\rSubject: s\r\r" + ask + "\n",
		"markup":           typed("text/html", "Hi"+strings.Repeat("<!-- -->", maxPart/7)+ask),
		"depth":            multipart("mixed", "\nHi", nested(maxDepth, ask)),
		"deep and long":    nested(2*hashedDepth, "Hi"+strings.Repeat(" ", maxDeep)+ask),
		"an encoded mail":  "Content-Transfer-Encoding: base64\n" + typed("message/rfc822", attached),
		"encrypted":        multipart("mixed", typed("application/pkcs7-mime", "MIIB"), "\nThe list's footer"),
		"only a picture":   typed("text/html", "<img src=cid:letter>"),
		"only winmail.dat": multipart("mixed", "\n", typed("application/ms-tnef", "eJ8+")),
	} {
		if m := read(t, text); !m.Truncated {
			t.Errorf("%s: %.80q is not marked", name, m.Text)
		}
	}
	if m := read(t, "Subject: Lunch?\n"+typed("text/html", "<div><br></div>")); m.Truncated {
		t.Error("a mail that is all subject is marked")
	}
}
