package mail

import (
	"fmt"
	"io"
	"mime"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-message"
	"golang.org/x/net/html/charset"
)

// These tests hold the reasons why this package has readers of its own. When one
// finds that a library has learnt to cope, use the library.

func TestGoMessageLosesText(t *testing.T) {
	const quoted, base64 = "Content-Transfer-Encoding: quoted-printable\n\n", "Content-Transfer-Encoding: base64\n\n"
	for name, text := range map[string]string{
		"malformed header":        "Subject: s\nno colon here\nFrom: a@b\n\nCall me.",
		"malformed part":          multipart("mixed", "no colon here\nX: y\n\nHello", "\nCall me."),
		"wrong boundary":          typed("multipart/mixed; boundary=other", "Call me."),
		"bad parameter":           typed("multipart/mixed; type=text/html; boundary=b", "--b\n"+base64+"Q2FsbCBtZS4=\n--b--\n"),
		"base64 in pieces":        base64 + "SGkgIA==\nQ2FsbCBtZS4=",
		"footer after base64":     base64 + "SGkg\n____\nCall me.",
		"control byte in quoted":  quoted + "Hi\x0c\nCall me.",
		"overlong line in quoted": quoted + strings.Repeat("x", 5000) + "\nCall me.",
	} {
		var theirs strings.Builder
		if entity, _ := message.Read(strings.NewReader(text)); entity != nil {
			_ = entity.Walk(func(_ []int, part *message.Entity, _ error) error { // all that counts is the text
				if kind, _, _ := part.Header.ContentType(); !strings.HasPrefix(kind, "multipart/") {
					_, _ = io.Copy(&theirs, part.Body)
				}
				return nil
			})
		}
		if ours := read(t, text).Text; !strings.Contains(ours, "Call me.") || strings.Contains(theirs.String(), "Call me.") {
			t.Errorf("%s: we read %.40q, and go-message %.40q", name, ours, theirs.String())
		}
	}
}

func TestWordDecoderBreaksCharacters(t *testing.T) {
	const split = "=?euc-kr?B?yA==?= =?euc-kr?B?uMDH?="
	theirs, _ := (&mime.WordDecoder{CharsetReader: charsetReader}).DecodeHeader(split)
	if ours := decodeWords(split); ours != "회의" || theirs == ours {
		t.Errorf("we read %q, and mime %q", ours, theirs)
	}
}

func startByGoIcal(text string) (start time.Time, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	calendar, err := ical.NewDecoder(strings.NewReader(text)).Decode()
	if err != nil {
		return start, err
	}
	return calendar.Events()[0].DateTimeStart(time.UTC)
}

func TestGoIcalLosesInvitations(t *testing.T) {
	const noon = "DTSTART:20270114T120000Z"
	for _, c := range []struct{ top, event, failure string }{
		{"", noon, "<nil>"},
		{"", noon + "\nATTENDEE;CN=Bo", "panic"},
		{"", noon + "\nDESCRIPTION:a line\nthat was not folded", "ical:"},
		{"", "DTSTART;TZID=Korea Standard Time:20270114T210000", "unknown time zone"},
		{customZone, `DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20270114T130000`, "unknown time zone"},
	} {
		text := calendarOf(c.top, c.event)
		if _, err := startByGoIcal(text); !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%q: go-ical gives %v, want %s", c.event, err, c.failure)
		}
		if ours := readInvitation([]string{text}, time.UTC); ours == nil || !ours.Start.Equal(time.Date(2027, 1, 14, 12, 0, 0, 0, time.UTC)) {
			t.Errorf("%q: we read %+v", c.event, ours)
		}
	}
}

func TestCharsetLibraryLacksCodePages(t *testing.T) {
	for label, want := range codePages {
		if _, theirs := charset.Lookup(label); theirs != "" || charsetName(label) != want {
			t.Errorf("%s: we read it as %q, and the library as %q", label, charsetName(label), theirs)
		}
	}
}
