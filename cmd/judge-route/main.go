// Command judge-route notifies once about each judged message that needs action.
package main

import (
	"os"

	"github.com/judge/judge/lib/command/route"
)

func main() { os.Exit(route.Main()) }
