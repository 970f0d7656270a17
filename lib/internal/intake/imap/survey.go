package imap

import (
	"context"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
)

// Parts are what the URL of a mailbox names.
type Parts struct{ User, Host, Port, Mailbox string }

// Split takes a URL apart.
func Split(url string) (Parts, error) {
	a, err := parseAccount(url)
	return Parts{User: a.user, Host: a.host, Port: a.port, Mailbox: a.mailbox}, err
}

// Join returns the URL of a user's inbox at a server, which is given as in imaps://host:port.
func Join(server, user string) string {
	scheme, host, _ := strings.Cut(server, "://")
	user = strings.NewReplacer("%", "%25", ":", "%3A", "/", "%2F").Replace(user)
	return scheme + "://" + user + "@" + strings.TrimSuffix(host, "/") + "/" + inbox
}

// Sibling returns the URL of another mailbox of the same account.
func Sibling(url, mailbox string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority + "/" + strings.ReplaceAll(mailbox, "%", "%25")
}

// Entry returns the one of the config's accounts by which these Parts log in.
func (p Parts) Entry(c config.IMAP) (config.IMAPAccount, bool) {
	return account{user: p.User, host: p.Host}.entryIn(c.Accounts)
}

// Count returns how many mails a mailbox has from the day of since onwards.
func Count(ctx context.Context, url string, c config.IMAP, since time.Time) (int, error) {
	a, err := parseAccount(url)
	if err != nil {
		return 0, err
	}
	s, err := a.logIn(ctx, Settings{Config: c, Timeout: defaultTimeout})
	if err != nil {
		return 0, err
	}
	defer s.close()
	defer s.Logout()
	if _, err := s.examine(a.mailbox); err != nil {
		return 0, err
	}
	uids, err := s.searchUIDs(0, 0, since)
	return len(uids), err
}
