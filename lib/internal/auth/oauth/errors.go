package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/judge/judge/lib/internal/auth/secret"
)

// ErrLoginNeeded matches the errors that last until a person logs in.
var ErrLoginNeeded = errors.New("a login is needed")

type loginNeededError struct{ cause, remedy string }

func (e loginNeededError) Error() string { return e.cause + "; " + e.remedy }

func (loginNeededError) Unwrap() error { return ErrLoginNeeded }

func (l *Login) loginNeeded(cause string) error {
	return loginNeededError{cause: cause, remedy: l.Remedy()}
}

// ErrUnavailable is wrapped by a failure that says nothing about the login itself.
var ErrUnavailable = errors.New("the provider is not answering")

// A refusal is a provider's considered no, in the terms of RFC 6749 §5.2.
type refusal struct {
	code        string
	description string
}

func (r refusal) Error() string {
	return strings.TrimSuffix(r.code+": "+r.description, ": ")
}

// failureOf turns an error of the library, which may quote the whole answer, into a
// refusal or into ErrUnavailable.
func failureOf(err error, secrets ...string) error {
	scrub := func(words string) string { return secret.Scrub(words, secrets...) }
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return fmt.Errorf("%w (%s)", ErrUnavailable, scrub(err.Error()))
	}
	status := answer.Response.StatusCode
	isBusy := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		answer.ErrorCode == "temporarily_unavailable" || answer.ErrorCode == "server_error"
	if isBusy || answer.ErrorCode == "" { // without a code it is a proxy's page, or the like
		return fmt.Errorf("%w (HTTP %d)", ErrUnavailable, status)
	}
	description, _, _ := strings.Cut(answer.ErrorDescription, "\n") // Microsoft's trace ids follow
	return refusal{code: scrub(answer.ErrorCode), description: scrub(description)}
}

// explainRenewal says why a refresh token brought no access token. The token is kept
// whatever the reason, so that a provider's mistake mends itself.
func (l *Login) explainRenewal(err error, secrets ...string) error {
	err = failureOf(err, secrets...)
	r, refused := errors.AsType[refusal](err)
	switch {
	case !refused:
		return fmt.Errorf("cannot renew the login for now: %w; it will be tried again", err)
	case r.isOfClient():
		return l.clientRefused(r)
	}
	// An alert has little room, so the description is left out for the remedy's sake.
	return l.loginNeeded("the login was revoked or has expired (" + r.code + ")")
}

func (r refusal) isOfClient() bool {
	switch r.code {
	case "invalid_client", "unauthorized_client", "deleted_client", "disabled_client", "invalid_request":
		return true
	}
	return false
}

func (l *Login) clientRefused(r refusal) error {
	return fmt.Errorf("the provider refused the client; check oauth.%s.client_id and client_secret (%w)", l.settings.Name, r)
}

func (l *Login) explainConsent(err error) error {
	r, refused := errors.AsType[refusal](err)
	switch {
	case !refused:
		return err
	case r.isOfClient():
		return l.clientRefused(r)
	}
	return fmt.Errorf("the login was not allowed (%w); run this again, or ask whoever manages the account", r)
}
