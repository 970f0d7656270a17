//go:build unix

package year

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/internal/delivery/transport"
)

// A clock has three times. Timers go by time.Now, which stands still while the machine
// sleeps. The world goes by the true time, and the programs by what the clock shows.
type clock struct {
	slept atomic.Int64 // nanoseconds
	wrong atomic.Int64
}

func (c *clock) trueTime() time.Time {
	return time.Now().Round(0).UTC().Add(time.Duration(c.slept.Load()))
}

func (c *clock) shown() time.Time { return c.trueTime().Add(time.Duration(c.wrong.Load())) }

func (c *clock) sleepUntil(t time.Time) { c.slept.Add(int64(max(t.Sub(c.trueTime()), 0))) }

const config = `{
	"me": "` + me + `", "timezone": "UTC", "encoder": false,
	"inputs": [{"path": "Inbox"}, {"path": "Sent"}, {"path": "alerts.jsonl"}],
	"rules": [{"subject": "^(Re: )?Question", "category": "request"}, {"subject": "^Newsletter", "category": "noise"}],
	"channels": {
		"notifier": ["webhook", "ntfy"], "calendar": "caldav", "quiet_hours": "22:00-07:00", "burst": 4,
		"webhook": {"url": "http://` + webhookAddress + `/hook"},
		"ntfy": {"url": "http://` + ntfyAddress + `/` + topic + `", "buttons": true},
		"caldav": {"url": "http://` + calendarAddress + `/sam/"}
	}
}`

// A machine runs the pipeline, from cron or under a supervisor, and the user's commands.
type machine struct {
	t       *testing.T
	dir     string
	clock   *clock
	network *network
	model   *model
	diary   *diary

	following bool
	nextStart time.Time // a true time
	// fuse is set off by the programs' steps: each look at the clock, and each write to the pipe.
	fuse fuse

	mu       sync.Mutex
	pipeline *pipeline // nil while none runs
	room     uint64    // how long a file may be
}

// A pipeline is judge-classify | judge-route.
type pipeline struct {
	terminate context.CancelFunc
	killed    atomic.Bool
	ended     chan struct{}
}

const plenty = 1 << 40

func newMachine(t *testing.T, c *clock, n *network, model *model, d *diary) *machine {
	// A year has some 50,000 syncs, which only memory makes quick.
	dir, err := os.MkdirTemp("/dev/shm", "judge-year")
	if err != nil {
		dir = t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	m := &machine{t: t, dir: dir, clock: c, network: n, model: model, diary: d, room: plenty}
	m.check(os.WriteFile(m.path("config.json"), []byte(config), 0o600))
	return m
}

func (m *machine) path(elem ...string) string { return filepath.Join(m.dir, filepath.Join(elem...)) }

func (m *machine) check(err error) {
	if err != nil {
		m.t.Error(err)
	}
}

// execute runs a program, and reports whether it exited with 0.
func (m *machine) execute(ctx context.Context, p shell.Program, in io.Reader, out io.Writer, args ...string) bool {
	p.Now = func() time.Time {
		m.fuse.step()
		return m.clock.shown()
	}
	args = append(args, "--config", m.path("config.json"), "--db", m.path("judge.db"))
	return p.Execute(ctx, shell.Stdio{In: in, Out: out, Err: m.diary}, args) == 0
}

// route runs a command of judge-route for the user.
func (m *machine) route(args ...string) (stdout string, ok bool) {
	var out strings.Builder
	ctx := transport.WithDialer(context.Background(), m.network.dialer(new(atomic.Bool)))
	ok = m.execute(ctx, route.Program(), strings.NewReader(""), &out, args...)
	return out.String(), ok
}

const (
	cronEvery    = 5 * time.Minute
	restartAfter = 10 * time.Second
)

// pass lets time go by, and starts the pipeline whenever that is due.
func (m *machine) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		if m.running() == nil && !m.clock.trueTime().Before(m.nextStart) {
			m.start()
		}
		time.Sleep(min(time.Until(end), restartAfter))
	}
	synctest.Wait()
}

func (m *machine) running() *pipeline {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.pipeline
}

func (m *machine) start() {
	args := []string{"--follow", "--poll", "20s"}
	if m.following {
		m.diary.count("start under --follow")
	} else {
		m.diary.count("start from cron")
		args = []string{"--resume"}
		m.nextStart = m.clock.trueTime().Add(cronEvery)
	}
	ctx, terminate := context.WithCancel(context.Background())
	p := &pipeline{terminate: terminate, ended: make(chan struct{})}
	ctx = transport.WithDialer(ctx, m.network.dialer(&p.killed))
	m.change(func() { m.pipeline = p })

	r, w := io.Pipe()
	var stages sync.WaitGroup
	stages.Go(func() {
		defer w.Close()
		m.execute(ctx, classify.Program(), strings.NewReader(""), steppingWriter{Writer: w, fuse: &m.fuse}, args...)
	})
	stages.Go(func() {
		defer terminate() // judge-classify ends with a real pipe, but cannot watch this one
		defer r.Close()
		m.execute(ctx, route.Program(), r, io.Discard)
	})
	go func() {
		stages.Wait()
		m.change(func() { m.pipeline = nil })
		close(p.ended)
	}()
}

// kill stands in for SIGKILL. From this instant the pipeline can write to no file and
// reach no server, even in the middle of a commit, so nothing comes of its way out.
func (m *machine) kill() {
	m.change(func() {
		if m.pipeline == nil || m.pipeline.killed.Swap(true) {
			return
		}
		m.diary.count("kill")
		m.pipeline.terminate()
	})
}

// stop ends the pipeline as SIGTERM does.
func (m *machine) stop() {
	if p := m.running(); p != nil {
		m.diary.count("SIGTERM")
		p.terminate()
		<-p.ended
	}
}

func (m *machine) setFollowing(following bool) {
	m.stop()
	m.following = following
	m.nextStart = time.Time{}
}

func (m *machine) shutDown() {
	m.fuse.light(0, nil)
	m.stop()
	m.setRoom(plenty)
}

// setRoom makes the disk refuse what is written to a file beyond this length.
func (m *machine) setRoom(room uint64) { m.change(func() { m.room = room }) }

// change changes the pipeline or the disk, and then has the system enforce that.
func (m *machine) change(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	room := m.room
	if m.pipeline != nil && m.pipeline.killed.Load() {
		room = 0
	}
	m.limitFiles(room)
	m.model.setRecording(room == plenty)
}

func (m *machine) limitFiles(length uint64) {
	var limit syscall.Rlimit
	m.check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	limit.Cur = min(length, limit.Max)
	m.check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
}

// onOtherDisk is for the world's own writes, which never fail. The programs stand
// still meanwhile.
func (m *machine) onOtherDisk(write func()) {
	synctest.Wait()
	m.limitFiles(plenty)
	write()
	m.change(func() {})
}

// A fuse makes something happen at one of the next steps, on the goroutine that takes it.
type fuse struct {
	mu     sync.Mutex
	left   int
	happen func()
}

// light replaces what was to happen. With 0 steps, nothing does.
func (f *fuse) light(steps int, happen func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.left = steps
	f.happen = happen
}

func (f *fuse) step() {
	f.mu.Lock()
	f.left--
	isNow := f.left == 0
	happen := f.happen
	f.mu.Unlock()
	if isNow {
		happen()
	}
}

type steppingWriter struct {
	io.Writer
	fuse *fuse
}

func (w steppingWriter) Write(p []byte) (int, error) {
	w.fuse.step()
	return w.Writer.Write(p)
}
