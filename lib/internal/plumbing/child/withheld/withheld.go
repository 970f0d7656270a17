// Package withheld lists the environment variables that the config names as secrets, so
// that no child gets them. It is apart from package child because judge-score reads the
// config, and must not link os/exec.
package withheld

import (
	"strings"
	"sync"
)

// variables is one for the whole process, like the environment that it describes.
var variables sync.Map

// Add keeps a variable from every child that is started from now on.
func Add(variable string) { variables.Store(strings.ToUpper(variable), true) }

// Has reports whether a variable was added. Like Windows, it ignores the case.
func Has(variable string) bool {
	_, found := variables.Load(strings.ToUpper(variable))
	return found
}
