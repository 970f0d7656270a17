// Package judgeflags is the flags that choose what judges a message. They are
// apart from package stageflags so that judge-route links no model backend.
package judgeflags

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/local"
)

// Flags choose what judges a message.
func Flags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		stageflags.Preset(),
		&cli.StringFlag{Name: "weights", Usage: "use the weights that train wrote to `FILE`", TakesFile: true},
		&cli.Float64Flag{
			Name: "threshold", DefaultText: fmt.Sprint(local.DefaultThreshold),
			Usage: "call a message an action from this chance `P`; lower misses fewer",
		},
		shell.Switch("no-encoder", "do not use the encoder, though it is installed"),
		shell.Switch("only-unsure", "ask the model only where the offline judges are unsure"),
	}, modelflags.Flags("local, the embedded classifier"))
}

// Apply lays the flags over the config.
func Apply(flags shell.Flags, c *config.Config) (err error) {
	c.Weights = config.Path(flags.StringOr("weights", string(c.Weights)))
	c.Threshold = cmp.Or(flags.Float64("threshold"), c.Threshold)
	if flags.IsSet("no-encoder") {
		c.Encoder = new(!flags.Bool("no-encoder"))
	}
	if flags.IsSet("only-unsure") {
		c.OnlyUnsure = flags.Bool("only-unsure")
	}
	c.Backend, err = modelflags.Read(flags, c.Backend)
	if err != nil {
		return err
	}
	if decider.Backend(c.Name).SendsText {
		return nil
	}
	if flags.IsSet("only-unsure") {
		return shell.Usagef("--only-unsure is for a model; name one with --backend")
	}
	if name, found := modelflags.Adjusts(flags); found {
		return shell.Usagef("--%s is for a model; name one with --backend", name)
	}
	return nil
}
