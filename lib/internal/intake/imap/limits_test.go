package imap_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var uidSet = regexp.MustCompile(`UID (?:FETCH )?(\d[\d:,*]*)`)

// named returns those of the UIDs from 1 to highest that a command names.
func named(command string, highest int) (uids []int) {
	set := strings.ReplaceAll(uidSet.FindStringSubmatch(command)[1], "*", strconv.Itoa(highest))
	for span := range strings.SplitSeq(set, ",") {
		from, to, _ := strings.Cut(span, ":")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for uid := min(first, last); uid <= min(max(first, last), highest); uid++ {
			uids = append(uids, uid)
		}
	}
	return uids
}

// numberedMails plays a mailbox whose mails each say their UID.
type numberedMails struct {
	count int
	// limit is how many of the newest a search looks at.
	limit int
	isOld func(uid int) bool
	// badDate is the UID of a mail whose INTERNALDATE is none.
	badDate int
}

func (m numberedMails) answer(command string, _ []string) string {
	var data strings.Builder
	switch {
	case strings.HasPrefix(command, "EXAMINE"):
		fmt.Fprintf(&data, "* %d EXISTS\n* OK [UIDVALIDITY 1] ok\n* OK [UIDNEXT %d] ok\n", m.count, m.count+1)
	case strings.HasPrefix(command, "UID SEARCH"):
		uids := named(command, m.count)
		uids = uids[max(0, len(uids)-m.limit):]
		if strings.Contains(command, "SINCE") && m.isOld != nil {
			uids = slices.DeleteFunc(uids, m.isOld)
		}
		fmt.Fprintln(&data, strings.TrimSpace("* SEARCH "+strings.Trim(fmt.Sprint(uids), "[]")))
	case strings.HasPrefix(command, "UID FETCH"):
		for _, uid := range named(command, m.count) {
			date := time.Now().Format(` INTERNALDATE "02-Jan-2006 15:04:05 -0700"`)
			if uid == m.badDate {
				date = ` INTERNALDATE "00-Jan-0000 00:00:00 +0000"`
			}
			if !strings.Contains(command, "INTERNALDATE") {
				date = ""
			}
			fmt.Fprintf(&data, "* %d FETCH (UID %[1]d%s BODY[] {17}\nSubject: s\n\n%03[1]d)\n", uid, date)
		}
	default:
		return ""
	}
	return data.String() + "TAG OK done\n"
}

func (m numberedMails) texts() (texts []string) {
	for uid := 1; uid <= m.count; uid++ {
		if m.isOld == nil || !m.isOld(uid) {
			texts = append(texts, fmt.Sprintf("%03d", uid))
		}
	}
	return texts
}

func TestSearchThatSeesOnlyTheNewest(t *testing.T) {
	for _, mails := range []numberedMails{
		{count: 120, limit: 50},
		{count: 100, limit: 50},
		{count: 120, limit: 50, isOld: func(uid int) bool { return uid > 5 && uid < 118 }},
	} {
		r := (&script{capabilities: "MESSAGELIMIT=50", answer: mails.answer}).start(t)
		r.Route(mails.texts()...)
		r.Route()
	}
}

func TestUnreadableDateBlocksNothing(t *testing.T) {
	mails := numberedMails{count: 60, limit: 60, badDate: 3}
	r := (&script{answer: mails.answer}).start(t)
	r.Route(mails.texts()...)
	r.Route()
}
