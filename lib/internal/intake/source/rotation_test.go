package source

import (
	"context"
	"os"
	"testing"
	"time"
)

// overtaken is a log to which something happens just after it is opened.
type overtaken struct {
	disk
	meanwhile func()
}

func (o *overtaken) scan(ctx context.Context, f *feed) error {
	current, err := openFile(o.path)
	if err != nil {
		return err
	}
	o.meanwhile()
	return o.log.scan(ctx, f, o.path, current)
}

func TestRotationJustAfterTheLogIsOpened(t *testing.T) {
	for name, rotate := range map[string]func(*rig){
		"copy and truncate": func(r *rig) { r.copyTruncate("chat.log", "chat.log.1") },
		"rename":            func(r *rig) { r.rename("chat.log", "chat.log.1") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "chat.log")
			r.opts.Lines = true
			r.write("chat.log", "one\n")
			r.check(os.Chtimes(r.path("chat.log"), time.Time{}, time.Now().Add(-time.Minute)))
			r.route("one")
			r.append("chat.log", "two\n")

			racing, path := r.start(), r.path("chat.log")
			place := &overtaken{disk{path: path}, func() {
				r.append("chat.log", "three\n")
				rotate(r)
				r.append("chat.log", "four\n")
			}}
			racing.feeds.Done() // its own task gives way to ours
			racing.tasks = []task{racing.awaited(newFeed(place, path, path, &racing.Set.opts, racing.results).run)}
			results := r.commit(racing.take(-1))
			racing.end()

			r.expect(append(results, r.start().take(-1)...), "two", "three", "four")
		})
	}
}
