package setup

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/setup/discover"
	"github.com/judge/judge/lib/internal/setup/draft"
)

// A login is the tries at logging in to one account.
type login struct {
	*wizard
	imap.Parts
	url      string
	provider discover.Provider
	// certificate is the file of one to trust, if the user has given any.
	certificate string
	// folders are what the try that worked has found.
	folders []imap.Folder
}

// An account is an entry of the config's imap.accounts.
type account struct {
	User            string   `json:"user"`
	Host            string   `json:"host"`
	PasswordFile    string   `json:"password_file,omitempty"`
	PasswordCommand []string `json:"password_command,omitempty"`
	OAuth           string   `json:"oauth,omitempty"`
}

// logIn leaves in the draft a way to log in that works, and that will work under cron.
func (w *wizard) logIn(url string) ([]imap.Folder, error) {
	parts, err := imap.Split(url)
	if err != nil {
		return nil, err
	}
	l := &login{wizard: w, Parts: parts, url: url, provider: discover.ProviderAt(parts.Host, parts.Port)}
	l.certificate = w.s.Flags.String("ca-file")
	err = l.findWay()
	return l.folders, err
}

func (l *login) findWay() error {
	switch {
	case l.has("password-command"):
		l.spent["password-command"] = l.asks
		return l.byCommand(l.s.Flags.String("password-command"))
	case l.has("oauth"):
		l.spent["oauth"] = l.asks
		return l.byOAuth(strings.ToLower(l.s.Flags.String("oauth")))
	case l.has("password-file"):
		return l.askPassword()
	}
	// The variable may be there because the config's password is out of date.
	var refusal error
	for _, way := range l.knownWays() {
		err := l.draft.Try(way)
		if !isAboutCredentials(err) {
			return err
		}
		refusal = err
	}
	if refusal != nil && !l.mayRetry(refusal) {
		return refusal
	}
	if l.provider.OnlyOAuth || (l.has("client-id") && l.provider.OAuth != "") {
		l.screen.Say("%s", l.provider.Hint)
		return l.byOAuth(l.provider.OAuth)
	}
	return l.askPassword()
}

// isAboutCredentials reports whether another password or login might do better.
func isAboutCredentials(err error) bool {
	return errors.Is(err, imap.ErrRefused) || errors.Is(err, oauth.ErrLoginNeeded) || errors.As(err, new(missingError))
}

// A missingError says that a secret of the config's cannot be had.
type missingError struct{ error }

// knownWays returns the logins that the user has already, in the order in which judge-classify would choose.
func (l *login) knownWays() (ways []func() error) {
	settings := l.draft.Config().IMAP
	entry, hasEntry := l.Entry(settings)
	variable := os.Getenv(imap.PasswordVariable)
	if !hasEntry && variable == "" {
		entry.Password = settings.Password
	}
	if hasEntry || entry.Password.IsSet() {
		ways = append(ways, func() error { return l.asConfigured(entry.Password) })
	}
	if variable != "" {
		ways = append(ways, func() error { return l.byPassword(variable) })
	}
	return ways
}

func (l *login) asConfigured(password config.Secret) error {
	if err := secret.Check(password); err != nil {
		return missingError{error: fmt.Errorf("imap.password: %w", err)}
	}
	if password.Env != "" && !l.draft.Locked {
		if err := l.moveToFile(password); err != nil {
			return err
		}
	}
	return l.attempt()
}

// moveToFile replaces the variable that has the account's password, since cron will not set it.
func (l *login) moveToFile(password config.Secret) error {
	key := "imap.password"
	i := slices.IndexFunc(l.draft.Config().IMAP.Accounts, func(entry config.IMAPAccount) bool {
		return strings.EqualFold(entry.User, l.User) && entry.Password.Env == password.Env
	})
	if i >= 0 {
		key = fmt.Sprintf("imap.accounts.%d.password", i)
		// A list of one may have been written without its brackets.
		if err := draft.Set(l.draft, "imap.accounts", l.listAt("imap.accounts")); err != nil {
			return err
		}
	}
	return l.setSecret(key, password, "imap-password", strings.TrimSpace(os.Getenv(password.Env)))
}

func (l *login) askPassword() error {
	q := question{
		Question: prompt.Question{Label: "Password", Hidden: true},
		flag:     "password-file",
		intro:    l.provider.Hint + "\nThe password of " + l.User + " is not shown. Enter alone goes back.",
	}
	if l.provider.OAuth != "" {
		q.intro = l.provider.Hint + "\nThe password is not shown. Enter alone logs in with OAuth instead."
	}
	return l.settle(q, func(password string) error {
		switch {
		case password == "" && !l.asks:
			return shell.Usagef("%s needs a password; set %s, or give --password-file FILE\n%s",
				l.User, imap.PasswordVariable, l.provider.Hint)
		case password == "" && l.provider.OAuth != "":
			return l.byOAuth(l.provider.OAuth)
		case password == "":
			return backError{error: errAgain}
		}
		err := l.byPassword(password)
		if err != nil && !errors.Is(err, imap.ErrRefused) {
			return backError{error: err}
		}
		return err
	})
}

func (l *login) byPassword(password string) error {
	// A config that is to stay may have that very password.
	entry, hasEntry := l.Entry(l.draft.Config().IMAP)
	if hasEntry && entry.Password.File != "" {
		if kept, _ := secret.Value(l.s.Ctx, entry.Password); kept == password {
			return l.attempt()
		}
	}
	file, err := l.draft.KeepSecret("imap-password", password)
	if err != nil {
		return err
	}
	return l.by(account{PasswordFile: file})
}

// byCommand names the program by its path, since cron has a PATH of its own.
func (l *login) byCommand(command string) (err error) {
	words := strings.Fields(command)
	if len(words) == 0 || strings.ContainsAny(command, `"'|;$`) {
		return shell.Usagef("--password-command takes a program and plain words, and runs no shell; put more in a script")
	}
	words[0], err = exec.LookPath(config.ExpandHome(words[0]))
	if err == nil {
		words[0], err = filepath.Abs(words[0])
	}
	if err != nil {
		return shell.Usagef("--password-command: %w", err)
	}
	return l.by(account{PasswordCommand: words})
}

func (l *login) byOAuth(provider string) error {
	return l.authorize(provider, func() error { return l.by(account{OAuth: provider}) })
}

// by tries a way to log in, which takes the place of the account's entry.
func (l *login) by(way account) error {
	way.User = l.User
	way.Host = l.Host
	entry, err := jsonl.Marshal(way)
	if err != nil {
		return err
	}
	entries := l.listAt("imap.accounts")
	i := slices.IndexFunc(l.draft.Config().IMAP.Accounts, func(old config.IMAPAccount) bool {
		return strings.EqualFold(old.User, l.User) && strings.EqualFold(old.Host, l.Host)
	})
	if i >= 0 {
		entries[i] = entry
	} else {
		entries = append(entries, entry)
	}
	if err := draft.Set(l.draft, "imap.accounts", entries); err != nil {
		return err
	}
	return l.attempt()
}

// attempt logs in as the draft says. If the server's certificate is not trusted, it asks for one.
func (l *login) attempt() error {
	if l.certificate != "" {
		if err := l.trust(l.certificate); err != nil {
			return err
		}
	}
	err := l.listFolders()
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if !isUntrusted {
		return err
	}
	if !l.asks {
		return fmt.Errorf("%w; if the server has a certificate of its own making, give that with --ca-file", untrusted)
	}
	l.screen.Warn("%v", untrusted)
	q := question{
		Question: prompt.Question{Label: "Certificate file"},
		intro:    "If the server has a certificate of its own making, give it as a PEM file. Enter alone goes back.",
	}
	var refusal error
	err = l.settle(q, func(file string) error {
		if file == "" {
			return backError{error: errAgain}
		}
		if err := l.trust(file); err != nil {
			return err
		}
		err := l.listFolders()
		if isAboutCredentials(err) { // so the certificate is right
			l.certificate = file
			refusal = err
			return nil
		}
		return err
	})
	return cmp.Or(err, refusal)
}

func (l *login) listFolders() (err error) {
	l.folders, err = imap.Folders(l.s.Ctx, l.url, l.draft.Config().IMAP)
	return err
}

func (l *login) trust(file string) error {
	path, err := filepath.Abs(config.ExpandHome(file))
	if err != nil {
		return err
	}
	return l.update("imap.ca_file", string(l.draft.Config().IMAP.CAFile), path)
}
