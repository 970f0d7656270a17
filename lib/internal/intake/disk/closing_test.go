package disk_test

import (
	"os"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/intake/intaketest"
)

// maildirs returns a Rig that has read a mail of each text from the first of these Maildirs.
func maildirs(t *testing.T, names []string, texts ...string) *intaketest.Rig {
	r := intaketest.New(t, names...)
	r.Pending = true
	for _, name := range append(names, "Archive") {
		r.Write(name+"/cur/.keep", "")
		r.Write(name+"/new/.keep", "")
	}
	for _, text := range texts {
		r.Write(names[0]+"/new/1800000000."+text, intaketest.Mail(text))
	}
	r.Route(texts...)
	return r
}

func TestMaildirClosing(t *testing.T) {
	t.Parallel()
	r := maildirs(t, []string{"Inbox", "Work", "Trash"}, "a", "b", "c", "d", "e", "f")
	r.Rename("Inbox/new/1800000000.a", "Inbox/cur/1800000000.a:2,S")
	r.Rename("Inbox/new/1800000000.b", "Inbox/cur/1800000000.b:2,RS")
	r.Rename("Inbox/new/1800000000.c", "Inbox/cur/1800000000.c:2,ST")
	r.Rename("Inbox/new/1800000000.d", "Archive/cur/1800000000.d:2,S")
	r.Rename("Inbox/new/1800000000.e", "Work/cur/1800000009.e:2,S")
	r.Rename("Inbox/new/1800000000.f", "Trash/cur/1800000000.f:2,S")
	r.Route()
	r.ExpectClosers("open answered deleted archived open archived")

	// A syncing program renames one, and another leaves the folder that it had moved to.
	r.Rename("Inbox/cur/1800000000.a:2,S", "Inbox/cur/1800000000.a,U=7:2,S")
	r.Check(os.Remove(r.Path("Work/cur/1800000009.e:2,S")))
	r.Route()
	r.ExpectClosers("open answered deleted archived archived archived")

	// To add the archive as an input brings nothing back.
	r.Args = append(r.Args, r.Path("Archive"))
	r.Route()
	r.ExpectClosers("open answered deleted archived archived archived")
}

func TestMailOlderThanSinceIsFollowedToo(t *testing.T) {
	t.Parallel()
	r := maildirs(t, []string{"Inbox", "Work"}, "a")
	r.Opts.Since = time.Now().Add(time.Hour)
	r.Rename("Inbox/new/1800000000.a", "Work/cur/1800000000.a:2,")
	r.Write("Work/cur/1800000000.b:2,", intaketest.Mail("too old"))
	r.Route()
	r.ExpectClosers("open")
}

func TestAMoveBetweenTwoJobsIsTakenBack(t *testing.T) {
	t.Parallel()
	r := maildirs(t, []string{"Inbox", "Work"}, "a")
	both := r.Args
	r.Rename("Inbox/new/1800000000.a", "Work/cur/1800000001.a:2,")
	r.Args = both[:1]
	r.Route()
	r.ExpectClosers("archived")
	r.Args = both[1:]
	r.Route()
	r.ExpectClosers("open")
	r.Rename("Work/cur/1800000001.a:2,", "Work/cur/1800000001.a:2,R")
	r.Route()
	r.ExpectClosers("answered")
}

func TestAMaildirInDoubtClosesNothing(t *testing.T) {
	t.Parallel()
	r := maildirs(t, []string{"Inbox"}, "a")
	r.Rename("Inbox", "Unmounted")
	r.Route("!check the path")
	r.Write("Inbox/cur/.keep", "")
	r.Route()
	r.Write("Inbox/new/.keep", "")
	r.Route()
	r.ExpectClosers("open")

	onlyNew := maildirs(t, []string{"Other"})
	onlyNew.Args[0] += "/new"
	onlyNew.Write("Other/new/1800000000.a", intaketest.Mail("a"))
	onlyNew.Route("a")
	onlyNew.Rename("Other/new/1800000000.a", "Other/cur/1800000000.a:2,S")
	onlyNew.Route()
	onlyNew.ExpectClosers("open")
}

func TestClosingWhileFollowing(t *testing.T) {
	t.Parallel()
	r := maildirs(t, []string{"Inbox", "Work"}, "a", "b")
	r.Opts.Follow = true
	go r.Start().Drain()
	r.Rename("Inbox/new/1800000000.a", "Work/cur/1800000000.a:2,")
	r.Rename("Inbox/new/1800000000.b", "Archive/cur/1800000000.b:2,")
	testenv.Eventually(t, "the closing", func() bool { return r.Closers() != "open open" })
	r.ExpectClosers("open archived")
}

func TestSentIsReadFirst(t *testing.T) {
	t.Parallel()
	r := intaketest.New(t, "Inbox", "Sent")
	r.Write("Inbox", intaketest.Mbox("question"))
	r.Write("Sent", intaketest.Mbox("answer"))
	r.Read("answer", "question")
	r.Opts.Resume = false
	r.Read("answer", "question")
}
