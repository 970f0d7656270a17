package disk_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/intake/intaketest"
)

func TestMaildir(t *testing.T) {
	r := intaketest.New(t, "Maildir")
	r.Write("Maildir/cur/1800000001.a.host:2,S", intaketest.Mail("a"))
	r.Write("Maildir/new/1800000002.b.host", intaketest.Mail("b"))
	r.Write("Maildir/cur/1800000003.c.host:2,ST", intaketest.Mail("deleted"))
	r.Write("Maildir/tmp/1800000004.d.host", intaketest.Mail("being delivered"))
	r.Write("Maildir/.Sent/cur/1800000005.e.host:2,S", intaketest.Mail("sent"))
	r.Commit(r.Read("a", "b")[:1])
	r.Route("b")
	r.Route()

	// What is known to be committed is not opened again, even under a new flag.
	age(r, "Maildir/new/1800000002.b.host")
	r.Route()
	r.Rename("Maildir/new/1800000002.b.host", "Maildir/cur/1800000002.b.host:2,RS")
	r.Write("Maildir/cur/1800000002.b.host:2,RS", intaketest.Mail("never read"))
	r.Route()

	r.Opts.Resume = false
	r.Read("a", "never read")
}

func age(r *intaketest.Rig, name string) {
	then := time.Now().Add(-time.Hour)
	r.Check(os.Chtimes(r.Path(name), then, then))
}

func TestAMailThatIsCopiedInIsReadWhole(t *testing.T) {
	const name = "Maildir/new/1800000001.a.host"
	r := intaketest.New(t, "Maildir")
	r.Write(name, "")
	r.Route()
	age(r, name)
	r.Route("!empty")
	r.Route()
	r.Write(name, strings.TrimSpace(intaketest.Mail("the first half")))
	r.Route("the first half")
	r.Append(name, " and the second\n")
	r.Route("the first half and the second")
	r.Route()

	const later = "Maildir/new/1800000002.b.host"
	r.Opts.Follow = true
	r.Write(later, "")
	r.Write("Maildir/new/1800000003.c.host", intaketest.Mail("c"))
	age(r, "Maildir/new")
	run := r.Start()
	defer run.End()
	run.ExpectNext("c")
	r.Append(later, intaketest.Mail("b"))
	run.ExpectNext("b")
}

func TestWhatAFilterDropsIsReadOnce(t *testing.T) {
	for name, write := range map[string]func(r *intaketest.Rig, texts ...string){
		"Maildir": func(r *intaketest.Rig, texts ...string) {
			for _, text := range texts {
				file := "Maildir/cur/1800000001." + text + ".host"
				if _, err := os.Stat(r.Path(file)); err != nil {
					r.Write(file, intaketest.Mail(text))
				}
			}
		},
		"mbox": func(r *intaketest.Rig, texts ...string) { r.Write("mbox", intaketest.Mbox(texts...)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := intaketest.New(t, name)
			write(r, "a", "b", "c", "d")
			first := r.Read("a", "b", "c", "d")
			r.Commit(first[2:3])
			r.Read("d") // nothing shows yet that it was dropped, and not lost

			// A late word of the first run says nothing of what this one has sent.
			write(r, "a", "c", "d", "e", "f")
			r.Read("d", "e", "f")
			r.Commit(first[:1])
			r.Commit(r.Read("d", "e", "f")[2:])
			write(r, "c", "d", "e", "f")
			r.Route()
		})
	}
}

func TestMovedMailIsNotNew(t *testing.T) {
	r := intaketest.New(t, "inbox.mbox", "Archive", "saved.eml")
	r.Write("inbox.mbox", strings.Replace(intaketest.Mbox("From now on, call"), "\nFrom now", "\n>From now", 1))
	r.Write("Archive/cur/.keep", "")
	r.Write("saved.eml", intaketest.Mail("b"))
	r.Route("From now on, call", "b")
	r.Write("inbox.mbox", intaketest.Mbox("b"))
	r.Write("Archive/cur/1800000001.a.host:2,S", "Status: RO\r\n"+strings.ReplaceAll(intaketest.Mail("From now on, call"), "\n", "\r\n"))
	r.Route()
}

func TestMbox(t *testing.T) {
	r := intaketest.New(t, "mbox")
	r.Write("mbox", intaketest.Mbox("a", "b", "c"))
	r.Commit(r.Read("a", "b", "c")[:1])
	r.Route("b", "c")
	if got, want := r.Feed().Committed.Offset, len(intaketest.Mbox("a", "b")); got != int64(want) {
		t.Errorf("the next run starts at %d, want %d", got, want)
	}
	// One mail is deleted and another of its size arrives.
	r.Write("mbox", intaketest.Mbox("a", "c", "d"))
	r.Route("d")
	r.Route()
	r.Write("mbox", "")
	r.Route()

	delivery := intaketest.Mbox("a long text")
	r.Append("mbox", delivery[:len(delivery)-6])
	r.Route()
	r.Append("mbox", delivery[len(delivery)-6:])
	r.Write("mbox.lock", "")
	r.Route()
	r.Check(os.Remove(r.Path("mbox.lock")))
	r.Route("a long text")
}

func TestRotatedMbox(t *testing.T) {
	r := intaketest.New(t, "mbox")
	r.Write("mbox", intaketest.Mbox("a"))
	r.Route("a")
	r.Append("mbox", intaketest.Mbox("b"))
	r.CopyTruncate("mbox", "mbox.1")
	r.Write("mbox-2026", intaketest.Mbox("archived"))
	r.Read("b")
	r.Append("mbox", intaketest.Mbox("c"))
	r.Route("b", "c")
	r.Route()
}

func TestSavedInOtherWays(t *testing.T) {
	for name, save := range map[string]*strings.Replacer{
		"CRLF": strings.NewReplacer("\n", "\r\n"),
		"BOM":  strings.NewReplacer("From bo@example.org Mon Jan  4 09:00:00 2027\nMessage-ID: <61", "\uFEFF\nFrom - \nMessage-ID: <61"),
	} {
		t.Run(name, func(t *testing.T) {
			r := intaketest.New(t, "mbox", "Maildir")
			r.Write("mbox", save.Replace(intaketest.Mbox("a", "b")))
			r.Write("Maildir/cur/c", save.Replace(intaketest.Mail("c")))
			r.Route("a", "b", "c")
			r.Opts.Resume = false
			r.Read("a", "b", "c")
		})
	}
}

func TestFollowMail(t *testing.T) {
	r := intaketest.New(t, "mbox", "Maildir")
	r.Opts.Follow = true
	r.Write("mbox", intaketest.Mbox("a"))
	r.Write("Maildir/new/.keep", "")
	r.Write("Maildir/cur/.keep", "")
	run := r.Start()
	r.Expect(run.Take(1), "a") // not yet committed, and still not sent twice
	r.Append("mbox", intaketest.Mbox("b"))
	run.ExpectNext("b")
	for i, text := range intaketest.Numbered(0, 3) {
		name := "180000000" + string(rune('0'+i)) + ".host"
		r.Write("Maildir/tmp/"+name, intaketest.Mail(text))
		r.Rename("Maildir/tmp/"+name, "Maildir/new/"+name)
		r.Rename("Maildir/new/"+name, "Maildir/cur/"+name+":2,")
		run.ExpectNext(text)
	}
	r.Append("mbox", intaketest.Mbox("c"))
	run.ExpectNext("c")
}

func TestAckPrintedMail(t *testing.T) {
	r := intaketest.New(t, "mbox", "Maildir")
	r.Opts.AckPrinted = true
	r.Write("mbox", intaketest.Mbox("a", "b"))
	r.Write("Maildir/new/1800000001.host", intaketest.Mail("c"))
	run := r.Start()
	results := r.Expect(run.Take(-1), "a", "b", "c")
	run.Set().Wrote(results[0].Message.Cursor)
	run.Set().Wrote(results[2].Message.Cursor)
	r.Check(run.Set().Flushed())
	run.Set().Wrote(results[1].Message.Cursor) // and never flushed
	run.End()
	r.Read("b")
}

func TestSinceGoesByArrival(t *testing.T) {
	r := intaketest.New(t, "Maildir")
	r.Opts.Since = time.Now().Add(-time.Hour)
	const old = "Date: Mon, 4 Jan 2021 09:00:00 +0000\n"
	r.Write("Maildir/new/1800000001.host", old+intaketest.Mail("old"))
	r.Write("Maildir/new/1800000002.host", "Received: by mx; "+time.Now().Format(time.RFC1123Z)+"\n"+old+intaketest.Mail("wrong clock"))
	r.Write("Maildir/new/1800000003.host", intaketest.Mail("old file"))
	r.Check(os.Chtimes(r.Path("Maildir/new/1800000003.host"), time.Time{}, time.Now().Add(-2*time.Hour)))
	r.Route("wrong clock")
	r.Opts.Since = time.Time{}
	r.Route()
}

func BenchmarkRescanMaildir(b *testing.B) {
	r := intaketest.New(b, "Maildir")
	texts := intaketest.Numbered(0, 20000)
	for _, text := range texts {
		r.Write("Maildir/cur/1800000000."+text+":2,S", intaketest.Mail(text))
	}
	first := r.Start()
	r.Commit(first.Take(-1))
	first.End()
	r.Read()
	for b.Loop() {
		r.Read()
	}
}

func TestMailboxesAsClientsLeaveThem(t *testing.T) {
	const separator = "From - Mon Jan  4 09:00:00 2027\n"
	stored := func(lead, text string) string { return separator + lead + intaketest.Mail(text) + "\n" }
	r := intaketest.New(t, "Sent", "Inbox", "Maildir", "saved.eml")
	r.Write("Sent", ">"+stored("", "mine"))
	r.Write("Inbox", stored(">"+separator+">>"+separator, "copied")+
		stored("X-Mozilla-Status: 0009\n", "deleted")+
		stored(separator+"X-Mozilla-Status: 0003\n", "answered")+
		stored("X-Gmail-Labels: Spam\n", "spam")+
		stored("X-Gmail-Labels: Drafts\n", "draft"))
	r.Write("Maildir/cur/1800000001.a.host:2,FRS", "X-Gmail-Labels: Sent\n"+intaketest.Mail("starred"))
	r.Write("saved.eml", ">"+stored("", "saved"))
	results := r.Route("mine", "copied", "answered", "spam", "starred", "saved")
	r.ExpectFlags(results, "sent", "", "answered", "junk", "answered flagged", "")
	r.Route()
	r.Append("Inbox", stored("", "new"))
	r.Route("new")
}
