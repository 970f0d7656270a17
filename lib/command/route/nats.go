package route

import (
	"context"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/heartbeat"
	"github.com/judge/judge/lib/internal/serve/natsio"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// window is how many records may wait for a commit. There is one route worker,
// so holding many starves nobody.
const window = 5000

// work is the program's main job with either end on NATS.
func work(s *shell.Session, set filterSettings, opts pipeline.RouteOptions, heart *heartbeat.Heart) (err error) {
	ends := *set.ends
	ends.Window = window
	ends.MaxBytes = maxRecord
	ends.KeepOutput = true
	ends.Owner = func() (id string, err error) {
		err = set.State.Update(func(tx *store.Tx) error { // not View, which makes no file
			id = tx.FileID()
			return nil
		})
		return id, err
	}
	ctx := s.Ctx
	var next nextRecord
	if ends.From == nil {
		var stop context.CancelFunc
		ctx, stop = withGrace(s)
		defer stop()
		next, err = readJudged(s, set.Preset)
		if err != nil {
			return err
		}
	}
	stage, err := natsio.Open(ctx, ends)
	if err != nil {
		return busflags.Usage(err)
	}
	defer stage.Close()
	if stage.Out != nil {
		opts = publishing(opts, stage.Out)
	}
	if stage.In != nil {
		opts = acknowledging(opts, stage.In)
		next = receive(s, stage.In, set.Preset)
	}
	if stage.In != nil && heart != nil {
		heart.IsConnected = stage.IsConnected
	}
	return run(ctx, s, opts, next, heart)
}

// publishing puts out in the place of stdout. A record stays owed until the
// stream has it, whatever other channels there are: a program reads it.
func publishing(opts pipeline.RouteOptions, out *natsio.Publisher) pipeline.RouteOptions {
	opts.OutputNotifies = true
	opts.Output = func(records []triage.Record) error {
		for _, r := range records {
			if err := out.Add(record.Append(nil, &r), "", r.Origin); err != nil {
				return err
			}
		}
		return out.Flush()
	}
	return opts
}

// acknowledging settles each record once it is committed and output.
func acknowledging(opts pipeline.RouteOptions, in *natsio.Consumer) pipeline.RouteOptions {
	opts.OnError = in.Fail
	opts.Committed = func(records []triage.Record) error {
		for _, r := range records {
			in.Ack(r.Origin.Line)
		}
		return nil
	}
	return opts
}

func receive(s *shell.Session, in *natsio.Consumer, preset triage.Preset) nextRecord {
	layout := record.Layout{Zone: s.Zone}
	count := 0
	return func(ctx context.Context) (triage.Record, error) {
		got, err := in.Next(ctx)
		if err != nil {
			return triage.Record{}, err
		}
		count++
		s.Progress(count)
		r, err := layout.Judged(got.Raw, preset)
		if err != nil {
			return r, got.Bad(err)
		}
		got.Complete(&r.Message, s.Zone)
		r.Cursor = "" // a stream keeps no order, so a position in it says nothing of those before
		return r, nil
	}
}
