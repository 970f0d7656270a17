package calendar

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
)

// A login says who makes a request. It looks nothing up until there is one to make.
type login interface {
	// header returns the Authorization header, which is "" for a server that wants none.
	// If the server has just refused one, that is refused, and it tries to get another.
	header(ctx context.Context, refused string) (string, error)
	// remedy says what to do when the server takes none.
	remedy() string
}

func newLogin(c config.CalDAV, address *url.URL) (login, error) {
	tokens, err := oauth.NewSource(c.Token, c.OAuth)
	if err != nil {
		return nil, err
	}
	if tokens != nil && !oauth.IsPrivate(address.String()) {
		return nil, errors.New("channels.caldav.url must start with https://, or the token could be read on its way")
	}
	if tokens != nil {
		return tokenLogin{tokens: tokens}, nil
	}
	l := &passwordLogin{user: cmp.Or(c.User, address.User.Username()), password: c.Password}
	if !l.password.IsSet() {
		l.password.Literal, _ = address.User.Password()
	}
	switch {
	case l.user != "" && !l.password.IsSet():
		return nil, errors.New("channels.caldav.password is missing; " +
			"set password, password_env, password_file or password_command, or else oauth")
	case l.user == "" && l.password.IsSet():
		return nil, errors.New("channels.caldav.user is missing; give the name that goes with the password")
	}
	if err := secret.Check(l.password); err != nil {
		return nil, fmt.Errorf("channels.caldav.password: %w", err)
	}
	return l, nil
}

// A passwordLogin keeps its password until it is refused, since one event takes several requests.
type passwordLogin struct {
	user     string
	password config.Secret

	mu   sync.Mutex
	last string
}

func (l *passwordLogin) header(ctx context.Context, refused string) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isGood := l.last != "" && l.last != refused
	if isGood || l.user == "" {
		return l.last, nil
	}
	password, err := secret.Value(ctx, l.password)
	if err != nil {
		return "", fmt.Errorf("channels.caldav.password: %w", err)
	}
	l.last = "Basic " + base64.StdEncoding.EncodeToString([]byte(l.user+":"+password))
	return l.last, nil
}

func (*passwordLogin) remedy() string {
	return "check channels.caldav.user and password; many services want an app password, and Google wants oauth"
}

type tokenLogin struct{ tokens oauth.Source }

func (l tokenLogin) header(ctx context.Context, refused string) (string, error) {
	const scheme = "Bearer "
	token, err := l.tokens.Token(ctx, strings.TrimPrefix(refused, scheme))
	return scheme + token, err
}

func (l tokenLogin) remedy() string { return l.tokens.Remedy() }
