package shell

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Completions and man pages are written from the commands' own definitions.
//
// urfave/cli's ToMan reads help as Markdown, so it drops <words> and *stars* from
// examples, and its renderer adds 0.4 ms to every start (GODEBUG=inittrace=1).
// Its bash and zsh scripts are not part of its Go API, and work by running the
// half-typed command with one more flag. Only its fish script is of use here.

func completionCommand(app *cli.App) *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a completion script for bash, zsh or fish", HideHelpCommand: true,
		UsageText: app.Name + " completion bash|zsh|fish",
		Action: func(c *cli.Context) error {
			switch c.Args().First() {
			case "bash":
				writeBash(app.Writer, app)
			case "zsh":
				writeZsh(app.Writer, app)
			case "fish":
				script, err := app.ToFishCompletion()
				fmt.Fprint(app.Writer, script)
				return err
			default:
				return Usagef("name the shell: %s completion bash|zsh|fish", app.Name)
			}
			return nil
		},
	}
}

// writeWordChoice writes shell code that sets $choices from the words in list.
func writeWordChoice(w io.Writer, app *cli.App, list string) {
	options := func(flags []cli.Flag) (words string) {
		for _, f := range flags {
			words += " --" + f.Names()[0]
		}
		return words
	}
	var commands string
	for _, c := range app.VisibleCommands() {
		commands += " " + c.Name
	}
	fmt.Fprintf(w, "  local word choices='%s'\n  for word in %s; do\n    case $word in\n",
		commands+options(app.Flags), list)
	for _, c := range app.VisibleCommands() {
		fmt.Fprintf(w, "      %s) choices='%s'; break ;;\n", c.Name, options(c.Flags))
	}
	fmt.Fprint(w, "    esac\n  done\n")
}

func writeBash(w io.Writer, app *cli.App) {
	function := "_" + strings.ReplaceAll(app.Name, "-", "_")
	fmt.Fprintf(w, "%s() {\n", function)
	writeWordChoice(w, app, `"${COMP_WORDS[@]:1:COMP_CWORD-1}"`)
	fmt.Fprint(w, `  word=${COMP_WORDS[COMP_CWORD]}
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
  [[ $word == -* ]] || while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$word")
}
`)
	fmt.Fprintf(w, "complete -o filenames -F %s %s\n", function, app.Name)
}

func writeZsh(w io.Writer, app *cli.App) {
	fmt.Fprintf(w, "#compdef %s\n_%[1]s() {\n", app.Name)
	writeWordChoice(w, app, "${words[2,CURRENT-1]}")
	fmt.Fprintf(w, `  compadd -- ${=choices}
  _files
}
if [[ $funcstack[1] == _%s ]]; then _%[1]s "$@"; else compdef _%[1]s %[1]s; fi
`, app.Name)
}

func manCommand(app *cli.App) *cli.Command {
	return &cli.Command{
		Name: "man", Usage: "print the manual page", UsageText: app.Name + " man", HideHelpCommand: true,
		Action: func(*cli.Context) error {
			w := app.Writer
			fmt.Fprintf(w, ".TH %s 1 \"\" \"judge %s\"\n.SH NAME\n%s \\- %s\n",
				strings.ToUpper(app.Name), app.Version, roff(app.Name), roff(app.Usage))
			fmt.Fprintf(w, ".SH SYNOPSIS\n.nf\n%s\n.fi\n.SH DESCRIPTION\n.nf\n%s\n.fi\n.SH OPTIONS\n",
				roff(app.UsageText), roff(app.Description))
			writeManFlags(w, app.Flags, nil)
			fmt.Fprintln(w, ".SH COMMANDS")
			for _, c := range app.VisibleCommands() {
				help, _, _ := strings.Cut(c.Description, "\n\nExit codes:")
				fmt.Fprintf(w, ".SS %s\n%s\n.PP\n.nf\n%s\n.fi\n", roff(c.UsageText), roff(c.Usage), roff(help))
				writeManFlags(w, c.Flags, commonFlags())
			}
			return nil
		},
	}
}

func writeManFlags(w io.Writer, flags, except []cli.Flag) {
	skipped := append(flagNames(except), "help")
	for _, f := range flags {
		if !slices.Contains(skipped, f.Names()[0]) {
			e := describe(f)
			fmt.Fprintf(w, ".TP\n.B %s\n%s\n", roff(e.term), roff(e.meaning))
		}
	}
}

func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "…", "...", "\n", "\n\\&").Replace(text)
}
