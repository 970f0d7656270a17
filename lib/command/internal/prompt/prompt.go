// Package prompt holds a conversation on a terminal, a line at a time, so that all of it can be scrolled back to.
//
// It is built on liner, which does nothing until it is called. A library of full-screen
// forms would slow the start of every run of the filter.
package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
)

// ErrStopped is the error when the user leaves, by Ctrl-C or Ctrl-D.
var ErrStopped = errors.New("stopped")

// A Question is answered with one line.
type Question struct {
	Label string
	// Default is the answer that Enter alone gives.
	Default string
	// Editable puts the Default on the line, to be changed.
	Editable bool
	// Hidden is for a secret, which is neither shown nor remembered.
	Hidden bool
}

// Ask returns the answer, without the spaces round it. Tab completes a path, and the
// up arrow brings back earlier answers.
func (sc *Screen) Ask(ctx context.Context, q Question) (string, error) {
	if q.Hidden {
		return await(ctx, func() (string, error) { return sc.readSecret(q.Label + ": ") })
	}
	label := q.Label + ": "
	text := ""
	switch {
	case q.Editable && canEdit():
		text = q.Default
	case q.Default != "":
		label = fmt.Sprintf("%s [%s]: ", q.Label, shell.Safe(q.Default))
	}
	answer, err := await(ctx, func() (string, error) { return sc.readLine(label, text) })
	if answer != "" {
		sc.history = append(sc.history, answer)
	}
	if text != "" { // the user may have rubbed it out
		return answer, err
	}
	return cmp.Or(answer, q.Default), err
}

// Confirm asks for yes or no. Enter alone gives usual.
func (sc *Screen) Confirm(ctx context.Context, question string, usual bool) (bool, error) {
	choices := " [y/N] "
	if usual {
		choices = " [Y/n] "
	}
	for {
		answer, err := await(ctx, func() (string, error) { return sc.readLine(question+choices, "") })
		if err != nil {
			return false, err
		}
		switch strings.ToLower(answer) {
		case "":
			return usual, nil
		case "y", "yes", "ㅛ", "예", "네": // a Korean keyboard has ㅛ on the y, and ㅜ on the n
			return true, nil
		case "n", "no", "ㅜ", "아니요", "아니오":
			return false, nil
		}
		sc.Say("Answer y or n.")
	}
}

// await reads an answer. A read cannot be interrupted, so a signal leaves it behind and
// puts the terminal back as it was.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	type outcome struct {
		answer string
		err    error
	}
	stdin := int(os.Stdin.Fd())
	before, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	done := make(chan outcome, 1)
	go func() {
		answer, err := read()
		done <- outcome{answer: answer, err: err}
	}()
	select {
	case <-ctx.Done():
		_ = term.Restore(stdin, before) // the terminal may be gone
		return "", ErrStopped
	case got := <-done:
		if errors.Is(got.err, liner.ErrPromptAborted) || errors.Is(got.err, io.EOF) {
			return "", ErrStopped
		}
		return strings.TrimSpace(got.answer), got.err
	}
}

// canEdit reports whether liner can draw, which it does on stdout alone.
func canEdit() bool {
	columns, _, err := term.GetSize(int(os.Stdout.Fd()))
	return err == nil && columns > 0 && liner.TerminalSupported()
}

func (sc *Screen) readLine(label, text string) (string, error) {
	if !canEdit() {
		fmt.Fprint(sc.out, label)
		return sc.plainInput.ReadString('\n')
	}
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetCompleter(completePath)
	for _, earlier := range sc.history {
		editor.AppendHistory(earlier)
	}
	return editor.PromptWithSuggestion(label, text, -1)
}

func (sc *Screen) readSecret(label string) (string, error) {
	fmt.Fprint(sc.out, label)
	defer fmt.Fprintln(sc.out)
	secret, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(secret), err
}

func completePath(typed string) (paths []string) {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(cmp.Or(config.ExpandHome(dir), "."))
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || name != shell.Safe(name) {
			continue
		}
		if entry.IsDir() {
			name += string(filepath.Separator)
		}
		paths = append(paths, dir+name)
	}
	return paths
}
