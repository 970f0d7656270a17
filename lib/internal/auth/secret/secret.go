// Package secret looks up the secrets that the config gives. Its errors never hold one.
package secret

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/judge/judge/lib/internal/config"
)

// Value returns the secret, or "" if it is not set. Nothing is remembered, so a command
// runs at each call: call it only when the secret is about to be used.
func Value(ctx context.Context, s config.Secret) (string, error) {
	switch {
	case s.Env != "":
		return fromVariable(s.Env)
	case s.File != "":
		return fromFile(string(s.File))
	case s.IsCommand():
		return fromCommand(ctx, s.Command)
	}
	return s.Literal, nil
}

// Check finds what is wrong with a secret, as far as that shows without running a command.
func Check(s config.Secret) error {
	if s.IsCommand() {
		return findProgram(s.Command)
	}
	_, err := Value(context.Background(), s)
	return err
}

func fromVariable(name string) (string, error) {
	value := strings.TrimSpace(os.Getenv(name))
	if value != "" {
		return value, nil
	}
	isName := strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
	if !isName { // probably the secret itself, so not to be shown
		return "", errors.New(
			"its _env key must be the name of an environment variable that is set, not the secret itself")
	}
	return "", fmt.Errorf("the environment variable %s is empty; set it (cron does not read your shell profile)", name)
}

func fromFile(path string) (string, error) {
	text, err := config.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) { // the name may be the secret itself, so it is not shown
		return "", errors.New("the file that its _file key names does not exist; check the path")
	}
	text = bytes.TrimSpace(text)
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty; put the secret in it", path)
	}
	return string(text), err
}

// Overridden returns the secret in an environment variable, or if that is empty, s.
func Overridden(s config.Secret, variable string) config.Secret {
	if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
		return config.Secret{Literal: value}
	}
	return s
}
