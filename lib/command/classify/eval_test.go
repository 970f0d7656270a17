package classify

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"judge-classify": func() { os.Exit(Main()) }})
}

func TestEvalAndTrain(t *testing.T) {
	testscript.Run(t, modeltest.WithAPI(testenv.Scripts("learning")))
}
