package natsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// workQueue is the stream between two stages. It keeps a record until that is
// acknowledged, and when it is full it refuses new ones rather than drop old ones.
func workQueue(subject string) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:      nameFor("JUDGE", subject),
		Subjects:  []string{subject},
		Storage:   jetstream.FileStorage,
		Retention: jetstream.WorkQueuePolicy,
		Discard:   jetstream.DiscardNew,
	}
}

// archive is a stream that any number of readers may look through. An age of 0
// keeps its records for ever.
func archive(subject string, age time.Duration) jetstream.StreamConfig {
	config := workQueue(subject)
	config.Retention = jetstream.LimitsPolicy
	config.MaxAge = age
	return config
}

// stream returns the stream that has config's subject, as it is. Only if there
// is none does it create one.
func (c *conn) stream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	subject := config.Subjects[0]
	var names []string
	list := c.js.StreamNames(ctx, jetstream.WithStreamListSubject(subject))
	for name := range list.Name() {
		names = append(names, name)
	}
	what := "the stream for " + subject
	if err := cmp.Or(list.Err(), ctx.Err()); err != nil {
		return nil, explain(err, what)
	}
	switch len(names) {
	case 0:
		stream, err := c.js.CreateStream(ctx, config) // workers that race ask for the same, and all succeed
		return stream, explain(err, what)
	case 1:
		stream, err := c.js.Stream(ctx, names[0])
		return stream, explain(err, what)
	}
	return nil, refusef("%s is spread over the streams %s; narrow the subject, or add ?stream=NAME",
		subject, strings.Join(names, ", "))
}

// room is the most that one message to a stream can carry, beside our headers.
func (c *conn) room(stream jetstream.Stream) int {
	const headers = 128
	limit := int(c.nc.MaxPayload())
	if own := int(stream.CachedInfo().Config.MaxMsgSize); own > 0 {
		limit = min(limit, own)
	}
	return limit - headers
}

// explain gives an error of JetStream's API its object and a remedy.
func explain(err error, what string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrNoResponders),
		errors.Is(err, jetstream.ErrJetStreamNotEnabled),
		errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("%s: JetStream does not answer; "+
			"start nats-server with -js, and enable it for this account", what)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s: no answer from JetStream; "+
			"check that this user may publish to $JS.API.> and subscribe to _INBOX.>", what)
	}
	return fmt.Errorf("%s: %w", what, err)
}
