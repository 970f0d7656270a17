// Command judge-classify adds a verdict to each message: does it need me to act?
package main

import (
	"os"

	"github.com/judge/judge/lib/command/classify"
)

func main() { os.Exit(classify.Main()) }
