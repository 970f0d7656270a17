package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/triage"
)

// secretsOf returns the secrets in a channel's block, by their keys.
func secretsOf(name string, c *config.Channels) map[string]*config.Secret {
	return map[string]map[string]*config.Secret{
		"telegram": {"token": &c.Telegram.Token},
		"ntfy":     {"url": &c.Ntfy.URL, "token": &c.Ntfy.Token, "reply_topic": &c.Ntfy.ReplyTopic},
		"slack":    {"url": &c.Slack.URL},
		"discord":  {"url": &c.Discord.URL},
		"webhook":  {"url": &c.Webhook.URL},
	}[name]
}

func hasCommand(name string, c config.Channels) bool {
	for _, s := range secretsOf(name, &c) {
		if s.IsCommand() {
			return true
		}
	}
	return false
}

// newLazy sets up a channel that has a secret from a command, which most runs have no
// need to run. What can be told without it comes from a channel with stand-ins for those
// secrets. So where the address is one of them, the command identifies the destination.
func newLazy(name string, c config.Channels) (Channel, error) {
	standIns := c
	where := ""
	for key, s := range secretsOf(name, &standIns) {
		if !s.IsCommand() {
			continue
		}
		if err := secret.Check(*s); err != nil {
			return Channel{}, fmt.Errorf("channels.%s.%s: %w", name, key, err)
		}
		standIn := triage.Hash(s.Command...)
		if key == "url" {
			standIn = "https://" + standIn + ".invalid/topic"
			where = "the address from " + s.Command[0]
		}
		*s = config.Secret{Literal: standIn}
	}
	channel, err := newChannel(name, standIns)
	if err != nil {
		return Channel{}, err
	}
	l := lazy{channel: &secret.Lazy[Channel]{Make: func(ctx context.Context) (Channel, error) { return lookUp(ctx, name, c) }}}
	channel.Where = cmp.Or(where, channel.Where)
	channel.Probe = l.probe
	if channel.HasButtons() {
		channel.Notifier = lazyButtons{lazy: l}
	} else {
		channel.Notifier = l
	}
	return channel, nil
}

// lookUp runs a channel's commands, and sets it up with what they print.
func lookUp(ctx context.Context, name string, c config.Channels) (Channel, error) {
	for key, s := range secretsOf(name, &c) {
		value, err := secret.Value(ctx, *s)
		if err != nil {
			return Channel{}, fmt.Errorf("channels.%s.%s: %w", name, key, err)
		}
		*s = config.Secret{Literal: value}
	}
	return newChannel(name, c)
}

type lazy struct{ channel *secret.Lazy[Channel] }

func (l lazy) use(ctx context.Context, call func(Channel) error) error {
	channel, err := l.channel.Get(ctx)
	if err != nil {
		// Permanent, so that nobody is asked for a passphrase again and again.
		return &triage.DeliveryError{Err: err, Permanent: ctx.Err() == nil}
	}
	err = call(channel)
	if failure, ok := errors.AsType[*triage.DeliveryError](err); ok && failure.Permanent {
		l.channel.Forget()
	}
	return err
}

func (l lazy) Notify(ctx context.Context, n triage.Notification) (id string, err error) {
	err = l.use(ctx, func(c Channel) (err error) {
		id, err = c.Notifier.Notify(ctx, n)
		return err
	})
	return id, err
}

func (l lazy) probe(ctx context.Context) error {
	return l.use(ctx, func(c Channel) error { return c.Probe(ctx) })
}

// lazyButtons is for a channel whose stand-in has buttons, and so has them itself.
type lazyButtons struct{ lazy }

func (l lazyButtons) Collect(ctx context.Context, cursor string, wait time.Duration, take triage.TakePresses) error {
	return l.use(ctx, func(c Channel) error {
		return c.Notifier.(triage.ButtonNotifier).Collect(ctx, cursor, wait, take)
	})
}

func (l lazyButtons) Withdraw(ctx context.Context, deliveryID string, n triage.Notification) error {
	return l.use(ctx, func(c Channel) error {
		return c.Notifier.(triage.ButtonNotifier).Withdraw(ctx, deliveryID, n)
	})
}
