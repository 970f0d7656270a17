package shell

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

var errHelp = errors.New("help was asked for")

// normalize lets flags stand anywhere, which urfave/cli does not: it returns the
// subcommand, then the flags, then the other arguments. If they ask for help, it
// returns errHelp with only the subcommand.
func normalize(app *cli.App, args []string) ([]string, error) {
	line, err := split(app, args)
	if err != nil {
		return nil, err
	}
	if line.beforeDashes > 0 && line.rest[0] == "help" {
		line.flags = append(line.flags, "--help")
		line.rest = line.rest[1:]
		line.beforeDashes--
	}
	var subcommand []string
	known := append(flagNames(app.Flags), "version", "v")
	title := app.Name
	if line.beforeDashes > 0 && app.Command(line.rest[0]) != nil {
		name := line.rest[0]
		subcommand = []string{name}
		known = flagNames(app.Command(name).Flags)
		title += " " + name
		line.rest = line.rest[1:]
	}
	for _, name := range line.names {
		if slices.Contains(known, name) || name == "help" || name == "h" {
			continue
		}
		if nearest := suggest.Nearest(name, known); nearest != "" {
			return nil, Usagef("unknown flag --%s; did you mean --%s?", name, nearest)
		}
		return nil, Usagef("unknown flag --%s; see %s --help", name, title)
	}
	asksForHelp := func(flag string) bool { return slices.Contains([]string{"--help", "-help", "-h"}, flag) }
	if slices.ContainsFunc(line.flags, asksForHelp) {
		return subcommand, errHelp
	}
	return slices.Concat(subcommand, line.flags, []string{"--"}, line.rest), nil
}

// A commandLine is the arguments, sorted into flags and the rest.
type commandLine struct {
	flags []string // with their values
	names []string // of the flags
	rest  []string
	// beforeDashes is how many of rest came before any "--", and so may name a command.
	beforeDashes int
}

func split(app *cli.App, args []string) (line commandLine, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			line.rest = append(line.rest, args[i+1:]...)
			break
		}
		if !isFlag(arg) {
			line.rest = append(line.rest, arg)
			line.beforeDashes++
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		line.flags = append(line.flags, arg)
		line.names = append(line.names, name)
		if !hasValue && takesValue(app, name) {
			i++
			if i == len(args) {
				return line, Usagef("%s needs a value", arg)
			}
			line.flags = append(line.flags, args[i])
		}
	}
	return line, nil
}

// isFlag is false for "-", which is stdin, and for a negative number, which may be an id.
func isFlag(arg string) bool {
	return len(arg) >= 2 && arg[0] == '-' && !unicode.IsDigit(rune(arg[1]))
}

func takesValue(app *cli.App, name string) bool {
	all := slices.Clone(app.Flags)
	for _, c := range app.Commands {
		all = append(all, c.Flags...)
	}
	return slices.ContainsFunc(all, func(f cli.Flag) bool {
		documented, ok := f.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(f.Names(), name)
	})
}

func flagNames(flags []cli.Flag) (names []string) {
	for _, f := range flags {
		names = append(names, f.Names()...)
	}
	return names
}
