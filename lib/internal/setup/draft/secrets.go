package draft

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// KeepSecret puts a secret in a file of mode 0600 beside the config, and returns the name by
// which the config knows that. A file that holds something else is left alone, so a setup
// that fails takes nothing from one that works.
func (d *Draft) KeepSecret(name, secret string) (file string, err error) {
	if d.Locked {
		return "", ErrLocked
	}
	path, isNew, err := d.keep(name, []byte(secret+"\n"))
	if err != nil {
		return "", fmt.Errorf("cannot keep a secret beside the config: %w", err)
	}
	if isNew {
		d.secrets = append(d.secrets, path)
	}
	return filepath.Base(path), nil
}

// keep returns a private file beside the config that holds data. It is called name, or else name-2 and so on.
func (d *Draft) keep(name string, data []byte) (path string, isNew bool, err error) {
	path = d.Beside(name)
	for n := 2; ; n++ {
		err := d.create(path, data)
		if !errors.Is(err, fs.ErrExist) {
			return path, err == nil, err
		}
		held, err := os.ReadFile(path)
		if err == nil && bytes.Equal(held, data) {
			return path, false, os.Chmod(path, 0o600)
		}
		path = d.Beside(fmt.Sprintf("%s-%d", name, n))
	}
}

// Beside returns the path of a file in the config's directory.
func (d *Draft) Beside(name string) string { return filepath.Join(filepath.Dir(d.Path), name) }

// Spare leaves a secret's file in place even if the draft is never saved. It is not for use within Try.
func (d *Draft) Spare(path string) {
	d.secrets = slices.DeleteFunc(d.secrets, func(made string) bool { return made == path })
}

// Close removes the secrets of a draft that was not saved.
func (d *Draft) Close() { d.removeSecrets(0) }

// removeSecrets removes all but the first few.
func (d *Draft) removeSecrets(few int) {
	for _, path := range d.secrets[few:] {
		_ = os.Remove(path) // one that stays is still private
	}
	d.secrets = d.secrets[:few]
}
