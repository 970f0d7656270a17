package classify

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/encoder/installed"
)

func encoderCommand() shell.Command {
	return shell.Command{
		Name:    "encoder",
		Summary: "install, check or remove the optional encoder",
		Args:    "install|status|remove",
		Help: `The encoder is a pretrained model that runs on this machine, and judges better
and in seven languages. Once it is installed it is used by itself; --no-encoder or config "encoder": false switches it off.

  install  downloads 475 MB from Hugging Face (or $HF_ENDPOINT), and keeps
           146 MB in $JUDGE_MODELS, else in ~/.local/share/judge/models. Run it
           again to go on after a break, or to mend a damaged one.
  status   exits 0 if it is installed and sound, else 1.
  remove   deletes it.

Examples:
  judge-classify encoder install
  judge-classify encoder install --from /media/stick/minilm
  judge-classify encoder status`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "from", TakesFile: true,
				Usage: "install from the `FOLDER` with model.safetensors and sentencepiece.bpe.model, with no network",
			},
		},
		Run: manageEncoder,
	}
}

func manageEncoder(s *shell.Session) error {
	const usage = "give install, status or remove; see judge-classify encoder --help"
	if len(s.Args) != 1 {
		return shell.Usagef(usage)
	}
	job := s.Args[0]
	folder := config.ExpandHome(s.Flags.String("from"))
	if s.Flags.IsSet("from") && (job != "install" || folder == "") {
		return shell.Usagef("--from is for install, and names a folder")
	}
	dir, err := installed.DefaultDir()
	if err != nil {
		return shell.Usage(err)
	}
	switch job {
	case "install":
		return installEncoder(s, dir, folder)
	case "status":
		return encoderStatus(s, dir)
	case "remove":
		if err := dir.Remove(s.Ctx); err != nil {
			return err
		}
		return printEncoder(s, dir, dir.Check())
	}
	return shell.Usagef(usage)
}

func installEncoder(s *shell.Session, dir installed.Dir, folder string) error {
	hub := installed.Hub{Endpoint: os.Getenv("HF_ENDPOINT"), Progress: s.ProgressBar}
	err := dir.Install(s.Ctx, installed.Source{Files: installed.Published(), Folder: folder, Hub: hub})
	if err != nil {
		return err
	}
	return encoderStatus(s, dir)
}

func encoderStatus(s *shell.Session, dir installed.Dir) error {
	problem := dir.Check()
	if err := printEncoder(s, dir, problem); err != nil {
		return err
	}
	return problem
}

// An encoderState is what the command prints.
type encoderState struct {
	Installed bool   `json:"installed"`
	OK        bool   `json:"ok"`
	Path      string `json:"path"`
	Bytes     int64  `json:"bytes"`
	Model     string `json:"model"`
	Revision  string `json:"revision"`
}

func printEncoder(s *shell.Session, dir installed.Dir, problem error) error {
	state := encoderState{
		Installed: !errors.Is(problem, installed.ErrNotInstalled),
		OK:        problem == nil,
		Path:      dir.Path(),
		Model:     installed.Model,
		Revision:  installed.Revision,
	}
	if info := dir.Stat(); info != nil {
		state.Bytes = info.Size()
	}
	switch {
	case !s.Text:
		return shell.Print(s, state)
	case state.OK:
		fmt.Fprintf(s.Out, "The encoder is installed and sound: %s, %d MB.\n", shell.Safe(state.Path), state.Bytes/1e6)
	default:
		fmt.Fprintln(s.Out, "The embedded classifier judges alone.")
	}
	return nil
}

// makeRoomForEncoder has the collector work harder once the heap is large, as it is for a
// huge message, so that with the encoder's mapped weights the process stays under 300 MB.
func makeRoomForEncoder() {
	const heapLimit = 150 << 20
	dir, err := installed.DefaultDir()
	if err == nil && dir.Stat() != nil {
		shell.LimitHeap(heapLimit)
	}
}
