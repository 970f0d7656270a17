package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The mailbox's owner, and the moment at which its last mail has arrived.
const (
	ownerName    = "Sam Okoro"
	ownerAddress = "sam@studio.example"
	mailboxNow   = "2027-01-25T09:00:00Z"
)

// A letter is a labelled message, of which a mail is made.
type letter struct {
	From    string `json:"from"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Kind    string `json:"kind"`
	Action  bool   `json:"action"`
	Label   string `json:"label"`

	isFromService bool
}

// letters returns real mail in a fixed random order, or without that our own messages.
func letters(data string) []letter {
	var all []letter
	if data == "" {
		for _, file := range must(filepath.Glob("testdata/training/*.jsonl")) {
			all = append(all, readLetters(file, false)...)
		}
	} else {
		for _, name := range []string{"mailex-delivered-train", "mailex-delivered-dev", "bc3-mail", "real-train"} {
			all = append(all, readLetters(filepath.Join(data, name+".jsonl"), false)...)
		}
		for _, name := range []string{"service-mail", "newsletters"} {
			all = append(all, readLetters(filepath.Join(data, name+".jsonl"), true)...)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func readLetters(file string, fromServices bool) (all []letter) {
	for line := range bytes.Lines(must(os.ReadFile(file))) {
		var l letter
		check(json.Unmarshal(line, &l))
		if slices.Contains([]string{"person chat", "service SMS"}, l.Kind) {
			continue
		}
		if rest, found := strings.CutPrefix(l.Text, "Subject: "); found {
			l.Subject, l.Text, _ = strings.Cut(rest, "\n")
		}
		l.isFromService = fromServices || slices.Contains([]string{"service template", "newsletter/marketing"}, l.Kind)
		l.Action = l.Action || l.Label == "request"
		all = append(all, l)
	}
	return all
}

// maildir writes n mails, spread over two weeks, and returns the files of those
// that need action and of the others. Mails with one subject form a thread, in
// which some replies are the owner's, so that matters open and close.
func (b bench) maildir(name string, n int) (actions, others []string) {
	const (
		span        = 14 * 24 * time.Hour
		ownersShare = 4 // one reply in so many
	)
	for _, folder := range []string{"cur", "new", "tmp"} {
		check(os.MkdirAll(filepath.Join(b.path(name), folder), 0o700))
	}
	all := letters(b.data)
	start := must(time.Parse(time.RFC3339, mailboxNow)).Add(-span)
	threads := map[string][]string{}
	for i := range n {
		e := envelope{letter: all[i%len(all)], number: i, sent: start.Add(span / time.Duration(n) * time.Duration(i))}
		topic := strings.TrimPrefix(strings.ToLower(e.Subject), "re: ")
		if topic != "" && !e.isFromService {
			e.references = threads[topic]
			threads[topic] = append(threads[topic], e.messageID())
		}
		e.isOwners = len(e.references) > 0 && i%ownersShare == 0
		file := filepath.Join(name, "cur", fmt.Sprintf("%d.M%dP1.alder:2,", e.sent.Unix(), i))
		check(os.WriteFile(b.path(file), e.mail(), 0o600))
		check(os.Chtimes(b.path(file), time.Time{}, time.Now().Add(time.Duration(i-n)*time.Minute)))
		if e.Action {
			actions = append(actions, file)
		} else {
			others = append(others, file)
		}
	}
	return actions, others
}

// An envelope is a letter with what its sending and delivery add.
type envelope struct {
	letter
	number     int
	sent       time.Time
	references []string
	isOwners   bool
}

func (e envelope) messageID() string {
	return fmt.Sprintf("<%d.%d@mail.example>", e.sent.Unix(), e.number)
}

// sender invents one for a letter that has no address.
func (e envelope) sender() *mail.Address {
	const correspondents = 200
	if address, err := mail.ParseAddress(e.From); err == nil {
		return address
	}
	person := e.number % correspondents
	return &mail.Address{
		Name:    cmp.Or(e.From, fmt.Sprint("Person ", person)),
		Address: fmt.Sprintf("person%d@firm.example", person),
	}
}

// mail writes plain text for a person, and for a service HTML beside it.
func (e envelope) mail() []byte {
	const longestReferences = 10
	from := e.sender()
	to := &mail.Address{Name: ownerName, Address: ownerAddress}
	if e.isOwners {
		from, to = to, from
	}
	date := e.sent.Format(time.RFC1123Z)
	var out bytes.Buffer
	fmt.Fprintf(&out, "Return-Path: <%s>\n", from.Address)
	fmt.Fprintf(&out, "Received: from mail.example (mail.example [192.0.2.7])\n"+
		"\tby mx.studio.example with ESMTPS id %X\n\tfor <%s>; %s\n", e.sent.Unix(), to.Address, date)
	fmt.Fprintf(&out, "Message-ID: %s\nDate: %s\nFrom: %s\nTo: %s\n", e.messageID(), date, from, to)
	fmt.Fprintf(&out, "Subject: %s\nMIME-Version: 1.0\n", mime.QEncoding.Encode("utf-8", e.Subject))
	if n := len(e.references); n > 0 {
		recent := e.references[max(n-longestReferences, 0):]
		fmt.Fprintf(&out, "In-Reply-To: %s\nReferences: %s\n", e.references[n-1], strings.Join(recent, "\n "))
	}
	if !e.isFromService {
		writePart(&out, "text/plain", e.Text)
		return out.Bytes()
	}
	out.WriteString("Content-Type: multipart/alternative; boundary=\"=_part\"\n\n--=_part\n")
	writePart(&out, "text/plain", e.Text)
	out.WriteString("--=_part\n")
	writePart(&out, "text/html", asHTML(e.Text))
	out.WriteString("--=_part--\n")
	return out.Bytes()
}

func writePart(out *bytes.Buffer, mediaType, text string) {
	fmt.Fprintf(out, "Content-Type: %s; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n", mediaType)
	var encoded strings.Builder
	w := quotedprintable.NewWriter(&encoded)
	must(io.WriteString(w, text))
	check(w.Close())
	out.WriteString(strings.ReplaceAll(encoded.String(), "\r\n", "\n") + "\n")
}

func asHTML(text string) string {
	var page strings.Builder
	page.WriteString(`<!DOCTYPE html><html><body><table width="600">`)
	for paragraph := range strings.SplitSeq(html.EscapeString(text), "\n\n") {
		page.WriteString(`<tr><td style="padding:8px;font-family:Arial">`)
		page.WriteString(strings.ReplaceAll(paragraph, "\n", "<br>\n"))
		page.WriteString("</td></tr>\n")
	}
	page.WriteString("</table></body></html>")
	return page.String()
}
