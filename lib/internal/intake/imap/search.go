package imap

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
)

// searchUIDs lists the UIDs above after and up to last, where 0 is no limit, of
// the mail that was stored on or after the date since, where zero is any date.
func (s *session) searchUIDs(after int64, last imap.UID, since time.Time) ([]imap.UID, error) {
	limit := s.messageLimit()
	if limit == 0 {
		return s.searchOnce(after, last, since)
	}
	// Such a server looks only at the newest mails of a range, so the search goes back a
	// page at a time. Only a search for any date shows where a page ends.
	var found []imap.UID
	for {
		page, err := s.searchOnce(after, last, time.Time{})
		if err != nil || len(page) == 0 {
			return found, err
		}
		below := slices.Min(page) - 1
		matching := page
		if !since.IsZero() {
			matching, err = s.searchOnce(int64(below), slices.Max(page), since)
			if err != nil {
				return nil, err
			}
		}
		found = append(found, matching...)
		if len(page) < limit || int64(below) <= after {
			return found, nil
		}
		last = below
	}
}

// messageLimit is the most mails that the server looks at for one command (RFC 9738), or 0.
func (s *session) messageLimit() int {
	for capability := range s.capabilities() {
		if number, found := strings.CutPrefix(strings.ToUpper(string(capability)), "MESSAGELIMIT="); found {
			limit, _ := strconv.Atoi(number)
			return limit
		}
	}
	return 0
}

func (s *session) searchOnce(after int64, last imap.UID, since time.Time) ([]imap.UID, error) {
	span := imap.UIDSet{imap.UIDRange{Start: imap.UID(after + 1), Stop: last}}
	var uids []imap.UID
	err := s.conn.await(func() error {
		found, err := s.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{span}, Since: since}, nil).Wait()
		if err == nil {
			uids = found.AllUIDs()
		}
		return err
	})
	// "n:*" matches the last mail even when that is before n.
	isOutside := func(uid imap.UID) bool { return int64(uid) <= after || (last != 0 && uid > last) }
	return slices.DeleteFunc(uids, isOutside), err
}
