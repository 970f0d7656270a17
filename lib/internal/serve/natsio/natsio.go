// Package natsio puts NATS JetStream in the place of a stage's stdin and stdout.
//
// A record is held from its delivery until the stage says that its result is
// safe, and only then acknowledged. Whatever fails before that, JetStream
// delivers it again, and the route stage knows a repeat.
package natsio

import (
	"context"
	"errors"
	"fmt"
)

// Options set up a Stage. From or To may be nil.
type Options struct {
	// Program names the connection and the consumer.
	Program  string
	From, To *Address
	// Window is the most records that this worker holds at once. What it does
	// not hold, other workers can take.
	Window int
	// MaxBytes is the limit on a record; 0 is the usual one.
	MaxBytes int
	// Owner, if set, identifies the one state file that the consumer serves.
	Owner func() (id string, err error)
	// KeepOutput says that To is read by the user's programs and not by the
	// next stage, so a new stream for it is no work queue.
	KeepOutput bool

	// Fail is told of each rejected record, and Warn of trouble that may pass.
	Fail func(error)
	Warn func(string)
}

// A Stage is the two ends of one worker. An end that is not on NATS is nil.
type Stage struct {
	In  *Consumer
	Out *Publisher

	from, to *conn
}

// Open connects, and creates whatever stream or consumer is missing. When ctx
// ends, In takes no more records and Out stops retrying; Close must follow.
func Open(ctx context.Context, opts Options) (_ *Stage, err error) {
	bothOnOneServer := opts.From != nil && opts.To != nil && opts.From.sameServer(opts.To)
	if bothOnOneServer && matches(opts.From.subject, opts.To.subject) {
		return nil, refusef("--from would read what --to writes; give each its own subject")
	}
	s := new(Stage)
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.connect(opts); err != nil {
		return nil, err
	}
	rejects := s.rejects(opts)
	if opts.To != nil {
		if s.Out, err = newPublisher(ctx, s.to, opts, rejects); err != nil {
			return nil, err
		}
	}
	if opts.From != nil {
		if s.In, err = newConsumer(ctx, s.from, opts, rejects); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Stage) connect(opts Options) (err error) {
	if opts.From != nil {
		if s.from, err = dial(opts.From, opts); err != nil {
			return err
		}
	}
	if opts.To == nil {
		return nil
	}
	if opts.From != nil && opts.From.server == opts.To.server {
		s.to = s.from
		return nil
	}
	s.to, err = dial(opts.To, opts)
	return err
}

// IsConnected reports whether the server of each end is there.
func (s *Stage) IsConnected() bool {
	isUp := func(c *conn) bool { return c == nil || c.nc.IsConnected() }
	return isUp(s.from) && isUp(s.to)
}

// rejects gives a stage one place for them, named after its input if it can be.
func (s *Stage) rejects(opts Options) rejects {
	if opts.From != nil {
		return rejects{conn: s.from, subject: opts.From.rejects}
	}
	return rejects{conn: s.to, subject: opts.To.rejects}
}

// Close hands back every record that is still held, and disconnects.
func (s *Stage) Close() {
	if s.In != nil {
		s.In.close()
	}
	s.from.close()
	s.to.close()
}

// A refusal is a fault in the set-up, which trying again cannot mend.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// IsRefusal reports whether err needs another command line or server set-up.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }
