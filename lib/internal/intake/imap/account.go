package imap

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
	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/internal/plumbing/loopback"
)

// An account is what an IMAP URL names.
type account struct {
	user, host, port, mailbox string
	encryption                encryption
}

const (
	// URLForm shows users how to name a mailbox.
	URLForm = "imaps://user@host/Mailbox"
	// PasswordVariable is the environment variable that may hold the password.
	PasswordVariable = "JUDGE_IMAP_PASSWORD"

	inbox = "INBOX"
)

// Address is the same for every way of writing one mailbox's URL.
func Address(url string) (string, error) {
	a, err := parseAccount(url)
	return a.String(), err
}

// parseAccount reads an imap:// or imaps:// URL. It takes a user that is an address,
// and a mailbox with spaces or "#", as they are typed. Its errors do not repeat the
// URL, which may hold a password.
func parseAccount(arg string) (account, error) {
	scheme, rest, _ := strings.Cut(arg, "://")
	authority, mailbox, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	user := authority[:max(at, 0)]
	if strings.Contains(user, ":") {
		return account{}, errors.New("a password in the URL would show in the list of processes; set " +
			PasswordVariable + ", or imap.password_file in the config")
	}
	server, err := url.Parse("//" + authority[at+1:])
	if user == "" || err != nil || server.Hostname() == "" {
		return account{}, errors.New("an IMAP URL needs a user and a host, as in " + URLForm)
	}
	a := account{
		user:    unescape(user),
		host:    strings.ToLower(server.Hostname()),
		mailbox: unescape(strings.TrimSuffix(mailbox, "/")),
	}
	if strings.EqualFold(scheme, "imap") {
		a.encryption = startTLS
	}
	if a.encryption == startTLS && loopback.IsHost(a.host) {
		a.encryption = unencrypted
	}
	a.port = cmp.Or(server.Port(), a.usualPort())
	if a.mailbox == "" || strings.EqualFold(a.mailbox, inbox) {
		a.mailbox = inbox
	}
	return a, nil
}

func (a account) usualPort() string {
	if a.encryption == tlsAtOnce {
		return "993"
	}
	return "143"
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// String is the same for every way of writing one mailbox.
func (a account) String() string {
	scheme := "imap://"
	if a.encryption == tlsAtOnce {
		scheme = "imaps://"
	}
	server := strings.TrimSuffix(net.JoinHostPort(a.host, a.port), ":"+a.usualPort())
	return scheme + a.user + "@" + server + "/" + a.mailbox
}

func (a account) tlsConfig(c config.IMAP) (*tls.Config, error) {
	settings := &tls.Config{ServerName: a.host}
	if c.CAFile == "" {
		return settings, nil
	}
	pem, err := os.ReadFile(string(c.CAFile))
	if err != nil {
		return nil, fmt.Errorf("imap.ca_file %s: %w", c.CAFile, place.Explain(err))
	}
	settings.RootCAs, err = x509.SystemCertPool()
	if err != nil {
		settings.RootCAs = x509.NewCertPool()
	}
	if !settings.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("imap.ca_file %s holds no certificate; give one in PEM form", c.CAFile)
	}
	return settings, nil
}
