package source

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestMaildir(t *testing.T) {
	r := newRig(t, "Maildir")
	r.write("Maildir/cur/1800000001.a.host:2,S", letterOf("a"))
	r.write("Maildir/new/1800000002.b.host", letterOf("b"))
	r.write("Maildir/cur/1800000003.c.host:2,ST", letterOf("deleted"))
	r.write("Maildir/tmp/1800000004.d.host", letterOf("being delivered"))
	r.write("Maildir/.Sent/cur/1800000005.e.host:2,S", letterOf("sent"))
	r.write("Maildir/new/1800000006.f.host", "")
	r.commit(r.read("a", "b", "!empty")[1:]) // in no order
	r.route("a")
	r.route()

	// What is known to be committed is not opened again, even under a new flag.
	r.rename("Maildir/new/1800000002.b.host", "Maildir/cur/1800000002.b.host:2,RS")
	r.write("Maildir/cur/1800000002.b.host:2,RS", letterOf("never read"))
	r.route()

	r.opts.Resume = false
	r.read("a", "!empty", "never read")
}

func TestMovedMailIsNotNew(t *testing.T) {
	r := newRig(t, "inbox.mbox", "Archive", "saved.eml")
	r.write("inbox.mbox", strings.Replace(mboxOf("From now on, call"), "\nFrom now", "\n>From now", 1))
	r.write("Archive/cur/.keep", "")
	r.write("saved.eml", letterOf("b"))
	r.route("From now on, call", "b")
	r.write("inbox.mbox", mboxOf("b"))
	r.write("Archive/cur/1800000001.a.host:2,S", "Status: RO\r\n"+strings.ReplaceAll(letterOf("From now on, call"), "\n", "\r\n"))
	r.route()
}

func TestMbox(t *testing.T) {
	r := newRig(t, "mbox")
	r.write("mbox", mboxOf("a", "b", "c"))
	r.commit(r.read("a", "b", "c")[2:])
	r.route("a", "b")
	r.route()
	if got, want := r.feed().Committed.Offset, len(mboxOf("a", "b")); got != int64(want) {
		t.Errorf("the next run starts at %d, want %d", got, want)
	}
	// One mail is deleted and another of its size arrives.
	r.write("mbox", mboxOf("a", "c", "d"))
	r.route("d")
	r.route()
	r.write("mbox", "")
	r.route()

	delivery := mboxOf("a long text")
	r.append("mbox", delivery[:len(delivery)-6])
	r.route()
	r.append("mbox", delivery[len(delivery)-6:])
	r.write("mbox.lock", "")
	r.route()
	r.check(os.Remove(r.path("mbox.lock")))
	r.route("a long text")
}

func TestRotatedMbox(t *testing.T) {
	r := newRig(t, "mbox")
	r.write("mbox", mboxOf("a"))
	r.route("a")
	r.append("mbox", mboxOf("b"))
	r.copyTruncate("mbox", "mbox.1")
	r.write("mbox-2026", mboxOf("archived"))
	r.read("b")
	r.append("mbox", mboxOf("c"))
	r.route("b", "c")
	r.route()
}

func TestSavedInOtherWays(t *testing.T) {
	for name, save := range map[string]*strings.Replacer{
		"CRLF": strings.NewReplacer("\n", "\r\n"), "CR": strings.NewReplacer("\n", "\r"),
		"BOM": strings.NewReplacer("From bo@example.org Mon Jan  4 09:00:00 2027\nMessage-ID: <61", "\uFEFF\nFrom - \nMessage-ID: <61"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "mbox", "Maildir")
			r.write("mbox", save.Replace(mboxOf("a", "b")))
			r.write("Maildir/cur/c", save.Replace(letterOf("c")))
			r.route("a", "b", "c")
			r.opts.Resume = false
			r.read("a", "b", "c")
		})
	}
}

func TestFollowMail(t *testing.T) {
	r := newRig(t, "mbox", "Maildir")
	r.opts.Follow = true
	r.write("mbox", mboxOf("a"))
	r.write("Maildir/new/.keep", "")
	r.write("Maildir/cur/.keep", "")
	run := r.start()
	r.expect(run.take(1), "a") // not yet committed, and still not sent twice
	r.append("mbox", mboxOf("b"))
	run.next("b")
	for i, text := range numbered(0, 3) {
		name := "180000000" + string(rune('0'+i)) + ".host"
		r.write("Maildir/tmp/"+name, letterOf(text))
		r.rename("Maildir/tmp/"+name, "Maildir/new/"+name)
		r.rename("Maildir/new/"+name, "Maildir/cur/"+name+":2,")
		run.next(text)
	}
	r.append("mbox", mboxOf("c"))
	run.next("c")
}

func TestAckPrintedMail(t *testing.T) {
	r := newRig(t, "mbox", "Maildir")
	r.opts.AckPrinted = true
	r.write("mbox", mboxOf("a", "b"))
	r.write("Maildir/new/1800000001.host", letterOf("c"))
	run := r.start()
	results := r.expect(run.take(-1), "a", "b", "c")
	run.Wrote(results[0].message.Cursor)
	run.Wrote(results[2].message.Cursor)
	r.check(run.Flushed())
	run.Wrote(results[1].message.Cursor) // and never flushed
	run.end()
	r.read("b")
}

func TestSinceGoesByArrival(t *testing.T) {
	r := newRig(t, "Maildir")
	r.opts.Since = time.Now().Add(-time.Hour)
	const old = "Date: Mon, 4 Jan 2021 09:00:00 +0000\n"
	r.write("Maildir/new/1800000001.host", old+letterOf("old"))
	r.write("Maildir/new/1800000002.host", "Received: by mx; "+time.Now().Format(time.RFC1123Z)+"\n"+old+letterOf("wrong clock"))
	r.write("Maildir/new/1800000003.host", letterOf("old file"))
	r.check(os.Chtimes(r.path("Maildir/new/1800000003.host"), time.Time{}, time.Now().Add(-2*time.Hour)))
	r.route("wrong clock")
	r.opts.Since = time.Time{}
	r.route()
}

func BenchmarkRescanMaildir(b *testing.B) {
	r := newRig(b, "Maildir")
	texts := numbered(0, 20000)
	for _, text := range texts {
		r.write("Maildir/cur/1800000000."+text+":2,S", letterOf(text))
	}
	first := r.start()
	r.commit(first.take(-1))
	first.end()
	r.read()
	for b.Loop() {
		r.read()
	}
}
