package zones

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/prose"
)

// letters has the first letter of each Kind, as the cases write it.
const letters = "oifcqastpkl"

// A layout is a case from testdata: a text, and the zone of each line.
type layout struct {
	name     string
	envelope Envelope
	lines    []string // each with its letter
}

func layouts(t testing.TB) (all []layout) {
	for _, name := range []string{"testdata/history.txt", "testdata/endings.txt"} {
		file, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split(string(file), "\n=== ")[1:] {
			lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "␣", " "), "\n")
			title := append(strings.Split(lines[0], " | "), "", "")
			envelope := Envelope{Subject: ReadSubject(title[1]), From: title[2]}
			all = append(all, layout{name: title[0], envelope: envelope, lines: lines[1:]})
		}
	}
	return all
}

func (l layout) text() string {
	var text strings.Builder
	for _, line := range l.lines {
		if len(line) > 2 {
			line = line[2:]
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

func bare(line string) string { return strings.TrimSpace(strings.TrimLeft(line, "> ")) }

func TestLayouts(t *testing.T) {
	for _, l := range layouts(t) {
		var want, got []string
		for _, line := range l.lines {
			if len(line) > 2 {
				want = append(want, line[:2]+bare(line[2:]))
			}
		}
		for _, z := range Divide(l.text(), l.envelope) {
			for line := range strings.Lines(z.Text) {
				isSubject := z.Kind == Forwarded && strings.Contains(l.text(), "Subject: "+z.Text+"\n")
				if bare(line) != "" && !isSubject {
					got = append(got, letters[z.Kind:z.Kind+1]+" "+bare(line))
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", l.name, strings.Join(got, "\n"))
		}
	}
}

func TestARecipientsLabelQuotesOnlyInAReply(t *testing.T) {
	const text = "Bob> Could you send the slides?\n\nThey went yesterday."
	for answers, want := range map[bool]string{true: "They went yesterday.", false: text} {
		envelope := Envelope{From: "Ann Lee", To: "bob@x.example", Answers: answers}
		if got := Join(Divide(text, envelope), Kind.IsWords); got != want {
			t.Errorf("answers %v: got %q, want %q", answers, got, want)
		}
	}
}

func TestLostLineBreaks(t *testing.T) {
	const legal = "This email is confidential and intended solely for the addressee. If you have received it in error, " +
		"please notify the sender and delete it. Any disclosure or copying is prohibited, and may be unlawful. " +
		"Any views or opinions expressed are those of the author alone, and the firm accepts no liability for them, " +
		"nor for any damage that a virus in any attachment may cause."
	for text, want := range map[string]string{
		"Done. -----Original Message----- From: Ann Can you send it?":                              "Done.",
		"Done. On Mon, Jan 4, 2027 at 9:00 AM Ann <ann@x.example> wrote: Can you send it?":         "Done.",
		"Could you sign?On Mon, Jan 4, 2027 at 9:00 AM Ann <ann@x.example> wrote:\n> Is it ready?": "Could you sign?",
		"FYI ---- Forwarded message ---- From: Ann <a@x.example> To: Bob Subject: Rent Pay today.": "FYI\n\nRent Pay today.",
		"The roof is done, and the gutters will be next week. " + legal:                            "The roof is done, and the gutters will be next week.",
		"Mail ann@x.example -- she asks: can you come?":                                            "Mail ann@x.example -- she asks: can you come?",
		"Done.\nSent from Samsung MobileAnn <ann@x.example> wrote:Can you send it?":                "Done.",
		"Hello.\rOn Mon, Jan 4, 2027 at 9:00 AM Ann <ann@x.example> wrote:\r> Ready.\r\rSend it.":  "Hello.\n\nSend it.",
		"  > 5 people? ": "> 5 people?",
	} {
		if got := Join(Divide(text, Envelope{}), Kind.IsWords); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestForwardedMailHasItsOwnSenderAndTime(t *testing.T) {
	for date, want := range map[string]string{
		"Thu, 7 Jan 2027 at 09:46":               "2027-01-07 09:46",
		"Thursday, January 7, 2027 9:46 PM":      "2027-01-07 21:46",
		"Thu Jan 07 21:46:10 2027":               "2027-01-07 21:46",
		"mar. 5 janv. 2027 à 09:46":              "2027-01-05 09:46",
		"7 января 2027 г., 09:46":                "2027-01-07 09:46",
		"07.01.2027 09:46":                       "2027-01-07 09:46",
		"1/27/27, 12:05 AM":                      "2027-01-27 00:05",
		"2027년 1월 7일 (목) 오후 9:46":                "2027-01-07 21:46",
		"2027. 1. 7. 오전 9:46":                    "2027-01-07 09:46",
		"2027年1月7日":                              "2027-01-07 12:00",
		"1/7/2027 09:46, which has two meanings": "",
		"Thursday":                               "",
	} {
		text := "---- Forwarded message ----\nFrom: Ann <ann@x.example>\nDate: " + date + "\n\nCome tomorrow."
		all := Divide(text, Envelope{})
		origin := all[len(all)-1].Origin
		sent, _ := time.Parse("2006-01-02 15:04", want)
		if origin.From != "Ann <ann@x.example>" || !origin.Sent.Equal(sent) {
			t.Errorf("%s: got %+v, want %s", date, origin, want)
		}
	}
}

func TestAFinnishReplyIsNoDanishForward(t *testing.T) {
	const text = "Kiitos.\n\nLähettäjä: Sam <sam@x.example>\nLähetetty: 8.1.2027 10.00\nAihe: Katto\n\nCould you pay?"
	for to, want := range map[string]string{"sam@x.example": "Kiitos.", "bo@x.example": "Kiitos.\n\nCould you pay?"} {
		if got := Join(Divide(text, Envelope{Subject: ReadSubject("VS: Katto"), To: to}), Kind.IsWords); got != want {
			t.Errorf("to %s: got %q", to, got)
		}
	}
}

func TestReadSubject(t *testing.T) {
	for line, want := range map[string]Subject{
		"Rent":                    {Topic: "Rent"},
		"[home] Note: rent":       {Topic: "[home] Note: rent"},
		"RE: Fwd: Rent":           {Topic: "Rent", Reply: true},
		"Fw: re: Rent":            {Topic: "Rent", Forward: true},
		"[EXT] [home] AW: Rent":   {Topic: "Rent", Reply: true},
		"***SPAM*** Re[2]: Rent":  {Topic: "Rent", Reply: true},
		"RE : TR : Rent":          {Topic: "Rent", Reply: true},
		"回复：Rent":                 {Topic: "Rent", Reply: true},
		"[Fwd: Rent]":             {Topic: "Rent", Forward: true},
		"Automatic reply: Rent":   {Topic: "Rent", Reply: true, Automatic: true},
		"Re: [home] Rent at 9:00": {Topic: "[home] Rent at 9:00", Reply: true},
	} {
		if got := ReadSubject(line); got != want {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

// A choice is looked up by its first bytes, which a short stem does not fix.
func TestEveryPatternCanMatch(t *testing.T) {
	for _, starts := range words().starts.All {
		for _, s := range starts {
			text := s.text
			if s.stem {
				text += "x"
			}
			for _, part := range s.pattern.later {
				text += " " + part[0].text
			}
			if !s.atEnd && (len(s.pattern.later) == 0 || !s.pattern.later[len(s.pattern.later)-1][0].atEnd) {
				text += " 1"
			}
			if !cuesIn(text).has(s.pattern.cue) {
				t.Errorf("%q does not match its own pattern", text)
			}
		}
	}
}

func FuzzDivide(f *testing.F) {
	for _, l := range layouts(f) {
		f.Add(l.text(), l.envelope.Subject.Topic, l.envelope.Subject.Forward)
	}
	f.Fuzz(func(t *testing.T, text, subject string, forward bool) {
		envelope := Envelope{Subject: ReadSubject(subject), From: "Ines Kord"}
		envelope.Subject.Forward = forward
		var kept strings.Builder
		for _, z := range Divide(text, envelope) {
			if z.Text == "" || z.Text != strings.TrimSpace(z.Text) || !utf8.ValidString(z.Text) {
				t.Fatalf("a %v zone is %q", z.Kind, z.Text)
			}
			kept.WriteString(z.Text)
		}
		// Every character but a quotation mark is in some zone, in order.
		rest := kept.String()
		for _, r := range strings.Join(strings.Fields(prose.Visible(text)), "") {
			if r == '>' || r == '|' {
				continue
			}
			_, after, found := strings.Cut(rest, string(r))
			if !found {
				t.Fatalf("%q of %q is in no zone", r, text)
			}
			rest = after
		}
	})
}

// The rate, and the memory for each byte, should be the same at every size.
func BenchmarkDivide(b *testing.B) {
	var everything strings.Builder
	for _, l := range layouts(b) {
		everything.WriteString(l.text())
	}
	for name, unit := range map[string]string{
		"prose":    "We met on the hill and talked. Can you send the notes?\n\n",
		"one line": "Write to a@x.example -- On 4 May: yes. ",
		"answers":  "On 1 May 2027, A wrote:\n> b\nc\n",
		"headers":  "From: a\n",
		"forwards": "---- Forwarded message ----\nFrom: a\n\nb\n",
		"rules":    "--\nAnn\n",
		"dashes":   "-- \n\nWe met on the hill.\n\n",
		"notices":  "Unsubscribe\nDo not reply to this email.\n",
		"fences":   "```go\n",
		"patch":    "@@ -1,9 +1,9 @@\n-a\n+b\n",
		"mixed":    everything.String(),
	} {
		for size, bytes := range map[string]int{"20KB": 20_000, "200KB": 200_000, "2MB": 2_000_000} {
			text := "Hello.\n" + strings.Repeat(unit, bytes/len(unit)+1)
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					Divide(text, Envelope{})
				}
			})
		}
	}
}
