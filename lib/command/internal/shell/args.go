package shell

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// normalize lets flags stand anywhere, which urfave/cli does not: it returns the
// subcommand, then the flags, then the other arguments.
func normalize(app *cli.App, args []string) ([]string, error) {
	flags, names, rest, named, err := split(app, args)
	if err != nil {
		return nil, err
	}
	var front []string
	known, title := append(flagNames(app.Flags), "version", "v"), app.Name
	if named > 0 && rest[0] == "help" {
		flags, rest, named = append(flags, "--help"), rest[1:], named-1
	}
	if named > 0 && app.Command(rest[0]) != nil {
		front, known, title = []string{rest[0]}, flagNames(app.Command(rest[0]).Flags), title+" "+rest[0]
		rest = rest[1:]
	}
	for _, name := range names {
		if !slices.Contains(known, name) && name != "help" && name != "h" {
			if nearest := suggest.Nearest(name, known); nearest != "" {
				return nil, Usagef("unknown flag --%s; did you mean --%s?", name, nearest)
			}
			return nil, Usagef("unknown flag --%s; see %s --help", name, title)
		}
	}
	if slices.Contains(flags, "--help") || slices.Contains(flags, "-h") {
		return append(front, "--help"), nil
	}
	return slices.Concat(front, flags, []string{"--"}, rest), nil
}

// split separates flags, with their values, from the rest. Of the rest, named
// came before any "--".
func split(app *cli.App, args []string) (flags, names, rest []string, named int, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, names, append(rest, args[i+1:]...), len(rest), nil
		}
		if len(arg) < 2 || arg[0] != '-' || '0' <= arg[1] && arg[1] <= '9' { // an id may be a negative number
			rest = append(rest, arg)
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flags, names = append(flags, arg), append(names, name)
		if !hasValue && takesValue(app, name) {
			if i++; i == len(args) {
				return nil, nil, nil, 0, Usagef("%s needs a value", arg)
			}
			flags = append(flags, args[i])
		}
	}
	return flags, names, rest, len(rest), nil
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
