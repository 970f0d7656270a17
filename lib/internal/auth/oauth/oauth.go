// Package oauth gets OAuth 2 access tokens, with a client that the user has registered,
// and keeps them fresh. Its errors never hold a token.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
)

const (
	requestTimeout = 30 * time.Second
	// renewAhead is how long before its end an access token is replaced.
	renewAhead = 2 * time.Minute
)

// A Source gives access tokens.
type Source interface {
	// Token returns one to use now. If a server has just refused one, that is refused,
	// and Token tries to get another.
	Token(ctx context.Context, refused string) (string, error)
	// Remedy says what to do when a server takes none of them.
	Remedy() string
}

// NewSource returns the source for whichever of the two is set, or nil for neither.
// It looks nothing up.
func NewSource(token config.Secret, login config.Login) (Source, error) {
	switch {
	case login.IsSet():
		return New(login)
	case token.IsSet():
		return external{token: token}, nil
	}
	return nil, nil
}

// An external source is another program's, such as oama's or pizauth's.
type external struct{ token config.Secret }

func (e external) Token(ctx context.Context, _ string) (string, error) {
	token, err := secret.Value(ctx, e.token)
	if err != nil {
		return "", fmt.Errorf("token: %w", err)
	}
	return token, nil
}

func (external) Remedy() string { return "log in again with the program that gives the token" }

// A Login is one account's consent to the user's client. It is a Source.
type Login struct {
	settings config.Login
	provider provider
	file     tokenFile
}

// New checks the settings, and touches neither disk nor network.
func New(settings config.Login) (*Login, error) {
	// These are pasted from a web page.
	client := &settings.Client
	for _, text := range []*string{&client.Provider, &client.ClientID, &client.Tenant} {
		*text = strings.TrimSpace(*text)
	}
	p, err := providerOf(settings.Client)
	if err != nil {
		return nil, fmt.Errorf("oauth.%s.%w", settings.Name, err)
	}
	return &Login{settings: settings, provider: p, file: tokenFile(settings.Client.Tokens)}, nil
}

// Remedy implements Source.
func (l *Login) Remedy() string {
	command := "judge-classify login " + l.settings.Name
	file, err := filepath.Abs(l.settings.ConfigFile)
	if err == nil && file != config.DefaultFile() {
		command += " --config " + shellWord(file)
	}
	return "run: " + command
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n'\"\\$`&;|<>()*?[]{}#!") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Token implements Source. Many processes may call it at once: one renews, and the
// others find its token.
func (l *Login) Token(ctx context.Context, refused string) (string, error) {
	kept, err := l.read()
	if err != nil || kept.lasts(renewAhead, refused) {
		return kept.Access, err
	}
	unlock, err := l.file.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	kept, err = l.read()
	if err != nil || kept.lasts(renewAhead, refused) {
		return kept.Access, err
	}
	renewed, err := l.renew(ctx, kept)
	if errors.Is(err, ErrUnavailable) && kept.lasts(0, refused) {
		return kept.Access, nil
	}
	return renewed, err
}

func (l *Login) read() (tokens, error) {
	kept, err := l.file.read()
	if errors.Is(err, errNoTokens) {
		return tokens{}, l.loginNeeded("not logged in")
	}
	if err != nil {
		return tokens{}, err
	}
	// A refresh token goes back only to whoever gave it.
	if kept.ClientID != l.settings.Client.ClientID || kept.TokenURL != l.provider.endpoint.TokenURL {
		return tokens{}, l.loginNeeded("the login was made for another client or provider")
	}
	return kept, nil
}

// renew spends the refresh token. A provider may take each only once and answer with the
// next, so that answer must not be lost. The file must be locked.
func (l *Login) renew(ctx context.Context, kept tokens) (string, error) {
	client, err := l.client(ctx)
	if err != nil {
		return "", err
	}
	// A disk that is full or read-only is found while the token is still unspent.
	if err := l.file.write(kept); err != nil {
		return "", err
	}
	ctx = withHTTP(context.WithoutCancel(ctx))
	token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: kept.Refresh}).Token()
	if err != nil {
		return "", l.explainRenewal(err, kept.Refresh, client.ClientSecret)
	}
	return token.AccessToken, l.save(token)
}

func (l *Login) save(token *oauth2.Token) error {
	return l.file.write(tokens{
		ClientID: l.settings.Client.ClientID,
		TokenURL: l.provider.endpoint.TokenURL,
		Refresh:  token.RefreshToken, // the library repeats the old one if there is no new one
		Access:   token.AccessToken,
		Expiry:   token.Expiry,
	})
}

func (l *Login) client(ctx context.Context) (*oauth2.Config, error) {
	clientSecret, err := secret.Value(ctx, l.settings.Client.ClientSecret)
	if err != nil {
		return nil, fmt.Errorf("oauth.%s.client_secret: %w", l.settings.Name, err)
	}
	return &oauth2.Config{ClientID: l.settings.Client.ClientID, ClientSecret: clientSecret, Endpoint: l.provider.endpoint}, nil
}

// withHTTP gives the library a client that follows no redirect, which could carry a token elsewhere.
func withHTTP(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}
