package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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
	if _, ok := got[uid]; !ok {
		return fmt.Errorf("the server does not hand over the mail with UID %d (%w); if this lasts, move that mail to another folder", uid, cmp.Or(err, errNoBody))
	}
	return nil
}

var errNoBody = errors.New("it sends no body")

type fetched struct {
	entry
	stored time.Time // INTERNALDATE
}

// fetch adds mails to got, but none if the connection fails, since one may then
// be cut short.
func (b *mailbox) fetch(f *feed, which imap.NumSet, got map[imap.UID]fetched) error {
	whole := map[imap.UID]fetched{}
	err := b.session.conn.await(func() error {
		command := b.session.Fetch(which, &imap.FetchOptions{UID: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}})
		for data := command.Next(); data != nil; data = command.Next() {
			if uid, m, ok := readFetched(f, data); ok {
				whole[uid] = m
			}
		}
		return command.Close()
	})
	if err == nil || errors.As(err, new(*imap.Error)) {
		maps.Copy(got, whole)
	}
	return err
}

func readFetched(f *feed, data *imapclient.FetchMessageData) (uid imap.UID, m fetched, ok bool) {
	for item := data.Next(); item != nil; item = data.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			uid = item.UID
		case imapclient.FetchItemDataInternalDate:
			m.stored = item.Time
		case imapclient.FetchItemDataBodySection:
			if item.Literal != nil {
				m.Mail, m.bad = f.readMail(item.Literal, f.name)
				ok = m.bad == nil || isBad(m.bad) // an empty mail says nothing, and is passed
			}
		}
	}
	m.ReceivedAt, m.Arrived = cmp.Or(m.ReceivedAt, m.stored), cmp.Or(m.Arrived, m.stored)
	return uid, m, ok
}
