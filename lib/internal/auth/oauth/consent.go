package oauth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/judge/judge/lib/internal/auth/secret"
)

// consentTimeout is how long a person is waited for.
const consentTimeout = 15 * time.Minute

// Uses are what a login is asked to allow.
type Uses struct {
	Mail     bool
	Calendar bool
}

func (l *Login) scopes(uses Uses) []string {
	if own := l.settings.Client.Scopes; len(own) > 0 {
		return own
	}
	var scopes []string
	if uses.Calendar {
		scopes = append(scopes, l.provider.calendarScopes...)
	}
	if uses.Mail || len(scopes) == 0 {
		scopes = append(scopes, l.provider.mailScopes...)
	}
	return scopes
}

// HasBrowserFlow reports whether InBrowser can be used.
func (l *Login) HasBrowserFlow() bool { return l.provider.endpoint.AuthURL != "" }

// HasDeviceFlow reports whether OnAnotherDevice can be used.
func (l *Login) HasDeviceFlow() bool { return l.provider.endpoint.DeviceAuthURL != "" }

// OnAnotherDevice logs in by the device flow of RFC 8628. show tells the person
// where to go, and the code to enter there.
func (l *Login) OnAnotherDevice(ctx context.Context, uses Uses, show func(address, code string)) error {
	return l.consent(ctx, uses, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		device, err := client.DeviceAuth(ctx)
		if err != nil {
			return nil, failureOf(err, client.ClientSecret)
		}
		if device.DeviceCode == "" || device.Interval < 0 {
			return nil, errors.New("the answer is not a device code; check device_url")
		}
		show(secret.Scrub(device.VerificationURI), secret.Scrub(device.UserCode))
		token, err := client.DeviceAccessToken(ctx, device)
		hasExpired := !device.Expiry.IsZero() && time.Now().After(device.Expiry)
		if err != nil && hasExpired {
			return nil, errors.New("the code has expired; run this again for a new one")
		}
		if err != nil {
			return nil, failureOf(err, client.ClientSecret, device.DeviceCode)
		}
		return token, nil
	})
}

// A flow gets a person's consent, and the first tokens.
type flow func(context.Context, *oauth2.Config) (*oauth2.Token, error)

// consent runs a flow and saves its tokens. If it fails, an earlier login stays as it was.
func (l *Login) consent(ctx context.Context, uses Uses, run flow) error {
	client, err := l.client(ctx)
	if err != nil {
		return err
	}
	client.Scopes = l.scopes(uses)
	if err := l.file.checkPlace(ctx); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(withHTTP(ctx), consentTimeout)
	defer cancel()
	token, err := run(waiting, client)
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("stopped before the login was finished") // which, unlike a stopped filter, is a failure
	case err != nil && waiting.Err() != nil:
		return fmt.Errorf("nobody logged in within %.0f minutes; run this again", consentTimeout.Minutes())
	case err != nil:
		return l.explainConsent(err)
	}
	if err := l.checkGrant(token, client.Scopes); err != nil {
		return err
	}
	unlock, err := l.file.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return l.save(token)
}

// checkGrant finds now what would otherwise fail later, with nobody watching.
func (l *Login) checkGrant(token *oauth2.Token, asked []string) error {
	if token.RefreshToken == "" {
		return fmt.Errorf("the provider gave no refresh token, so the login would not last; "+
			`add "offline_access" to oauth.%s.scopes`, l.settings.Name)
	}
	granted, _ := token.Extra("scope").(string)
	if granted == "" || !l.provider.grantsInPart {
		return nil
	}
	for _, scope := range slices.Concat(l.provider.mailScopes, l.provider.calendarScopes) {
		if slices.Contains(asked, scope) && !slices.Contains(strings.Fields(granted), scope) {
			return fmt.Errorf("access to %s was not allowed; run this again and tick every box", scope)
		}
	}
	return nil
}
