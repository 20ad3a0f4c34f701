// Package cli is covpipe's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"covpipe/internal/console"
	"covpipe/internal/pipeline/engine"
	"covpipe/stage"
	"covpipe/stages"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitRejected    = 3
	exitInterrupted = 130
)

// Main carries out the command that the process was given, with these stages beside covpipe's own, and exits.
//
// covpipe starts its own program again: as the compiler's wrapper and the sandbox's keeper, which never reach
// func main, and for each shard on a cluster, which does. So main should do nothing else.
func Main(more ...*stage.Stage) { os.Exit(execute(more)) }

// failure is an error in carrying out a call. Any other error is in the call itself.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// heapFloor is never touched, and so takes no memory. It spaces out the garbage collections
// of a small heap, which would otherwise take a tenth of a quick run's time.
const heapFloor = 48 << 20

func execute(more []*stage.Stage) int {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup, SIGHUP is ignored, and listening for it would undo that.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// A second Ctrl-C then ends the process at once.
	context.AfterFunc(ctx, stop)

	known, err := stages.With(more...)
	a := &app{name: "covpipe", stages: known, logFormat: newChoice("text", "json")}
	if len(more) > 0 {
		a.name = filepath.Base(os.Args[0])
	}
	if err == nil {
		err = a.rootCommand().ExecuteContext(ctx)
	}
	if err == nil {
		return 0
	}
	// A wrong call ends before any command has opened the console.
	a.openConsole()
	if ctx.Err() != nil {
		a.console.Fail(errors.New("interrupted"))
		return exitInterrupted
	}
	a.console.Fail(err)
	switch {
	case errors.As(err, new(engine.RejectedError)):
		return exitRejected
	case errors.As(err, new(failure)) && !errors.As(err, new(engine.UsageError)):
		return exitFailed
	}
	return exitUsage
}

// app is what all commands share.
type app struct {
	// name is the program to name in a command that the user should run.
	name      string
	stages    []*stage.Stage
	logging   console.Options
	logFormat *choice
	console   *console.Console
}

func (a *app) openConsole() {
	a.logging.JSON = a.logFormat.value == "json"
	a.console = console.New(os.Stderr, a.logging)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   a.name,
		Short: "Shrink a C or C++ test suite while keeping its coverage",
		Long: "covpipe measures which branches each test takes, picks the few tests that keep\n" +
			"the most coverage, and checks the pick by running it again.",
		Example:       "  covpipe init p.cpp && covpipe run",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.openConsole()
			cmd.SetContext(a.console.Log.WithContext(cmd.Context()))
			return refuseEmpty(cmd.Flags())
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVarP(&a.logging.Quiet, "quiet", "q", false, "log only warnings and errors")
	flags.BoolVarP(&a.logging.Verbose, "verbose", "v", false, "log details")
	flags.Var(a.logFormat, "log-format", "how to write logs")
	a.logFormat.complete(root, "log-format")
	root.MarkFlagsMutuallyExclusive("quiet", "verbose")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.runCommand(), initCommand(), a.statusCommand(), a.validateCommand(), a.reduceCommand(),
		a.explainCommand(), a.affectedCommand(), a.testCommand(), a.stagesCommand(), a.schemaCommand(), versionCommand(),
	)
	requireShell(root)
	return root
}
