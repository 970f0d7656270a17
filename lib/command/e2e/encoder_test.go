package e2e

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/encoder/installed"
)

func TestEncoder(t *testing.T) {
	t.Parallel()
	source := encodertest.Folder(t)
	scripts := modeltest.WithAPI(testenv.Scripts("encoder"))
	scripts.Cmds["tiny"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(installed.Dir(ts.MkAbs(args[0])).Install(t.Context(), source))
	}
	testscript.Run(t, scripts)
}
