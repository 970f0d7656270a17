package source

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/judge/judge/lib/internal/config"
)

// An account is what an IMAP URL names.
type account struct {
	user, host, port, mailbox string
	secure                    bool
}

const (
	urlForm          = "imaps://user@host/Mailbox"
	passwordVariable = "JUDGE_IMAP_PASSWORD"
)

// isURL takes a mistyped one too, which as a path would be shown and stored with
// any password in it.
func isURL(arg string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(arg), ":")
	return strings.Contains(arg, "://") || found && (scheme == "imap" || scheme == "imaps")
}

// parseAccount takes a user that is an address, and a mailbox with spaces or
// "#", as they are typed. Its errors do not repeat the URL, which may hold a password.
func parseAccount(arg string) (a account, _ error) {
	scheme, rest, found := strings.Cut(arg, "://")
	if !found {
		return a, errors.New("an IMAP URL has two slashes, as in " + urlForm)
	}
	switch strings.ToLower(scheme) {
	case "imaps":
		a.secure, a.port = true, "993"
	case "imap":
		a.port = "143"
	default:
		return a, fmt.Errorf("cannot read a %.20s:// URL; give a file, a Maildir or %s", scheme, urlForm)
	}
	authority, mailbox, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	server, err := url.Parse("//" + authority[at+1:])
	switch {
	case at > 0 && strings.Contains(authority[:at], ":"):
		return a, errors.New("a password in the URL would show in the list of processes; set " + passwordVariable + ", or imap.password_file in the config")
	case at <= 0 || err != nil || server.Hostname() == "":
		return a, errors.New("an IMAP URL needs a user and a host, as in " + urlForm)
	}
	a.user, a.host, a.port = unescape(authority[:at]), strings.ToLower(server.Hostname()), cmp.Or(server.Port(), a.port)
	if a.mailbox = unescape(strings.TrimSuffix(mailbox, "/")); a.mailbox == "" || strings.EqualFold(a.mailbox, "INBOX") {
		a.mailbox = "INBOX"
	}
	if !a.secure && a.host != "localhost" && !net.ParseIP(a.host).IsLoopback() {
		return a, fmt.Errorf("imap:// would send the password to %s in the clear, so it is for loopback only; use imaps://", a.host)
	}
	return a, nil
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// String is the same for every way of writing one mailbox.
func (a account) String() string {
	scheme, usual := "imap://", ":143"
	if a.secure {
		scheme, usual = "imaps://", ":993"
	}
	return scheme + a.user + "@" + strings.TrimSuffix(net.JoinHostPort(a.host, a.port), usual) + "/" + a.mailbox
}

// secret returns the account's own password, else the environment's, else the
// config's.
func (a account) secret(c config.IMAP) config.Secret {
	for _, own := range c.Accounts {
		if strings.EqualFold(own.User, a.user) && (own.Host == "" || strings.EqualFold(own.Host, a.host)) {
			return own.Password
		}
	}
	if password := os.Getenv(passwordVariable); password != "" {
		return config.Secret{Literal: password}
	}
	return c.Password
}

func (a account) tlsConfig(c config.IMAP) (*tls.Config, error) {
	settings := &tls.Config{ServerName: a.host}
	if c.CAFile == "" {
		return settings, nil
	}
	pem, err := os.ReadFile(string(c.CAFile))
	if err != nil {
		return nil, fmt.Errorf("imap.ca_file %s: %w", c.CAFile, explain(err))
	}
	if settings.RootCAs, err = x509.SystemCertPool(); err != nil {
		settings.RootCAs = x509.NewCertPool()
	}
	if !settings.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("imap.ca_file %s holds no certificate; give one in PEM form", c.CAFile)
	}
	return settings, nil
}
