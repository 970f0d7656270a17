package secret_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func script(t *testing.T, text string) config.Secret {
	return config.Secret{Command: config.Command{testenv.Need(t, "sh"), "-c", text}}
}

func TestEveryFormGivesTheSecret(t *testing.T) {
	t.Setenv("MY_SECRET", " s3cret\n")
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte("\uFEFFs3cret\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, form := range map[string]config.Secret{
		"itself":              {Literal: "s3cret"},
		"a variable":          {Env: "MY_SECRET"},
		"a file":              {File: config.Path(file)},
		"no newline":          script(t, `printf s3cret`),
		"pass, with notes":    script(t, `printf 's3cret\r\nuser: ann\n'; echo chatter >&2`),
		"an agent that stays": script(t, `echo s3cret; sleep 3 &`),
	} {
		if got, err := secret.Value(t.Context(), form); got != "s3cret" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheCauseAndNoSecret(t *testing.T) {
	for want, form := range map[string]config.Secret{
		"not the secret itself": {Env: "123:s3cret"},
		"does not exist":        {File: "s3cret"},
		"names no program":      {Command: config.Command{"s3cret"}},
		"key is empty":          {Command: config.Command{}},
		"exit status 3":         script(t, `echo s3cret; echo s3cret >&2; exit 3`),
		"printed no secret":     script(t, `echo; echo s3cret`),
		"printed over":          script(t, `yes s3cret | head -n 20000`),
	} {
		got, err := secret.Value(t.Context(), form)
		if got != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestCommandThatHangsIsStopped(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	got, err := secret.Value(ctx, script(t, `echo s3cret; exec sleep 600`))
	if got != "" || err == nil || !strings.Contains(err.Error(), "stopped before it finished") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCheckRunsNothing(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "ran")
	if err := secret.Check(script(t, "touch "+mark)); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("the command ran")
	}
	if secret.Check(config.Secret{Command: config.Command{"pass show mail"}}) == nil {
		t.Error("a shell's line was taken for a program")
	}
}

func TestLazy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		lazy := secret.Lazy[int]{Make: func(context.Context) (int, error) {
			runs++
			if runs == 1 {
				return 0, errors.New("locked")
			}
			return runs, nil
		}}
		expectTwice := func(want int) {
			t.Helper()
			for range 2 {
				if got, err := lazy.Get(t.Context()); got != want || (err != nil) != (want == 0) {
					t.Errorf("got %d, %v; want %d", got, err, want)
				}
			}
		}
		expectTwice(0)
		time.Sleep(time.Minute)
		expectTwice(2)
		lazy.Forget()
		expectTwice(3)
	})
}
