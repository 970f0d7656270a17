// Package draft builds a config file a setting at a time, on top of any that is there.
package draft

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

// ErrLocked is the error for a change to a config that is to stay as it is.
var ErrLocked = errors.New("the config is to stay as it is")

// A Draft is a config that has not been written yet. Its secrets are written at once,
// so that they are tried in the form in which they will be used.
type Draft struct {
	// Path is absolute.
	Path string
	// Exists says that there is a file. Locked starts the same, and refuses any change.
	Exists, Locked bool
	// Damage is why the file that is there cannot be read. The draft then starts empty.
	Damage error

	doc      []byte
	original []byte
	secrets  []string // the files that this Draft has made
}

// Open starts from the config at path, if there is one.
func Open(path string) (*Draft, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Draft{Path: path, doc: []byte("{}")}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; name the config with --config FILE", path)
	}
	d.Exists = true
	d.Locked = true
	doc, err := config.ReadJSON(path)
	if err == nil {
		_, err = config.Parse(doc, path)
	}
	d.Damage = err
	if err == nil {
		d.doc = doc
		d.original = doc
	}
	return d, nil
}

// Config returns the settings so far.
func (d *Draft) Config() config.Config {
	c, _ := config.Parse(d.doc, d.Path) // Open and change have checked it
	return c
}

// Changed reports whether Save has anything to write.
func (d *Draft) Changed() bool { return !bytes.Equal(d.doc, d.original) }

// Get returns the JSON at a path such as "channels.ntfy".
func (d *Draft) Get(key string) gjson.Result { return gjson.GetBytes(d.doc, key) }

// Set gives a key a value, in place of any that it had.
func Set[T any](d *Draft, key string, value T) error {
	raw, err := jsonl.Marshal(value)
	if err != nil {
		return err
	}
	return d.change(sjson.SetRawBytes(d.doc, key, raw))
}

// Delete removes those of the keys that are there.
func (d *Draft) Delete(keys ...string) error {
	for _, key := range keys {
		if err := d.change(sjson.DeleteBytes(d.doc, key)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) change(doc []byte, err error) error {
	if err != nil || bytes.Equal(doc, d.doc) {
		return err
	}
	if d.Locked {
		return ErrLocked
	}
	if _, err := config.Parse(doc, d.Path); err != nil {
		return err
	}
	d.doc = doc
	return nil
}

// Try takes back the changes of an attempt that fails, and its secrets.
func (d *Draft) Try(attempt func() error) error {
	doc := d.doc
	made := len(d.secrets)
	err := attempt()
	if err != nil {
		d.doc = doc
		d.removeSecrets(made)
	}
	return err
}

// Save writes the config, with comments. It returns where it has kept the one that was there.
func (d *Draft) Save() (backup string, err error) {
	if !d.Exists {
		err = d.create(d.Path, render(d.doc)) // one that has appeared meanwhile stays
	} else {
		backup, err = d.replace()
	}
	if err != nil {
		return "", fmt.Errorf("cannot write the config: %w", err)
	}
	d.secrets = nil
	return backup, nil
}

func (d *Draft) replace() (backup string, err error) {
	old, err := os.ReadFile(d.Path)
	if err != nil {
		return "", err
	}
	backup, _, err = d.keep(filepath.Base(d.Path)+".old", old)
	if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(d.Path) // a link into somebody's dotfiles stays a link
	if err != nil {
		return "", err
	}
	return backup, durable.WriteFile(target, render(d.doc))
}

func (d *Draft) create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.CreateFile(path, data)
}

// WithFile writes the draft to a temporary file for as long as another program needs it.
// The file is beside the config, so that relative paths mean the same.
func (d *Draft) WithFile(use func(path string) error) error { return d.withFile(d.doc, use) }

// WithOneInput is WithFile for a config that has only the input with this index, and no channel.
func (d *Draft) WithOneInput(index int, use func(path string) error) error {
	doc, err := sjson.SetRawBytes(d.doc, "inputs", []byte(d.Get("inputs").Array()[index].Raw))
	if err != nil {
		return err
	}
	doc, err = sjson.DeleteBytes(doc, "channels")
	if err != nil {
		return err
	}
	return d.withFile(doc, use)
}

func (d *Draft) withFile(doc []byte, use func(path string) error) error {
	path := filepath.Join(filepath.Dir(d.Path), fmt.Sprintf(".judge-init-%d.tmp", os.Getpid()))
	_ = os.Remove(path) // a killed run may have had the same process id
	if err := d.create(path, doc); err != nil {
		return fmt.Errorf("cannot write beside the config: %w", err)
	}
	defer os.Remove(path)
	return use(path)
}
