package natsio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// ownerKey is the entry of a consumer's metadata that has its state file's id.
	ownerKey = "judge_state_file"
	// maxAckPending is far above the server's default of 1,000. Each worker
	// has its own window, so this limit only caps the number of workers.
	maxAckPending = 100_000
)

// How a work queue refuses a second consumer of a subject.
const (
	codeSecondUnfiltered jetstream.ErrorCode = 10099
	codeFilterTaken      jetstream.ErrorCode = 10100
)

// codeTooManyPending refuses a MaxAckPending over the limit of the server or the account.
const codeTooManyPending jetstream.ErrorCode = 10121

// bind returns the durable consumer that the workers of a stage share.
func (c *Consumer) bind(ctx context.Context) (jetstream.Consumer, error) {
	ctx, done := c.request(ctx, requestTimeout)
	defer done()
	stream, err := c.source(ctx)
	if err != nil {
		return nil, err
	}
	owner := ""
	if c.opts.Owner != nil {
		if owner, err = c.opts.Owner(); err != nil {
			return nil, err
		}
	}
	name := cmp.Or(c.opts.From.consumer, nameFor(c.opts.Program, c.opts.From.subject))
	what := fmt.Sprintf("the consumer %s of the stream %s", name, stream.CachedInfo().Config.Name)
	consumer, err := stream.Consumer(ctx, name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = c.create(ctx, stream, name, owner)
	}
	if err == nil {
		err = c.check(consumer.CachedInfo().Config, stream.CachedInfo().Config)
	}
	if errors.Is(err, jetstream.ErrNotPullConsumer) {
		err = refusef("it pushes; name a pull consumer with ?consumer=NAME")
	}
	if err == nil && owner != "" {
		err = c.claim(ctx, stream, consumer.CachedInfo().Config, owner)
	}
	return consumer, explain(err, what)
}

func (c *Consumer) source(ctx context.Context) (jetstream.Stream, error) {
	name := c.opts.From.stream
	if name == "" {
		return c.stream(ctx, workQueue(c.opts.From.subject))
	}
	stream, err := c.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config := workQueue(c.opts.From.subject)
		config.Name = name
		stream, err = c.createStream(ctx, config)
	}
	return stream, explain(err, "the stream "+name)
}

func (c *Consumer) create(
	ctx context.Context, stream jetstream.Stream, name, owner string,
) (jetstream.Consumer, error) {
	config := jetstream.ConsumerConfig{
		Durable:       name,
		FilterSubject: c.opts.From.subject,
		AckPolicy:     jetstream.AckExplicitPolicy,
		MaxAckPending: cmp.Or(stream.CachedInfo().Config.ConsumerLimits.MaxAckPending, maxAckPending),
	}
	if owner != "" {
		config.Metadata = map[string]string{ownerKey: owner}
	}
	consumer, err := stream.CreateConsumer(ctx, config)
	if hasCode(err, codeTooManyPending) {
		config.MaxAckPending = 0 // the server then fills in what it allows
		consumer, err = stream.CreateConsumer(ctx, config)
	}
	if errors.Is(err, jetstream.ErrConsumerExists) {
		return stream.Consumer(ctx, name) // another worker was quicker
	}
	if hasCode(err, codeSecondUnfiltered, codeFilterTaken) {
		return nil, refusef("another consumer already has this subject, and a work queue allows one; " +
			"check the subject, or join that one with ?consumer=NAME")
	}
	return consumer, err
}

// check refuses a consumer of the user's that would lose records or loop.
func (c *Consumer) check(config jetstream.ConsumerConfig, stream jetstream.StreamConfig) error {
	reads := func(subject string) bool {
		takes := func(filter string) bool { return matches(filter, subject) }
		unfiltered := config.FilterSubject == "" && len(config.FilterSubjects) == 0
		return slices.ContainsFunc(stream.Subjects, takes) &&
			(unfiltered || takes(config.FilterSubject) || slices.ContainsFunc(config.FilterSubjects, takes))
	}
	if config.AckPolicy != jetstream.AckExplicitPolicy || config.HeadersOnly {
		return refusef("it must deliver whole messages and take an explicit ack for each; " +
			"name another with ?consumer=NAME")
	}
	from := c.opts.From
	to := c.opts.To
	readsOutput := to != nil && from.sameServer(to) && reads(to.subject)
	if readsOutput || reads(from.rejects) {
		return refusef("it would read this worker's own output or rejects; give it the filter %s", from.subject)
	}
	return nil
}

// claim ties a consumer to one state file. A second file would get a share of
// the records, so neither would know every repeat or all that is pending.
func (c *Consumer) claim(
	ctx context.Context, stream jetstream.Stream, config jetstream.ConsumerConfig, owner string,
) error {
	current := config.Metadata[ownerKey]
	if current == owner {
		return nil
	}
	if current != "" && current != c.opts.From.takeover {
		return refusef("it serves the state file with the id %s, and this one is %s; "+
			"pass --db with that file or its backup, "+
			"or, if it is gone for good, stop its worker and add ?takeover=%[1]s to --from", current, owner)
	}
	if config.Metadata == nil {
		config.Metadata = map[string]string{}
	}
	config.Metadata[ownerKey] = owner
	consumer, err := stream.UpdateConsumer(ctx, config)
	if err == nil && consumer.CachedInfo().Config.Metadata[ownerKey] != owner {
		return refusef("this server cannot remember its state file; upgrade to nats-server 2.10 or later")
	}
	return err
}
