package setup

import (
	"errors"
	"fmt"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/setup/draft"
)

// Two answers that many questions take.
const (
	none = "none"
	keep = "keep" // what the config has
)

// A question is answered by its flag, else by the user, else by its default.
type question struct {
	prompt.Question
	// flag names a file that holds the answer if that is Hidden, so that no list of processes shows it.
	flag string
	// intro is said before it is first asked.
	intro string
}

// errAgain asks a question again, with nothing to complain of.
var errAgain = errors.New("ask again")

// A backError is a failure that only the answer to an earlier question can mend.
type backError struct{ error }

func (e backError) Unwrap() error { return e.error }

// settle gets an answer that accept takes. What accept has changed in the draft is undone
// when it fails, and if there is somebody to ask they may try again.
func (w *wizard) settle(q question, accept func(answer string) error) error {
	for {
		answer, err := w.answer(&q)
		if err != nil {
			return err
		}
		err = w.draft.Try(func() error { return accept(answer) })
		if back, isBack := errors.AsType[backError](err); isBack {
			return back.error
		}
		if !w.mayRetry(err) {
			return err
		}
		w.spent[q.flag] = true
	}
}

// mayRetry tells the user of a failure, if they can do something about it.
func (w *wizard) mayRetry(err error) bool {
	if err == nil || !w.asks || w.wasStopped(err) || errors.Is(err, draft.ErrLocked) {
		return false
	}
	if !errors.Is(err, errAgain) {
		w.screen.Warn("%v", err)
	}
	return true
}

func (w *wizard) answer(q *question) (string, error) {
	switch {
	case w.has(q.flag) && q.Hidden:
		return w.secretIn(q.flag)
	case w.has(q.flag):
		return w.s.Flags.String(q.flag), nil
	case !w.asks:
		return q.Default, nil
	}
	w.screen.Say("%s", q.intro)
	q.intro = ""
	return w.screen.Ask(w.s.Ctx, q.Question)
}

// has reports whether a flag still stands for its answer.
func (w *wizard) has(flag string) bool { return flag != "" && w.s.Flags.IsSet(flag) && !w.spent[flag] }

// secretIn reads the file that a flag names.
func (w *wizard) secretIn(flag string) (string, error) {
	w.spent[flag] = w.asks // so that an earlier question is not asked in vain
	file := config.Path(config.ExpandHome(w.s.Flags.String(flag)))
	value, err := secret.Value(w.s.Ctx, config.Secret{File: file})
	if err != nil {
		return "", shell.Usage(fmt.Errorf("--%s needs a file that holds the secret: %w", flag, err))
	}
	return value, nil
}

// agrees asks for yes or no, unless a switch has answered. With nobody to ask, it is no.
func (w *wizard) agrees(flag, question string, usual bool) (bool, error) {
	if w.has(flag) || !w.asks {
		return w.s.Flags.Bool(flag), nil
	}
	return w.screen.Confirm(w.s.Ctx, question, usual)
}

// setSecret keeps a value in the file name beside the config, as the secret at key. If that
// has the value already, and not from a variable that cron would lack, nothing changes.
func (w *wizard) setSecret(key string, old config.Secret, name, value string) error {
	kept, _ := secret.Value(w.s.Ctx, old) // one that cannot be had is replaced
	if value == kept && (old.Env == "" || w.draft.Locked) {
		return nil
	}
	file, err := w.draft.KeepSecret(name, value)
	if err != nil {
		return err
	}
	err = w.draft.Delete(key, key+"_env", key+"_command")
	if err != nil {
		return err
	}
	return draft.Set(w.draft, key+"_file", file)
}
