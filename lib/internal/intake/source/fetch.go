package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// fetchAgain looks for a mail that a fetch left out. It may have been deleted.
// Or the server sent its body before its UID, which the client library can
// follow only when it has asked by sequence number.
func (b *mailbox) fetchAgain(f *feed, uid imap.UID, got map[imap.UID]fetched) error {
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
	err = b.fetch(f, imap.SeqSetNum(numbers...), got)
	if err != nil && !errors.As(err, new(*imap.Error)) {
		return err
	}
	if _, ok := got[uid]; !ok {
		return fmt.Errorf("the server does not hand over the mail with UID %d (%w); if this lasts, move that mail to another folder", uid, cmp.Or(err, errNoBody))
	}
	return nil
}

var (
	errNoBody = errors.New("it sends no body")
	errCutOff = errors.New("the connection ended in the middle of a mail, which the next try reads again")
)

type fetched struct {
	entry
	stored time.Time // INTERNALDATE
}

// fetch adds the mails that come whole to got.
func (b *mailbox) fetch(f *feed, which imap.NumSet, got map[imap.UID]fetched) error {
	return b.session.conn.await(func() error {
		command := b.session.Fetch(which, &imap.FetchOptions{UID: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}})
		for data := command.Next(); data != nil; data = command.Next() {
			if err := readFetched(f, data, got); err != nil {
				return err // closing the command would race with the client's own reader
			}
		}
		return command.Close()
	})
}

func readFetched(f *feed, data *imapclient.FetchMessageData, got map[imap.UID]fetched) error {
	var uid imap.UID
	var m fetched
	hasBody := false
	for item := data.Next(); item != nil; item = data.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			uid = item.UID
		case imapclient.FetchItemDataInternalDate:
			m.stored = item.Time
		case imapclient.FetchItemDataBodySection:
			if hasBody = item.Literal != nil; hasBody {
				body := &io.LimitedReader{R: item.Literal, N: item.Literal.Size()}
				if m.Mail, m.bad = f.readMail(body, f.name); body.N > 0 {
					return errCutOff
				}
			}
		}
	}
	if hasBody {
		m.ReceivedAt, m.Arrived = cmp.Or(m.ReceivedAt, m.stored), cmp.Or(m.Arrived, m.stored)
		got[uid] = m
	}
	return nil
}
