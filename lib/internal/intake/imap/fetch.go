package imap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/judge/judge/lib/internal/intake/format"
)

// fetchAgain looks for a mail that a fetch left out. It may have been deleted.
// Or the server sent its body before its UID, which the client library can
// follow only when it has asked by sequence number.
func (b *Mailbox) fetchAgain(uid imap.UID, got map[imap.UID]fetched) error {
	var numbers []uint32
	err := b.session.conn.await(func() error {
		found, err := b.session.Search(&imap.SearchCriteria{UID: []imap.UIDSet{imap.UIDSetNum(uid)}}, nil).Wait()
		if err == nil {
			numbers = found.AllSeqNums()
		}
		return err
	})
	if err != nil || len(numbers) == 0 {
		return err
	}
	err = b.fetch(imap.SeqSetNum(numbers...), got)
	if err != nil && !isRefusal(err) {
		return err
	}
	if _, ok := got[uid]; !ok {
		return fmt.Errorf("the server does not hand over the mail with UID %d (%w); "+
			"if this lasts, move that mail to another folder", uid, cmp.Or(err, errNoBody))
	}
	return nil
}

var (
	errNoBody = errors.New("it sends no body")
	errCutOff = errors.New("the connection ended in the middle of a mail, which the next try reads again")
)

// isRefusal reports whether the server said no, as opposed to the connection failing.
func isRefusal(err error) bool { return errors.As(err, new(*imap.Error)) }

type fetched struct {
	format.Message
	err    error     // the mail is empty
	stored time.Time // INTERNALDATE
}

// fetchAll adds the mails with these UIDs to got. A refusal may be for one mail only, so
// it is no failure: those that are missing are tried singly.
func (b *Mailbox) fetchAll(ctx context.Context, uids []imap.UID, n numbering, got map[imap.UID]fetched) error {
	b.withoutDates = false
	err := b.fetch(imap.UIDSetNum(uids...), got)
	// The client library drops the connection over an INTERNALDATE that it cannot parse, and
	// has no type for that error. The mail's own header has dates too.
	if err != nil && strings.Contains(err.Error(), "date-time") {
		b.withoutDates = true
		if err := b.reopen(ctx, n); err != nil {
			return err
		}
		missing := slices.DeleteFunc(slices.Clone(uids), func(uid imap.UID) bool {
			_, came := got[uid]
			return came
		})
		if len(missing) == 0 {
			return nil
		}
		err = b.fetch(imap.UIDSetNum(missing...), got)
	}
	if err == nil || isRefusal(err) {
		return nil
	}
	return fmt.Errorf("reading UIDs %d to %d: %w", uids[0], uids[len(uids)-1], err)
}

// reopen replaces a lost connection in the middle of a scan.
func (b *Mailbox) reopen(ctx context.Context, n numbering) error {
	fresh, err := b.account.logIn(ctx, b.settings)
	if err != nil {
		return err
	}
	b.session.close()
	b.session = fresh
	status, err := fresh.examine(b.account.mailbox)
	if err == nil && status.UIDValidity != n.validity {
		return errors.New("the server renumbered the mailbox while it was read, so the next try starts again")
	}
	return err
}

// fetch adds the mails that come whole to got.
func (b *Mailbox) fetch(which imap.NumSet, got map[imap.UID]fetched) error {
	return b.session.conn.await(func() error {
		command := b.session.Fetch(which, &imap.FetchOptions{
			UID:          true,
			Flags:        true,
			InternalDate: !b.withoutDates,
			BodySection:  []*imap.FetchItemBodySection{{Peek: true}}, // Peek leaves it unread
		})
		for data := command.Next(); data != nil; data = command.Next() {
			if err := b.readFetched(data, got); err != nil {
				return err // closing the command would race with the client's own reader
			}
		}
		return command.Close()
	})
}

func (b *Mailbox) readFetched(data *imapclient.FetchMessageData, got map[imap.UID]fetched) error {
	var uid imap.UID
	var m fetched
	var flags []string
	hasBody := false
	for item := data.Next(); item != nil; item = data.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			uid = item.UID
		case imapclient.FetchItemDataFlags:
			flags = flagsOf(item.Flags)
		case imapclient.FetchItemDataInternalDate:
			m.stored = item.Time
		case imapclient.FetchItemDataBodySection:
			hasBody = item.Literal != nil
			if !hasBody {
				continue
			}
			body := &io.LimitedReader{R: item.Literal, N: item.Literal.Size()}
			m.Message, m.err = b.opts.Format.ReadMail(body, b.opts.Name)
			if body.N > 0 {
				return errCutOff
			}
		}
	}
	if hasBody {
		m.ReceivedAt = cmp.Or(m.ReceivedAt, m.stored)
		m.Arrived = cmp.Or(m.Arrived, m.stored)
		m.Flags = flags // any in the header are stale or forged
		got[uid] = m
	}
	return nil
}
