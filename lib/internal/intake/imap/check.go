package imap

import (
	"context"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/store"
)

// flagsAtOnce is how many mails' flags are asked for in one command, which then stays
// within the 8,000 bytes that any server takes.
const flagsAtOnce = 500

// Changed implements place.Checker. A scan follows the server's news, or a long wait.
func (*Mailbox) Changed() bool { return true }

// Check implements place.Checker.
func (b *Mailbox) Check(_ context.Context, copies []store.Copy) ([]place.Fate, error) {
	fates := make([]place.Fate, len(copies))
	n, _ := parseNumbering(b.sink.Position().Mark) // the scan has set it
	var uids []imap.UID
	for i, c := range copies {
		if c.Location.Generation() == n.validity {
			uids = append(uids, imap.UID(c.Location.Number()))
		} else {
			fates[i] = place.Unknown
		}
	}
	changed, err := b.session.changesAmong(uids)
	if err != nil {
		b.disconnect()
		return nil, err
	}
	for i, c := range copies {
		if fates[i] != place.Unknown {
			fates[i] = changed[imap.UID(c.Location.Number())]
		}
	}
	return fates, nil
}

// changesAmong returns the fates of those mails, which are in order, that may have changed.
func (s *session) changesAmong(uids []imap.UID) (map[imap.UID]place.Fate, error) {
	if len(uids) > flagsAtOnce {
		untouched, err := s.searchUntouched(uids[0], uids[len(uids)-1])
		if err != nil {
			return nil, err
		}
		uids = slices.DeleteFunc(uids, untouched.Contains)
	}
	fates := map[imap.UID]place.Fate{}
	for chunk := range slices.Chunk(uids, flagsAtOnce) {
		if err := s.fetchFates(chunk, fates); err != nil {
			return nil, err
		}
	}
	return fates, nil
}

// searchUntouched returns the mails in a range that are neither answered nor deleted.
// Most are, and the server names them in ranges far faster than it gives their flags.
func (s *session) searchUntouched(first, last imap.UID) (untouched imap.UIDSet, _ error) {
	criteria := &imap.SearchCriteria{
		UID:     []imap.UIDSet{{{Start: first, Stop: last}}},
		NotFlag: []imap.Flag{imap.FlagAnswered, imap.FlagDeleted},
	}
	err := s.conn.await(func() error {
		var options *imap.SearchOptions
		if s.Caps().Has(imap.CapESearch) {
			options = &imap.SearchOptions{ReturnAll: true}
		}
		found, err := s.UIDSearch(criteria, options).Wait()
		if err == nil {
			untouched, _ = found.All.(imap.UIDSet) // it is nil if there are none
		}
		return err
	})
	return untouched, err
}

// fetchFates adds to fates. A mail is gone if the server completes the command without it.
func (s *session) fetchFates(uids []imap.UID, fates map[imap.UID]place.Fate) error {
	return s.conn.await(func() error {
		mails, err := s.Fetch(imap.UIDSetNum(uids...), &imap.FetchOptions{UID: true, Flags: true}).Collect()
		for _, uid := range uids {
			fates[uid] = place.Gone
		}
		for _, m := range mails {
			fates[m.UID] = place.FateOf(flagsOf(m.Flags))
		}
		return err
	})
}
