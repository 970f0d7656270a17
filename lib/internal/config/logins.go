package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A Secret is given by its key, or by that key with _env, _file or _command after it.
// Package secret looks it up.
type Secret struct {
	Literal string
	Env     string
	File    Path
	Command Command
}

// IsSet reports whether any of the forms was given.
func (s Secret) IsSet() bool {
	return s.Literal != "" || s.Env != "" || s.File != "" || s.IsCommand()
}

// IsCommand reports whether looking it up runs a program, which may be slow or ask for a passphrase.
func (s Secret) IsCommand() bool { return s.Command != nil }

// String keeps a secret out of anything that prints it by mistake.
func (Secret) String() string { return "(secret)" }

// IMAP holds the logins for mailbox sources.
type IMAP struct {
	// Password is for every user that Accounts does not name.
	Password Secret        `json:"password"`
	Accounts []IMAPAccount `json:"accounts"`
	// CAFile holds certificates to trust besides the machine's.
	CAFile Path `json:"ca_file"`
}

// An IMAPAccount says how a user logs in, on one host if that is given. It has one of
// Password, Token and OAuth.
type IMAPAccount struct {
	User     string `json:"user"`
	Host     string `json:"host"`
	Password Secret `json:"password"`
	// Token is an OAuth access token that another program keeps fresh.
	Token Secret `json:"token"`
	OAuth Login  `json:"oauth"`
}

// CalDAV is a calendar collection and its login, which is as in IMAPAccount.
type CalDAV struct {
	URL      string `json:"url"`
	User     string `json:"user"`
	Password Secret `json:"password"`
	Token    Secret `json:"token"`
	OAuth    Login  `json:"oauth"`
}

// Server holds what the clients of judge's own HTTP servers must show.
type Server struct {
	MCPToken Secret `json:"mcp_token"`
	GrokKey  Secret `json:"grok_key"`
}

// OAuth is the user's own client at a provider, for one account.
type OAuth struct {
	// Provider supplies the endpoints and scopes that are not given.
	Provider     string `json:"provider"`
	ClientID     string `json:"client_id"`
	ClientSecret Secret `json:"client_secret"`
	Tenant       string `json:"tenant"`

	AuthURL   string `json:"auth_url"`
	TokenURL  string `json:"token_url"`
	DeviceURL string `json:"device_url"`
	Scopes    List   `json:"scopes"`

	// Tokens is the file that judge keeps them in.
	Tokens Path `json:"tokens"`
}

// A Login is an entry of Config.OAuth. It is written as the entry's name, and Load fills in the rest.
type Login struct {
	Name   string
	Client OAuth
	// ConfigFile is the file that has the entry.
	ConfigFile string
}

// IsSet reports whether a login was named.
func (l Login) IsSet() bool { return l.Name != "" }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Login) UnmarshalText(text []byte) error {
	l.Name = string(text)
	return nil
}

// LoginNames lists the entries of OAuth.
func (c Config) LoginNames() []string { return slices.Sorted(maps.Keys(c.OAuth)) }

// Login returns the entry of OAuth with that name.
func (c Config) Login(name string) (Login, error) {
	if len(c.OAuth) == 0 {
		return Login{}, errors.New(`the config has no "oauth" logins; add one with your client id (see docs/reference/sources.md)`)
	}
	client, found := c.OAuth[name]
	if !found {
		return Login{}, fmt.Errorf(`%.40q is not one of the "oauth" logins; %s`, name, suggest.Hint(name, c.LoginNames()))
	}
	if !isPlainName(name) {
		return Login{}, fmt.Errorf("%.40q cannot name a login; use letters, digits and - _ . @", name)
	}
	// The config's place is the one thing that a shell and cron are sure to agree on.
	if client.Tokens == "" {
		client.Tokens = Path(Resolve(filepath.Join("oauth", name+".json"), c.File))
	}
	return Login{Name: name, Client: client, ConfigFile: c.File}, nil
}

// isPlainName reports whether name is fit both for a file and for a command line.
func isPlainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_.@"
	return name != "" && name[0] != '-' && strings.Trim(strings.ToLower(name), allowed) == ""
}

// linkLogins fills in each Login.
func (c *Config) linkLogins() error {
	for i := range c.IMAP.Accounts {
		account := &c.IMAP.Accounts[i]
		if err := c.link(&account.OAuth, account.Password, account.Token); err != nil {
			return fmt.Errorf("imap.accounts[%d]: %w", i, err)
		}
	}
	calendar := &c.Channels.CalDAV
	if err := c.link(&calendar.OAuth, calendar.Password, calendar.Token); err != nil {
		return fmt.Errorf("channels.caldav: %w", err)
	}
	return nil
}

func (c *Config) link(login *Login, password, token Secret) (err error) {
	hasTwoSecrets := password.IsSet() && token.IsSet()
	hasSecret := password.IsSet() || token.IsSet()
	if hasTwoSecrets || (hasSecret && login.IsSet()) {
		return errors.New("keep only one of password, token and oauth")
	}
	if login.IsSet() {
		*login, err = c.Login(login.Name)
	}
	return err
}
