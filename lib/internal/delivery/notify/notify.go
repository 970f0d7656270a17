// Package notify sends notifications to chat services, webhooks and commands.
// Each call is one attempt; the outbox does the retrying and the pacing.
//
// A notification holds other people's words, so every sender turns off or
// escapes its service's markup, mentions and link previews.
package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// A Channel is a notifier that is set up.
type Channel struct {
	Name string
	// Target identifies the destination. It outlasts a change of token, and may
	// hold a secret.
	Target string
	// Where is safe to print: a host or a program.
	Where string
	// Chat says that a person reads it, so bursts and quiet hours apply.
	Chat     bool
	Notifier triage.Notifier
	// Probe checks the channel without sending a notification.
	Probe func(context.Context) error
}

// HasButtons reports whether the channel shows buttons, and collects their presses.
func (c Channel) HasButtons() bool {
	_, has := c.Notifier.(triage.ButtonNotifier)
	return has
}

// New sets up the named channel from its block in c, and sends nothing. The
// stdout channel is the caller's own.
func New(name string, c config.Channels) (Channel, error) {
	if hasCommand(name, c) {
		return newLazy(name, c)
	}
	return newChannel(name, c)
}

func newChannel(name string, c config.Channels) (Channel, error) {
	switch name {
	case "telegram":
		return newTelegram(c.Telegram)
	case "ntfy":
		return newNtfy(c.Ntfy)
	case "slack":
		return newSlack(c.Slack)
	case "discord":
		return newDiscord(c.Discord)
	case "webhook":
		return newWebhook(c.Webhook)
	case "exec":
		return newCommand(c.Exec)
	}
	names := []string{"stdout", "telegram", "ntfy", "slack", "discord", "webhook", "exec"}
	return Channel{}, fmt.Errorf("channels.notifier: unknown notifier %q; %s", name, suggest.Hint(name, names))
}

// required reads a secret that must be there. what says where to get one.
func required(block, key string, given config.Secret, what string) (string, error) {
	value, err := secret.Value(context.Background(), given)
	if err != nil {
		return "", fmt.Errorf("channels.%s.%s: %w", block, key, err)
	}
	if value == "" {
		return "", fmt.Errorf("channels.%s.%s is missing; set %[2]s, %[2]s_env, %[2]s_file or %[2]s_command to %s",
			block, key, what)
	}
	return value, nil
}

// An endpoint is a secret address.
type endpoint struct {
	transport.Service
	url *url.URL
}

func newEndpoint(block string, secret config.Secret, what string) (endpoint, error) {
	address, err := required(block, "url", secret, what)
	if err != nil {
		return endpoint{}, err
	}
	u, err := transport.ParseURL(address)
	if err != nil {
		return endpoint{}, fmt.Errorf("channels.%s.url: %w", block, err)
	}
	return endpoint{Service: transport.Service{Secrets: transport.SecretsOf(u)}, url: u}, nil
}

// withoutToken is a webhook's address up to its last part, the secret.
func (e endpoint) withoutToken() string {
	return e.url.Host + path.Dir(path.Clean(e.url.Path))
}

func postJSON[T any](ctx context.Context, e endpoint, payload T) (transport.Reply, error) {
	body, err := jsonl.Marshal(payload)
	if err != nil {
		return transport.Reply{}, err
	}
	return e.Do(ctx, http.MethodPost, e.url, http.Header{"Content-Type": {"application/json"}}, body)
}

// foreignReply is the error for a success that is not the service's own, as
// from a login page. Nobody can tell whether the message went anywhere.
func foreignReply(service, key string) error {
	err := errors.New("the answer is not from " + service + "; check channels." + key)
	return &triage.DeliveryError{Err: err, Unknown: true}
}
