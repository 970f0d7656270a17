// Command judge-grok answers typed questions about JSON with a language model.
package main

import (
	"os"

	"github.com/judge/judge/lib/command/grok"
)

func main() { os.Exit(grok.Main()) }
