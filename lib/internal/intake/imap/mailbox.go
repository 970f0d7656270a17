// Package imap reads a mailbox on an IMAP server, and changes nothing in it.
//
// A position in a mailbox is a UID. A server may renumber its mail, which it shows
// by a new UIDVALIDITY, so each UIDVALIDITY is an epoch.
package imap

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/mail"
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
)

const (
	firstRunSpan = 7 * clock.Day
	// FetchSize is how many mails are asked for at once.
	FetchSize      = 50
	defaultTimeout = time.Minute
	minBackoff     = time.Second
	maxBackoff     = 5 * time.Minute
)

// Settings say how to reach a server.
type Settings struct {
	Config config.IMAP
	// Timeout is how long a server may be silent when it owes an answer. 0 is a minute.
	Timeout time.Duration
	// Idle is how long a followed mailbox is left alone. IDLE tells of new mail, but
	// not that the connection is dead or that the mailbox was replaced. 0 is a minute.
	Idle time.Duration
}

// A Mailbox is an IMAP folder as a place.Place.
type Mailbox struct {
	account  account
	settings Settings
	opts     place.Options
	sink     place.Sink

	session *session // nil while it is not connected
	backoff time.Duration
	// refusal is why a login ahead of the first scan failed. That scan does not try
	// again, since servers lock out those who do.
	refusal error
	folders folders // nil until the server has been asked
	// withoutDates says that the mails being fetched have an INTERNALDATE that cannot be read.
	withoutDates bool
}

// New returns the mailbox at a URL. It does not connect yet.
func New(url string, settings Settings, sink place.Sink, opts place.Options) (*Mailbox, error) {
	a, err := parseAccount(url)
	if err != nil {
		return nil, err
	}
	if _, err := a.credentials(settings.Config); err != nil {
		return nil, err
	}
	settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	settings.Idle = cmp.Or(settings.Idle, time.Minute)
	return &Mailbox{account: a, settings: settings, opts: opts, sink: sink}, nil
}

// Scan implements place.Place.
func (b *Mailbox) Scan(ctx context.Context) error {
	if b.session != nil {
		// Servers drop connections as a matter of course, so only a new one counts as failing.
		err := b.read(ctx)
		if err == nil || place.IsStateError(err) {
			return err
		}
		b.disconnect()
	}
	if err := b.connect(ctx); err != nil {
		return err
	}
	if err := b.read(ctx); err != nil {
		b.disconnect()
		return err
	}
	return nil
}

func (b *Mailbox) connect(ctx context.Context) (err error) {
	if b.refusal != nil {
		err = b.refusal
		b.refusal = nil
		return err
	}
	b.backoff = min(max(2*b.backoff, minBackoff), maxBackoff)
	b.session, err = b.account.logIn(ctx, b.settings)
	return err
}

// Wait implements place.Place.
func (b *Mailbox) Wait(ctx context.Context) {
	if b.session == nil {
		_ = clock.Sleep(ctx, b.backoff)
		return
	}
	began := time.Now()
	b.session.idle(ctx, b.settings.Idle)
	select {
	case <-b.session.Closed():
		// A server that drops every connection at once must not be called in a tight loop.
		_ = clock.Sleep(ctx, b.backoff-time.Since(began))
	default:
		b.backoff = 0
	}
}

// Close implements place.Place.
func (b *Mailbox) Close() {
	if b.session != nil {
		b.session.Logout() // a courtesy, not worth waiting for
		b.disconnect()
	}
}

func (b *Mailbox) disconnect() {
	b.session.close()
	b.session = nil
}

// A numbering describes one epoch, and is the mark of every position in it.
type numbering struct {
	validity uint32
	// backlog is the highest UID when the epoch began. Of the mail up to it, only
	// what arrived from the Unix time since is read. Later mail is read whatever
	// its date, because it was moved in.
	backlog int64
	since   int64
}

// noUIDNext is the backlog of a server that does not give its next UID: all its mail.
const noUIDNext = math.MaxUint32

func (n numbering) String() string { return fmt.Sprintf("%d.%d.%d", n.validity, n.backlog, n.since) }

func parseNumbering(mark string) (n numbering, ok bool) {
	_, err := fmt.Sscanf(mark, "%d.%d.%d", &n.validity, &n.backlog, &n.since)
	return n, err == nil
}

// wants reports whether the mail with this UID and INTERNALDATE is to be read.
func (n numbering) wants(uid imap.UID, stored time.Time) bool {
	return int64(uid) > n.backlog || stored.IsZero() || stored.Unix() >= n.since
}

func (b *Mailbox) read(ctx context.Context) error {
	status, err := b.session.examine(b.account.mailbox)
	if err != nil {
		return err
	}
	n, err := b.numbering(status)
	if err != nil || status.NumMessages == 0 {
		return err
	}
	uids, err := b.unread(n)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(uids, FetchSize) {
		if err := b.send(ctx, chunk, n); err != nil {
			return err
		}
	}
	// The rest of the backlog is too old, and need not be searched again.
	if n.backlog != noUIDNext {
		position := b.sink.Position()
		position.Offset = max(position.Offset, n.backlog)
		b.sink.Advance(position)
	}
	return nil
}

// numbering returns the current one. It starts a new epoch at the first run and
// when the server has renumbered the mailbox. That is then read again as far back
// as the first run went, and what was committed is skipped.
func (b *Mailbox) numbering(status *imap.SelectData) (numbering, error) {
	position := b.sink.Position()
	n, resumed := parseNumbering(position.Mark)
	if resumed && n.validity == status.UIDValidity {
		return n, nil
	}
	if !resumed {
		n.since = b.firstStart()
	}
	n.validity = status.UIDValidity
	n.backlog = noUIDNext
	if status.UIDNext > 0 {
		n.backlog = int64(status.UIDNext) - 1
	}
	b.sink.Advance(store.Position{Epoch: position.Epoch + 1, Mark: n.String()})
	return n, b.sink.Save()
}

// firstStart returns the Unix time from which a first run reads, or 0 for all.
func (b *Mailbox) firstStart() int64 {
	if !b.opts.Since.IsZero() {
		return b.opts.Since.Unix()
	}
	if !b.opts.Tracked {
		return 0
	}
	b.opts.Warn(b.opts.Name + ": this first run starts 7 days back (--since on a first run chooses another start)")
	return b.opts.Now().Add(-firstRunSpan).Unix()
}

// unread lists the UIDs to fetch, in order.
func (b *Mailbox) unread(n numbering) ([]imap.UID, error) {
	var uids []imap.UID
	after := b.sink.Position().Offset
	if after < n.backlog && n.since > 0 {
		// SINCE takes a date, in a zone of the server's choice, so ask for a day more.
		since := time.Unix(n.since, 0).UTC().Add(-clock.Day)
		recent, err := b.session.searchUIDs(after, imap.UID(n.backlog), since)
		if err != nil {
			return nil, err
		}
		uids = recent
		after = n.backlog
	}
	if after < math.MaxUint32 {
		later, err := b.session.searchUIDs(after, 0, time.Time{})
		if err != nil {
			return nil, err
		}
		uids = append(uids, later...)
	}
	slices.Sort(uids)
	return uids, nil
}

// send fetches some mails, all before any is sent: a server does not wait for
// a slow consumer.
func (b *Mailbox) send(ctx context.Context, uids []imap.UID, n numbering) error {
	folder, err := b.folderFlag()
	if err != nil {
		return err
	}
	got := map[imap.UID]fetched{}
	if err := b.fetchAll(ctx, uids, n, got); err != nil {
		return err
	}
	position := b.sink.Position()
	var failure error
	for _, uid := range uids {
		if _, ok := got[uid]; !ok {
			failure = b.fetchAgain(uid, got)
		}
		if failure != nil {
			break // those before it are still sent
		}
		position = store.Position{Epoch: position.Epoch, Offset: int64(uid), Mark: n.String()}
		m, ok := got[uid]
		if !ok || m.err != nil || !n.wants(uid, m.stored) || mail.IsDiscarded(m.Flags) {
			continue
		}
		m.Flags = mail.AddFlag(m.Flags, folder)
		entry := place.Entry{Message: m.Message, After: position, Location: store.NewLocation(n.validity, uint32(uid))}
		if err := b.sink.Send(ctx, entry); err != nil {
			return err
		}
	}
	if err := b.sink.Flush(ctx); err != nil {
		return err
	}
	b.sink.Advance(position)
	return failure
}
