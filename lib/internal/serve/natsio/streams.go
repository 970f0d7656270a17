package natsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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
		stream, err := c.createStream(ctx, config) // workers that race ask for the same, and all succeed
		return stream, explain(err, what)
	case 1:
		stream, err := c.js.Stream(ctx, names[0])
		return stream, explain(err, what)
	}
	return nil, refusef("%s is spread over the streams %s; narrow the subject, or add ?stream=NAME",
		subject, strings.Join(names, ", "))
}

// createStream gives a stream a size only if the account demands one.
func (c *conn) createStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := c.js.CreateStream(ctx, config)
	if !hasCode(err, codeMaxBytesRequired) {
		return stream, err
	}
	account, err := c.js.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	config.MaxBytes = streamSize(account)
	return c.js.CreateStream(ctx, config)
}

// streamSize is a share of the account's storage. The server reserves all of it at once, and
// a pipeline has up to five streams. It depends on the limits alone, so that workers agree.
func streamSize(account *jetstream.AccountInfo) int64 {
	const (
		most   = 1 << 30
		shares = 8
	)
	limits := account.Limits
	if tier, isTiered := account.Tiers["R1"]; isTiered {
		limits = tier.Limits
	}
	size := int64(most)
	for _, limit := range []int64{limits.MaxStore / shares, limits.StoreMaxStreamBytes} {
		if limit > 0 {
			size = min(size, limit)
		}
	}
	return size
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

// How a server refuses what is over the limits of an account, or its own.
const (
	codeAccountResources jetstream.ErrorCode = 10002
	codeTooManyConsumers jetstream.ErrorCode = 10026
	codeTooManyStreams   jetstream.ErrorCode = 10027
	codeStorageResources jetstream.ErrorCode = 10047
	codeMaxBytesRequired jetstream.ErrorCode = 10113
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, api.ErrorCode)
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
	case hasCode(err, codeTooManyStreams, codeTooManyConsumers):
		return fmt.Errorf("%s: %w; raise that limit of the account, or remove one that is not in use", what, err)
	case hasCode(err, codeAccountResources, codeStorageResources):
		return fmt.Errorf("%s: %w; give JetStream more storage, or create the stream yourself with a max_bytes that fits",
			what, err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s: no answer from JetStream; "+
			"check that this user may publish to $JS.API.> and subscribe to _INBOX.>", what)
	}
	return fmt.Errorf("%s: %w", what, err)
}
