package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
)

// A mailbox is an IMAP folder. A position in it is a UID, and each UIDVALIDITY
// is an epoch.
type mailbox struct {
	account
	session          *session
	backoff, idleFor time.Duration
}

const (
	firstRunSpan = 7 * clock.Day
	fetchPage    = 50
	maxBackoff   = 5 * time.Minute
)

// A numbering is the mark of every position in one epoch.
type numbering struct {
	validity uint32
	// Of the backlog, which is the UIDs up to this one, only what arrived from
	// the Unix time since is read.
	backlog int64
	since   int64
}

func (n numbering) String() string { return fmt.Sprintf("%d.%d.%d", n.validity, n.backlog, n.since) }

func parseNumbering(mark string) (n numbering, ok bool) {
	_, err := fmt.Sscanf(mark, "%d.%d.%d", &n.validity, &n.backlog, &n.since)
	return n, err == nil
}

func newMailboxFeed(arg string, opts *Options, results chan<- result) (*feed, error) {
	a, err := parseAccount(arg)
	if err != nil {
		return nil, err
	}
	if !a.secret(opts.IMAP).IsSet() {
		return nil, fmt.Errorf("%s: no password; set %s, or imap.password_file in the config", a, passwordVariable)
	}
	return newFeed(&mailbox{account: a, idleFor: cmp.Or(opts.idle, defaultIdle)}, a.String(), a.String(), opts, results), nil
}

func (b *mailbox) scan(ctx context.Context, f *feed) (err error) {
	if b.session != nil {
		// Servers drop connections as a matter of course, so only a new one can fail.
		if err = b.read(ctx, f); err == nil || errors.As(err, new(stateError)) {
			return err
		}
		b.drop()
	}
	b.backoff = min(max(2*b.backoff, time.Second), maxBackoff)
	if b.session, err = b.logIn(ctx, f.Options); err != nil {
		return err
	}
	if err = b.read(ctx, f); err != nil {
		b.drop()
	}
	return err
}

func (b *mailbox) wait(ctx context.Context) {
	if b.session == nil {
		sleep(ctx, b.backoff)
		return
	}
	began := time.Now()
	b.session.idle(ctx, b.idleFor)
	select {
	case <-b.session.Closed():
		sleep(ctx, b.backoff-time.Since(began)) // in case it drops every connection at once
	default:
		b.backoff = 0
	}
}

func (b *mailbox) drop() {
	b.session.close()
	b.session = nil
}

func (b *mailbox) close() {
	if b.session != nil {
		b.session.Logout() // a courtesy, not worth waiting for
		b.drop()
	}
}

func (b *mailbox) read(ctx context.Context, f *feed) error {
	status, err := b.session.examine(b.mailbox)
	if err != nil {
		return err
	}
	n, err := renumber(f, status)
	if err != nil || status.NumMessages == 0 {
		return err
	}
	uids, err := b.unread(f.at.Offset, n)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(uids, fetchPage) {
		if err := b.send(ctx, f, chunk, n); err != nil {
			return err
		}
	}
	if n.backlog < math.MaxUint32 {
		f.at.Offset = max(f.at.Offset, n.backlog)
	}
	return nil
}

// renumber starts a new epoch at the first run and when the server has
// renumbered the mailbox. That is then read again as far back as the first run
// went, and what was committed is skipped.
func renumber(f *feed, status *imap.SelectData) (numbering, error) {
	n, resumed := parseNumbering(f.at.Mark)
	switch {
	case resumed && n.validity == status.UIDValidity:
		return n, nil
	case resumed:
	case !f.Since.IsZero():
		n.since = f.Since.Unix()
	case f.tracked():
		n.since = f.Now().Add(-firstRunSpan).Unix()
		f.Warn(f.name + ": this first run starts 7 days back (--since on a first run chooses another start)")
	}
	// With no UIDNEXT this wraps round, and all of the mailbox counts as backlog.
	n.validity, n.backlog = status.UIDValidity, int64(status.UIDNext-1)
	f.at = store.Position{Epoch: f.at.Epoch + 1, Mark: n.String()}
	return n, f.save()
}

// unread lists the UIDs to fetch, in order.
func (b *mailbox) unread(after int64, n numbering) (uids []imap.UID, _ error) {
	search := func(after int64, last imap.UID, since time.Time) error {
		return b.session.conn.await(func() error {
			criteria := &imap.SearchCriteria{UID: []imap.UIDSet{{{Start: imap.UID(after + 1), Stop: last}}}, Since: since}
			found, err := b.session.UIDSearch(criteria, nil).Wait()
			if err == nil { // "n:*" matches the last mail even when that is before n
				uids = append(uids, slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return int64(uid) <= after })...)
			}
			return err
		})
	}
	var err error
	if after < n.backlog && n.since > 0 {
		// SINCE takes a date, in a zone of the server's choice.
		err = search(after, imap.UID(n.backlog), time.Unix(n.since, 0).UTC().Add(-clock.Day))
		after = n.backlog
	}
	if err == nil && after < math.MaxUint32 {
		err = search(after, 0, time.Time{})
	}
	slices.Sort(uids)
	return uids, err
}

// send fetches some mails, all before any is sent: a server does not wait for
// a slow consumer.
func (b *mailbox) send(ctx context.Context, f *feed, uids []imap.UID, n numbering) error {
	got := map[imap.UID]fetched{}
	if err := b.fetch(f, imap.UIDSetNum(uids...), got); err != nil && !errors.As(err, new(*imap.Error)) {
		return err
	}
	p, at := page{feed: f}, f.at
	var failure error
	for _, uid := range uids {
		if _, ok := got[uid]; !ok {
			if failure = b.fetchAgain(f, uid, got); failure != nil {
				break
			}
		}
		at = store.Position{Epoch: at.Epoch, Offset: int64(uid), Mark: n.String()}
		if m, ok := got[uid]; ok && m.bad == nil && (at.Offset > n.backlog || m.stored.Unix() >= n.since || m.stored.IsZero()) {
			m.after = at
			if err := p.add(ctx, m.entry); err != nil {
				return err
			}
		}
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	f.at = at
	return failure
}
