package build

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/text"
)

const (
	// keptOutput bounds how much of each end of a command's output is held.
	keptOutput = 16 << 10
	// grace lets make delete a half-written target before it is killed.
	grace = time.Second
)

// watchdog ends its process group once its input closes, which happens even
// if covpipe is killed: an orphaned build would race with the next run's.
const watchdog = `trap '' TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0`

// A command is a tool of the build.
type command struct {
	words []string
	dir   string
	// env is added to covpipe's own environment.
	env []string
	// watch, if set, sees the output as it comes.
	watch io.Writer
}

// run returns what the command printed, and leaves no process of its group behind.
func (c command) run(ctx context.Context) (*transcript, error) {
	zerolog.Ctx(ctx).Debug().Str("command", text.ShellWords(c.words...)).Msg("building")
	output := &transcript{}
	group, end, err := startGroup()
	if err != nil {
		return output, err
	}
	defer end()

	cmd := exec.CommandContext(ctx, c.words[0], c.words[1:]...)
	cmd.Dir = c.dir
	// Compilers believe PWD, and write it into the notes.
	cmd.Env = append(append(os.Environ(), "PWD="+c.dir), c.env...)
	cmd.Stdout = output
	if c.watch != nil {
		cmd.Stdout = io.MultiWriter(output, c.watch)
	}
	cmd.Stderr = cmd.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		return output, ctx.Err()
	case errors.Is(err, exec.ErrWaitDelay): // it succeeded, but left a child that holds the pipe
		return output, nil
	}
	return output, err
}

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
		_ = leader.Wait() // which reports the kill
	}, nil
}

// A transcript keeps both ends of some output: a compiler's first error
// matters most, and a build's last.
type transcript struct {
	first, last []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.first = append(t.first, p[:min(len(p), keptOutput-len(t.first))]...)
	t.last = append(t.last, p...)
	t.last = t.last[max(0, len(t.last)-keptOutput):]
	return len(p), nil
}

const shownLines = 40

func (t *transcript) head() string {
	lines := splitLines(t.first)
	if len(lines) > shownLines {
		lines = append(lines[:shownLines], "...")
	}
	return strings.Join(lines, "\n")
}

func (t *transcript) tail() string {
	lines := splitLines(t.last)
	if len(lines) > shownLines {
		lines = append([]string{"..."}, lines[len(lines)-shownLines:]...)
	}
	return strings.Join(lines, "\n")
}

func splitLines(output []byte) []string {
	return strings.Split(string(bytes.TrimRight(output, "\n")), "\n")
}
