package secret

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/child"
)

const (
	// commandTimeout leaves a person time to type a passphrase.
	commandTimeout = time.Minute
	// maxOutput is far more than any token takes.
	maxOutput = 64 << 10
)

// fromCommand returns the first line that the command prints, since pass keeps notes on
// the others. Its stderr is dropped, and only the program is named: the rest may hold a secret.
func fromCommand(ctx context.Context, command config.Command) (string, error) {
	if err := findProgram(command); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	program := command[0]
	output := &child.Tail{Limit: maxOutput + 1}
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Stdout = output
	cmd.Env = child.Environ()
	cmd.WaitDelay = time.Second // an agent that it starts in the background may hold the pipe
	// A detached program could not ask for a passphrase.
	if !hasTerminal() {
		child.Detach(cmd)
	}
	err := cmd.Run()
	succeeded := cmd.ProcessState != nil && cmd.ProcessState.Success()
	if !succeeded && ctx.Err() != nil {
		return "", fmt.Errorf("%s was stopped before it finished (%w); it may be waiting for a passphrase", program, ctx.Err())
	}
	if !succeeded {
		return "", fmt.Errorf("%s failed (%w); run it by hand to see why", program, err)
	}
	printed := string(output.Bytes())
	if len(printed) > maxOutput {
		return "", fmt.Errorf("%s printed over %d KiB; it must print just the secret", program, maxOutput>>10)
	}
	line, _, _ := strings.Cut(printed, "\n")
	line = strings.TrimSpace(line)
	if line == "" {
		return "", fmt.Errorf("%s printed no secret; it must be on the first line", program)
	}
	return line, nil
}

func findProgram(command config.Command) error {
	const example = `["pass", "show", "mail"]`
	if len(command) == 0 {
		return errors.New("its _command key is empty; give a program and its arguments, as in " + example)
	}
	// What is not a program may be the secret itself, so it is not shown.
	if _, err := exec.LookPath(command[0]); err != nil {
		return errors.New("its _command key names no program that can be run; give the full path (cron has a short PATH), " +
			"and each argument as a string of its own, as in " + example)
	}
	return nil
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	terminal.Close()
	return true
}
