// Package subprocess runs the tools that covpipe calls, such as compilers, gcov
// and sbatch. It leaves no process of theirs behind, even if covpipe is killed.
package subprocess

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/text"
)

// grace lets make delete a half-written target before it is killed.
const grace = time.Second

// watchdog ends its process group once its input closes, which happens even
// if covpipe is killed: an orphaned build would race with the next run's.
const watchdog = `trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0`

// Command is one call of a tool.
type Command struct {
	Words []string
	// Dir is where the tool runs. If it is empty, the tool runs where covpipe does.
	Dir string
	// Env is the tool's whole environment. If it is nil, the tool gets covpipe's.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Start, if set, starts the tool in its own way, as a sandbox does.
	Start func(*exec.Cmd) error
}

// Run waits for the tool to end. If the tool fails, the error is an *exec.ExitError.
func (c Command) Run(ctx context.Context) error {
	zerolog.Ctx(ctx).Debug().Str("command", text.ShellWords(c.Words...)).Msg("running")
	group, end, err := startGroup()
	if err != nil {
		return err
	}
	defer end()

	cmd := exec.CommandContext(ctx, c.Words[0], c.Words[1:]...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	if c.Dir != "" {
		// Compilers believe PWD, and write it into their output.
		cmd.Env = append(cmd.Environ(), "PWD="+c.Dir)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if c.Start == nil {
		c.Start = (*exec.Cmd).Start
	}
	if err = c.Start(cmd); err == nil {
		err = cmd.Wait()
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrWaitDelay):
		// The tool succeeded, but left a child that holds its output open.
		return nil
	}
	return err
}

// Output runs the tool and returns its standard output. If the tool fails, the
// error names it and quotes its standard error.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	c.Stdout, c.Stderr = &stdout, &stderr
	err := c.Run(ctx)
	return stdout.Bytes(), c.explain(ctx, err, stderr.Bytes())
}

// CombinedOutput is like Output, for a tool that may answer on either stream.
func (c Command) CombinedOutput(ctx context.Context) ([]byte, error) {
	var output bytes.Buffer
	c.Stdout, c.Stderr = &output, &output
	err := c.Run(ctx)
	return output.Bytes(), c.explain(ctx, err, output.Bytes())
}

func (c Command) explain(ctx context.Context, err error, printed []byte) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%s: %w\n%s", text.ShellWords(c.Words...), err, bytes.TrimSpace(printed))
}

// Environ is covpipe's environment with some NAME=value entries added.
func Environ(added ...string) []string { return slices.Concat(os.Environ(), added) }

// startGroup makes a process group that lasts until end is called or covpipe dies.
func startGroup() (id int, end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", watchdog)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return 0, nil, err
	}
	if err := leader.Start(); err != nil {
		return 0, nil, err
	}
	return leader.Process.Pid, func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait() // Its error only reports the kill.
	}, nil
}
