package shell

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Help is laid out here because urfave/cli gives each flag one line, however long.

// Widths, in columns.
const (
	helpColumns = 80
	// termColumns is the most room for a flag or a command, with the gaps round it.
	// A longer one has a line to itself.
	termColumns = 24
)

// An entry is a command or a flag in a list.
type entry struct{ term, meaning string }

// writeHelp describes a subcommand, or the program if that is nil.
func writeHelp(w io.Writer, app *cli.App, c *cli.Command) {
	title := app.Name
	var commands []entry
	last := []entry{{term: "--help, -h", meaning: "show this help"}}
	if c != nil {
		title += " " + c.Name
	} else {
		c = &cli.Command{Usage: app.Usage, UsageText: app.UsageText, Description: app.Description, Flags: app.Flags}
		for _, sub := range app.VisibleCommands() {
			commands = append(commands, entry{term: sub.Name, meaning: sub.Usage})
		}
		last = append(last, entry{term: "--version, -v", meaning: "print the version"})
	}

	var own, common []entry
	commonNames := flagNames(commonFlags())
	for _, f := range c.Flags {
		if slices.Contains(commonNames, f.Names()[0]) {
			common = append(common, describe(f))
		} else {
			own = append(own, describe(f))
		}
	}

	writeProse(w, title+" - "+c.Usage)
	fmt.Fprintln(w, "\nUsage:")
	for usage := range strings.Lines(c.UsageText) {
		fmt.Fprintln(w, "  "+strings.TrimSpace(usage))
	}
	if c.Description != "" {
		fmt.Fprintln(w)
		writeProse(w, c.Description)
	}
	writeList(w, "Commands", commands)
	writeList(w, "Options", own)
	writeList(w, "Common options", append(common, last...))
}

// describe returns a flag with its placeholder, and what it does with its default.
func describe(f cli.Flag) entry {
	term, meaning, _ := strings.Cut(f.String(), "\t")
	// urfave/cli writes a flag that may be repeated twice, the second time in brackets.
	if once, _, repeats := strings.Cut(term, " [ "); repeats {
		return entry{term: once, meaning: meaning + " (may be repeated)"}
	}
	return entry{term: term, meaning: meaning}
}

// writeProse refills paragraphs. An indented line is an example or a table's row, and
// stays as it is.
func writeProse(w io.Writer, text string) {
	var words []string
	endParagraph := func() {
		for _, line := range Fill(words, helpColumns) {
			fmt.Fprintln(w, line)
		}
		words = nil
	}
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" || line[0] == ' ' {
			endParagraph()
			fmt.Fprintln(w, line)
		} else {
			words = append(words, strings.Fields(line)...)
		}
	}
	endParagraph()
}

func writeList(w io.Writer, heading string, entries []entry) {
	const gap = "  "
	if len(entries) == 0 {
		return
	}
	indent := 0
	for _, e := range entries {
		if width := Columns(gap + e.term + gap); width <= termColumns {
			indent = max(indent, width)
		}
	}
	indent = max(indent, len(gap+gap))

	fmt.Fprintf(w, "\n%s:\n", heading)
	for _, e := range entries {
		lead := gap + e.term
		if Columns(lead+gap) > indent {
			fmt.Fprintln(w, lead)
			lead = ""
		}
		for _, line := range Fill(strings.Fields(e.meaning), helpColumns-indent) {
			fmt.Fprintf(w, "%-*s%s\n", indent, lead, line)
			lead = ""
		}
	}
}
