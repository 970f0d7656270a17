// Package encoder judges messages in seven languages with a pretrained transformer,
// which the user installs, and our adapter for it, which is embedded.
//
// An Encoder reads a message; Combine joins that with what the embedded classifier
// made of it.
package encoder

import (
	_ "embed" // the adapter
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/judge/judge/lib/internal/encoder/bert"
	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/encoder/safetensors"
	"github.com/judge/judge/lib/internal/encoder/sentencepiece"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/store"
)

// Name is the Backend of the verdicts that it had a part in.
const Name = "encoder"

//go:embed weights/adapter.safetensors
var adapter string

// Options set up an Encoder. Dir is required.
type Options struct {
	Dir installed.Dir
	// State, if set, keeps each reading, so that a rerun does not compute it again.
	State *store.Store
	Now   func() time.Time
	// OnDamage, if set, is told once of each installed file that cannot be used.
	OnDamage func(error)
}

// An Encoder uses whatever is installed at the time, so a process that runs for weeks
// follows an install or a removal. It may be used concurrently.
type Encoder struct {
	cache    cache
	dir      installed.Dir
	onDamage func(error)
	// workspaces has one for each core, which bounds both the runs and their memory.
	workspaces chan *bert.Workspace

	loading sync.Mutex  // guards what follows
	tried   fs.FileInfo // the file that was opened last
	model   *model      // what came of that, or nil
}

type model struct {
	tokenizer *sentencepiece.Tokenizer
	bert      *bert.Model
}

// New touches no file.
func New(o Options) *Encoder {
	e := &Encoder{
		cache:      cache{state: o.State, now: o.Now},
		dir:        o.Dir,
		onDamage:   o.OnDamage,
		workspaces: make(chan *bert.Workspace, runtime.GOMAXPROCS(0)),
	}
	for range cap(e.workspaces) {
		e.workspaces <- new(bert.Workspace)
	}
	return e
}

// Installed reports whether there is a model to read with, sound or not.
func (e *Encoder) Installed() bool { return e.dir.Stat() != nil }

// Read returns a reading of each message, on all cores. It returns none if the model is
// needed and is missing or damaged.
func (e *Encoder) Read(messages []*prepared.Message) []Reading {
	file := e.dir.Stat()
	if file == nil {
		return nil
	}
	readings, missing := e.cache.recall(messages)
	if len(missing) == 0 {
		return readings
	}
	model := e.load(file)
	if model == nil {
		return nil
	}
	var running errgroup.Group
	for _, i := range missing {
		workspace := <-e.workspaces
		running.Go(func() (err error) {
			readings[i], err = model.read(workspace, messages[i])
			e.workspaces <- workspace
			return err
		})
	}
	if running.Wait() != nil {
		e.forget() // the next load finds what has happened to the file, and reports it
		return nil
	}
	e.cache.keep(messages, readings, missing)
	return readings
}

// load returns the model in the installed file, or nil.
func (e *Encoder) load(file fs.FileInfo) *model {
	e.loading.Lock()
	defer e.loading.Unlock()
	if e.tried != nil && os.SameFile(e.tried, file) && e.tried.ModTime().Equal(file.ModTime()) {
		return e.model
	}
	var err error
	e.tried = file
	e.model, err = open(e.dir)
	if err != nil && !errors.Is(err, installed.ErrNotInstalled) && e.onDamage != nil {
		e.onDamage(err)
	}
	return e.model
}

func (e *Encoder) forget() {
	e.loading.Lock()
	defer e.loading.Unlock()
	e.tried = nil
}

func open(dir installed.Dir) (*model, error) {
	file, err := dir.Open()
	if err != nil {
		return nil, err
	}
	tensors, err := safetensors.Open(strings.NewReader(adapter))
	if err != nil {
		return nil, err
	}
	network, err := bert.Load(file, tensors)
	if err != nil {
		return nil, err
	}
	return &model{tokenizer: sentencepiece.Load(file), bert: network}, nil
}
