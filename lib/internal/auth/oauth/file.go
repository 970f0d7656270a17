package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/judge/judge/lib/internal/plumbing/durable"
)

const (
	// lockTimeout outlasts a holder that runs a command for the client's secret and then a request.
	lockTimeout = 2 * time.Minute
	lockPoll    = 20 * time.Millisecond
)

// tokens are what a login keeps between runs.
type tokens struct {
	ClientID string `json:"client_id"`
	TokenURL string `json:"token_url"`
	Refresh  string `json:"refresh_token"`
	Access   string `json:"access_token"`
	// Expiry is zero if the provider gave none. The access token then serves until it is refused.
	Expiry time.Time `json:"expiry,omitzero"`
}

// lasts reports whether the access token can be used for so much longer.
func (t tokens) lasts(span time.Duration, refused string) bool {
	hasTime := t.Expiry.IsZero() || time.Until(t.Expiry) > span
	return t.Access != "" && t.Access != refused && hasTime
}

// A tokenFile is the path of one login's tokens. It is replaced whole, so only writers lock it.
type tokenFile string

var errNoTokens = errors.New("no tokens")

func (f tokenFile) read() (tokens, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return tokens{}, errNoTokens
	}
	if err != nil {
		return tokens{}, fmt.Errorf("cannot read the login's tokens: %w; check the file's owner", err)
	}
	var t tokens
	if json.Unmarshal(data, &t) != nil || t.Refresh == "" {
		return tokens{}, errNoTokens // only a new login mends it
	}
	return t, nil
}

func (f tokenFile) write(t tokens) error {
	data, err := json.Marshal(t)
	if err != nil {
		return err
	}
	if err := durable.WriteFile(string(f), append(data, '\n')); err != nil {
		return unwritable(err)
	}
	return nil
}

// lock is released by the system if the process dies.
func (f tokenFile) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return nil, unwritable(err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(string(f) + ".lock")
	_, err = lock.TryLockContext(ctx, lockPoll)
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("another run holds %s: %w", lock.Path(), err)
	}
	if err != nil {
		return nil, unwritable(err)
	}
	return func() { lock.Close() }, nil
}

func unwritable(err error) error {
	return fmt.Errorf(`cannot save the login's tokens: %w; make room, or set its "tokens" to a file that can be written`, err)
}

// checkPlace finds, before a person is troubled, whether tokens can be kept at this path.
// A mistyped one must not replace a file of the user's.
func (f tokenFile) checkPlace(ctx context.Context) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	data, err := os.ReadFile(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unwritable(err)
	}
	isOurs := bytes.HasPrefix(data, []byte(`{"client_id":`)) // even if it is cut short
	if len(bytes.Trim(data, "\x00 \r\n")) > 0 && !isOurs {
		return fmt.Errorf(`%s holds something other than tokens; remove it, or set the login's "tokens" to another file`, f)
	}
	return nil
}
