package judgeflags_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/grok"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	programs := modeltest.Programs()
	programs["judge-classify"] = func() { os.Exit(classify.Main()) }
	programs["judge-grok"] = func() { os.Exit(grok.Main()) }
	programs["judge-route"] = func() { os.Exit(route.Main()) }
	testscript.Main(m, programs)
}

// TestModelScripts runs the pipeline on model backends.
func TestModelScripts(t *testing.T) { testscript.Run(t, modeltest.WithAPI(testenv.Scripts("models"))) }
