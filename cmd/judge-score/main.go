// Command judge-score says whether a message is worth sending.
package main

import (
	"os"

	"github.com/judge/judge/lib/command/score"
)

func main() { os.Exit(score.Main()) }
