package route_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"judge-classify": func() { os.Exit(classify.Main()) },
		"judge-route":    func() { os.Exit(route.Main()) },
	})
}

func TestScripts(t *testing.T) { testscript.Run(t, testenv.Scripts("triage")) }
