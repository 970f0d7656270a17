package imap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
)

var (
	// ErrRefused is wrapped by the error for a password or a token that the server does not take.
	ErrRefused = errors.New("the server refused the login")
	// ErrWantsOAuth is wrapped by the error for a server that takes tokens and no password.
	ErrWantsOAuth = errors.New("the server takes no password, only OAuth")
)

// credentials are what an account logs in with: tokens, or if that is nil a password.
type credentials struct {
	password config.Secret
	tokens   oauth.Source
}

// credentials returns the account's own, else the environment's password, else the
// config's. It looks nothing up.
func (a account) credentials(c config.IMAP) (credentials, error) {
	own, found := a.entryIn(c.Accounts)
	if !found {
		own.Password = c.Password
	}
	if !found && os.Getenv(PasswordVariable) != "" {
		own.Password = config.Secret{Literal: os.Getenv(PasswordVariable)}
	}
	tokens, err := oauth.NewSource(own.Token, own.OAuth)
	switch {
	case err != nil:
		return credentials{}, err
	case tokens != nil || own.Password.IsSet():
		return credentials{password: own.Password, tokens: tokens}, nil
	case found:
		return credentials{}, fmt.Errorf("%s: its entry in imap.accounts needs password_file, token_command or oauth", a)
	}
	return credentials{}, fmt.Errorf("%s: no password; set %s, or imap.password_file in the config, "+
		"or give this user and host an entry in imap.accounts", a, PasswordVariable)
}

// LoginOf returns the OAuth login that a read of url would use. It is not set if there is none.
func LoginOf(url string, c config.IMAP) config.Login {
	a, err := parseAccount(url)
	if err != nil {
		return config.Login{}
	}
	entry, _ := a.entryIn(c.Accounts)
	return entry.OAuth
}

// entryIn prefers an entry that names the host to one for any host.
func (a account) entryIn(entries []config.IMAPAccount) (config.IMAPAccount, bool) {
	for _, host := range []string{a.host, ""} {
		for _, entry := range entries {
			if strings.EqualFold(entry.User, a.user) && strings.EqualFold(entry.Host, host) {
				return entry, true
			}
		}
	}
	return config.IMAPAccount{}, false
}

// logIn connects. The session ends when ctx does.
func (a account) logIn(ctx context.Context, settings Settings) (*session, error) {
	s, err := a.authenticate(ctx, settings)
	if err != nil {
		return nil, err
	}
	if s.identify() == nil {
		return s, nil
	}
	// The client library drops the connection over some lawful answers to ID, and few servers need it.
	s.close()
	return a.authenticate(ctx, settings)
}

// identify names this program, without which NetEase opens no mailbox.
func (s *session) identify() error {
	return s.conn.await(func() error {
		if !s.Caps().Has(imap.CapID) {
			return nil
		}
		_, err := s.ID(&imap.IDData{Name: "judge"}).Wait()
		if isRefusal(err) {
			return nil
		}
		return err
	})
}

func (a account) authenticate(ctx context.Context, settings Settings) (*session, error) {
	c, err := a.credentials(settings.Config)
	if err != nil {
		return nil, err
	}
	if c.tokens != nil {
		return a.withTokens(ctx, settings, c.tokens)
	}
	password, err := secret.Value(ctx, c.password)
	if err != nil {
		return nil, fmt.Errorf("imap.password: %w", err)
	}
	return a.open(ctx, settings, func(s *session) error { return s.givePassword(a.user, password) })
}

// withTokens tries a second token if the first is refused. One may die before its time, and
// only asking for the next shows whether the login was revoked.
func (a account) withTokens(ctx context.Context, settings Settings, tokens oauth.Source) (*session, error) {
	first, err := tokens.Token(ctx, "")
	if err != nil {
		return nil, err
	}
	s, refusal := a.open(ctx, settings, func(s *session) error { return s.giveToken(a, first) })
	if !errors.Is(refusal, ErrRefused) {
		return s, refusal
	}
	second, err := tokens.Token(ctx, first)
	if err != nil {
		return nil, err
	}
	if second != first {
		s, refusal = a.open(ctx, settings, func(s *session) error { return s.giveToken(a, second) })
	}
	if errors.Is(refusal, ErrRefused) {
		return nil, fmt.Errorf("%w; check the user and that IMAP is allowed, or %s", refusal, tokens.Remedy())
	}
	return s, refusal
}

// open makes a connection for one try at logging in.
func (a account) open(ctx context.Context, settings Settings, prove func(*session) error) (*session, error) {
	s, err := a.connect(ctx, settings)
	if err != nil {
		return nil, err
	}
	if err := s.conn.await(func() error { return prove(s) }); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) givePassword(user, password string) error {
	const oauthRemedy = `give the user "oauth" or "token_command" in imap.accounts`
	caps := s.Caps()
	takesTokens := tokenMechanism(caps) != ""
	var err error
	switch {
	case !caps.Has(imap.CapLoginDisabled):
		err = s.Login(user, password).Wait()
	case caps.Has(imap.AuthCap(plain)):
		err = s.Authenticate(plainProof(user, password))
	case takesTokens:
		return fmt.Errorf("%w; %s", ErrWantsOAuth, oauthRemedy)
	default:
		return errors.New("the server allows no login on this connection (LOGINDISABLED); try imaps://")
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(password) // as LOGIN sends it
	err = explainLogin(err, password, quoted, plainProof(user, password).encoded())
	if !errors.Is(err, ErrRefused) {
		return err
	}
	remedy := "check the user and the password (Gmail, iCloud, Yahoo and Naver want an app password)"
	if takesTokens {
		remedy += ", or " + oauthRemedy
	}
	return fmt.Errorf("%w; %s", err, remedy)
}

func (s *session) giveToken(a account, token string) error {
	caps := s.Caps()
	if caps == nil {
		return errors.New("the connection ended before the login")
	}
	mechanism := tokenMechanism(caps)
	if mechanism == "" {
		return errors.New("the server takes no OAuth token (neither XOAUTH2 nor OAUTHBEARER); give the user a password")
	}
	p := tokenProof(mechanism, a, token)
	return explainLogin(s.Authenticate(p), p.encoded(), token)
}

// explainLogin tells a refusal from a server's own trouble. It keeps nothing of err but
// its words, without the secrets, since a server may repeat what it was sent.
func explainLogin(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	scrub := func(words string) string { return secret.Scrub(words, secrets...) }
	if challenge, ok := errors.AsType[challengeError](err); ok {
		return fmt.Errorf("%w (%s)", ErrRefused, scrub(challenge.Error()))
	}
	answer, answered := errors.AsType[*imap.Error](err)
	switch {
	case !answered:
		return fmt.Errorf("the connection ended during the login: %s", scrub(err.Error()))
	case answer.Code == imap.ResponseCodeUnavailable || answer.Code == imap.ResponseCodeLimit:
		return fmt.Errorf("the server takes no login for now (%s); it will be tried again", scrub(answer.Text))
	}
	return fmt.Errorf("%w (%s)", ErrRefused, scrub(answer.Text))
}
