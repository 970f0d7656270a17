package imap_test

import (
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/intake/intaketest"
)

func imapClosing(r *intaketest.Rig, server *testenv.IMAP, box string) {
	r.Pending = true
	const archive, other = "closing archive", "closing other"
	server.Recreate(archive)
	server.Recreate(other)
	r.Args = append(r.Args, server.URL(other))
	server.Append(box, time.Now(), letters("a", "b", "c", "d", "e")...)
	r.Route("a", "b", "c", "d", "e")

	server.Flag(box, 1, imap.FlagSeen)
	server.Flag(box, 2, imap.FlagAnswered)
	server.Move(box, 5, other)
	server.Move(box, 4, archive)
	server.Flag(box, 3, imap.FlagDeleted)
	r.Route()
	r.ExpectClosers("open answered deleted archived open")

	server.Move(other, 1, archive)
	server.Move(archive, 1, box)
	r.Route()
	r.ExpectClosers("open answered deleted open archived")

	r.Opts.Follow = true
	r.Opts.Idle = 100 * time.Millisecond
	run := r.Start()
	go run.Drain()
	server.Move(box, 1, archive)
	testenv.Eventually(r, "the closing", func() bool { return strings.HasPrefix(r.Closers(), "archived ") })
}

// So many are searched for, and not fetched.
func imapManyOpen(r *intaketest.Rig, server *testenv.IMAP, box string) {
	r.Pending = true
	texts := intaketest.Numbered(0, 510)
	server.Append(box, time.Now(), letters(texts...)...)
	r.Route(texts...)
	server.Recreate("many archived")
	server.Flag(box, 2, imap.FlagAnswered)
	server.Move(box, 510, "many archived")
	r.Route()
	r.ExpectClosers("open answered " + strings.Repeat("open ", 507) + "archived")
}

func imapDoubtClosesNothing(r *intaketest.Rig, server *testenv.IMAP, box string) {
	r.Pending = true
	network := newRelay(listen(r), server.Addr)
	r.Args[0] = strings.Replace(r.Args[0], server.Addr, network.addr, 1)
	server.Append(box, time.Now(), letters("a", "b")...)
	r.Route("a", "b")
	// The connection is lost at each point of a run in turn.
	for limit := int64(100); ; limit += 60 {
		network.cut(limit)
		run := r.Start()
		failures := run.Take(-1)
		run.End()
		r.ExpectClosers("open open")
		if len(failures) == 0 {
			break
		}
	}
	network.cut(0)

	server.Recreate(box)
	r.Route()
	server.Append(box, time.Now(), letters("b")...)
	r.Route()
	r.ExpectClosers("open open")

	// It may have gone to the input that cannot be read.
	server.Recreate("doubt archived")
	server.Move(box, 1, "doubt archived")
	r.Args = append(r.Args, server.URL("missing"))
	r.Route("!cannot open")
	r.ExpectClosers("open open")
	r.Args = r.Args[:1]
	r.Route()
	r.ExpectClosers("open archived")
}

func TestSentIsReadFirst(t *testing.T) {
	server := testenv.Dovecot(t)
	r := imapRig(t, server.URL("INBOX"))
	server.Append("INBOX", time.Now(), intaketest.Mail("INBOX"))
	for _, box := range []string{"Projects", "Outgoing", "Gesendet"} {
		server.Recreate(box)
		server.Append(box, time.Now(), intaketest.Mail(box))
		r.Args = append(r.Args, server.URL(box))
	}
	r.ExpectFlags(r.Read("Outgoing", "Gesendet", "INBOX", "Projects"), "sent", "sent", "", "")
	r.Opts.Follow = true
	r.ExpectFlags(r.Start().Take(4), "sent", "sent", "", "")
}
