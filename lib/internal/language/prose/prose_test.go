package prose

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOwn(t *testing.T) {
	const outlook = "From: Ann\nSent: Monday\nTo: Bob\nSubject: Rent\n\nPay by Friday."
	for _, c := range []struct{ name, text, want string }{
		{"one line", "  > 5 people? ", "> 5 people?"},
		{"quote below", "Done.\n\nOn Mon, 4 Jan 2027, Ann wrote:\n> Can you send it?", "Done."},
		{"wrapped attribution", "Done.\n\nOn Mon, 4 Jan 2027 at 9:00, Ann Lee <\nann@example.com> wrote:\n\n> Send it?", "Done."},
		{"inline replies", "Ann wrote:\n> Lunch?\nYes.\n> Where?\nYou choose.", "Yes.\n\nYou choose."},
		{"unmarked history", "Done.\nOn 4 Jan, Ann wrote:\nCan you send it?", "Done."},
		{"original message", "Done.\n-----Original Message-----\n" + outlook, "Done."},
		{"header block", "Done.\n________\n" + outlook, "Done.\n________"},
		{"history on one line", "Done. -----Original Message----- From: Ann Can you send it?", "Done."},
		{"Korean history", "보냈습니다.\n\n2027년 1월 4일 (월) 오전 9:00, 김하늘님이 작성:\n> 보내 주세요", "보냈습니다."},
		{"Korean header block", "네.\n-----원본 메시지-----\n보낸 사람: 김\n제목: 자료\n\n보내 주세요", "네."},
		{"forward", "FYI\n---------- Forwarded message ---------\n" + outlook, "FYI\n\nRent\n\nPay by Friday."},
		{"quoted forward", "Begin forwarded message:\n\n> From: Ann\n> Subject: Rent\n>\n> Pay up.", "Rent\n\nPay up."},
		{"quoted announcement", "FYI\n\n> Begin forwarded message:\n> \n> Sign it.", "FYI\n\nSign it."},
		{"reply to a forward", "Done.\nOn 3 Jan, Bo wrote:\n> Begin forwarded message:\n> Sign it.", "Done."},
		{"history of a forward", "---- Forwarded message ----\nFrom: Ann\n\nPaid.\n\nOn 3 Jan, Bob wrote:\n> Pay up.", "Paid."},
		{"forward in history", "Done.\n-----Original Message-----\nHi\n--- Forwarded message ---\nPay up.", "Done."},
		{"handed on", "See below.\n\n" + outlook, "See below.\n\nRent\n\nPay by Friday."},
		{"only history", outlook, "Rent\n\nPay by Friday."},
		{"only a quote", "> Call me.\n> Today.", "Call me.\nToday."},
		{"signature", "Thanks.\n-- \nAnn\nBook a call with me!", "Thanks."},
		{"postscript", "Thanks.\n-- \nAnn\n\nP.S. Call me.", "Thanks.\n\nP.S. Call me."},
		{"device", "Yes\n\nSent from my iPhone", "Yes"},
		{"not a device", "Hi\nSent from my old address, did you get it?", "Hi\nSent from my old address, did you get it?"},
		{"disclaimer", "Noted.\n\nThis email is confidential.\nPlease delete it.\n\nCall me.", "Noted.\n\nCall me."},
		{"not a disclaimer", "Hi\nThis email is to ask for your help.", "Hi\nThis email is to ask for your help."},
		{"itinerary", "Your train\nFrom: Leeds\nTo: York\nDate: 4 Jan\nBring ID.", "Your train\nFrom: Leeds\nTo: York\nDate: 4 Jan\nBring ID."},
		{"reported speech", "Ann wrote:\nplease sign", "Ann wrote:\nplease sign"},
		{"comparison", "Disk:\n>90% full", "Disk:\n>90% full"},
		{"line ends", "a\r\nb\rc\u2028d", "a\nb\nc\nd"},
		{"hidden characters", "\ufeffpl\u200bea\u00adse\u00a0\u202esign\x00", "please sign"},
		{"wide letters", "ＯＫ？", "OK?"},
		{"split Hangul", "\u1112\u1161\u11ab\u1100\u1173\u11af \u1100\u1161", "한글 가"},
	} {
		if got := Own(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func sentences(text string) (all []string) {
	for s, rest := Cut(text); s != ""; s, rest = Cut(rest) {
		all = append(all, s)
	}
	return all
}

func TestCut(t *testing.T) {
	const wrapped = "We went over the whole of the budget yesterday and I wonder if you\ncould check it."
	for _, want := range [][]string{
		{"Hi.", "Can you come?!", "Good"},
		{"Dr. J. Lee is in at 3 p.m. on Jan. 4, e.g. for $3.50.", "See example.com."},
		{"Come at 3 p.m.", "Bring ID."},
		{"안녕하세요~", "내일 3~4시 되세요?", "네."},
		{wrapped, "Thanks"},
	} {
		if got := sentences(strings.Join(want, " ")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := sentences("Hi Bob\nsend it\n\nAnn"); len(got) != 3 {
		t.Errorf("short lines gave %q", got)
	}
	if got := sentences(strings.Repeat("가", 500)); len(got) != 2 || !utf8.ValidString(got[0]) {
		t.Errorf("a long word gave %q", got)
	}
}

func TestSubjects(t *testing.T) {
	if subject, body := Subject("Subject: Rent\n\nPay."); subject != "Rent" || body != "\nPay." {
		t.Errorf("got %q, %q", subject, body)
	}
	for subject, want := range map[string]bool{"Rent": false, "RE: Fwd: Rent": true, "Fw: re: Rent": false} {
		if topic, reply := Topic(subject); topic != "Rent" || reply != want {
			t.Errorf("Topic(%q) = %q, %v", subject, topic, reply)
		}
	}
}

func FuzzOwn(f *testing.F) {
	f.Add("Done.\n\nOn 4 Jan, Ann wrote:\n> Send it?\nNo.\n-- \nBob")
	f.Add("---- Forwarded message ----\nFrom: a\nSubject: 자료\n\n> 보내 주세요~ 네\xff\u1112\u1161")
	f.Fuzz(func(t *testing.T, text string) {
		own := Own(text)
		if !utf8.ValidString(own) || strings.ContainsAny(own, "\r\x00\u200b\u202e") {
			t.Fatalf("Own gave %q", own)
		}
		all := sentences(own)
		for _, s := range all {
			if len(s) > longestSentence || !utf8.ValidString(s) {
				t.Fatalf("Cut gave %q", s)
			}
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		if squeeze(strings.Join(all, "")) != squeeze(own) {
			t.Fatalf("the sentences %q are not all of %q", all, own)
		}
	})
}
