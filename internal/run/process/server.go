package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"covpipe/internal/csrc"
)

// startTimeout bounds the loading of a program, up to its server's first message.
const startTimeout = 30 * time.Second

// Setup is what all requests to one server share.
type Setup struct {
	// Env is the whole environment of the programs that are run.
	Env []string
	// InputPath is where a request's Input is written.
	InputPath string
	// Harvest lists files that are handed over and removed after each run.
	Harvest []string
	// CounterMap, for a fork server, is the file of a counters.Map. Where a test's counters
	// can be read by that, the first CounterFiles paths of Harvest are not looked for.
	CounterMap   string
	CounterFiles int
	// Protect lists folders that the programs see as they are, but whose changes last only as long
	// as the server. It then needs Changes, an empty folder outside them.
	// If the last of them lies within another, it is an exception, and is not protected.
	Protect []string
	Changes string
}

// ErrUnprotected says that the system does not let a server protect folders.
var ErrUnprotected = errors.New("cannot mount an overlay")

// Server runs one program at a time. It is not safe for concurrent use.
type Server struct {
	ctx     context.Context
	program string // the one that it forks, if any
	env     []string

	cmd               *exec.Cmd
	requests, replies *os.File
	unwatch           func() bool
	message           message
	reader            *replyReader
}

// Launch starts a server that runs each request as a fresh process.
// Cancelling ctx kills whatever it is running.
func Launch(ctx context.Context, tools *csrc.Toolkit, setup Setup) (*Server, error) {
	launcher, err := tools.Build(ctx, csrc.Launcher)
	if err != nil {
		return nil, err
	}
	s, err := start(ctx, &exec.Cmd{Path: launcher}, setup)
	if errors.Is(err, os.ErrPermission) {
		err = fmt.Errorf("%w; set TMPDIR to a folder that programs may run from", err)
	}
	return s, err
}

// Fork loads a program once, in dir, as a server that runs requests for that
// program in copies of itself. The program must have passed Preloadable.
func Fork(ctx context.Context, tools *csrc.Toolkit, program, argv0, dir string, setup Setup) (*Server, error) {
	library, err := tools.Build(ctx, csrc.ForkServer)
	if err != nil {
		return nil, err
	}
	// Symbols that are bound now are not bound again in every child.
	env := MergeEnv(Preload(setup.Env, library), "LD_BIND_NOW=1")
	s, err := start(ctx, &exec.Cmd{Path: program, Args: []string{argv0}, Dir: dir, Env: env}, setup)
	if err != nil {
		return nil, err
	}
	s.program = program
	return s, nil
}

func start(ctx context.Context, cmd *exec.Cmd, setup Setup) (*Server, error) {
	s := &Server{ctx: ctx, cmd: cmd, env: setup.Env}
	if err := s.spawn(); err != nil {
		return nil, err
	}
	s.unwatch = context.AfterFunc(ctx, s.hangUp)
	if err := s.greet(setup); err != nil {
		// If no server was loaded, the program itself is running, and closing the pipes would not end it.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		s.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, err
	}
	return s, nil
}

func (s *Server) spawn() error {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		requests.Close()
		return err
	}
	defer theirReplies.Close()
	widenPipe(theirReplies)
	s.requests, s.replies, s.reader = requests, replies, newReplyReader(replies)

	s.cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	// In a session of its own, a test does not get the terminal's Ctrl-C, which would be taken for its outcome.
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := s.cmd.Start(); err != nil {
		s.hangUp()
		return err
	}
	return nil
}

func (s *Server) greet(setup Setup) error {
	defer time.AfterFunc(startTimeout, s.hangUp).Stop()
	hello, err := s.reader.frame()
	if err != nil || hello.kind != helloFrame {
		return errors.New("the server did not come up")
	}
	switch version, threads := hello.number(0), hello.number(1); {
	case version != protocolVersion:
		return fmt.Errorf("the server speaks version %d, not %d", version, protocolVersion)
	case threads > 1:
		return errors.New("a library starts threads while it loads")
	}
	s.message.begin()
	s.message.string(setup.InputPath)
	s.message.list(setup.Env)
	s.message.list(setup.Harvest)
	s.message.list(setup.Protect)
	s.message.string(setup.Changes)
	s.message.string(setup.CounterMap)
	s.message.number(int64(setup.CounterFiles))
	if err := s.message.send(s.requests); err != nil || len(setup.Protect) == 0 {
		return err
	}
	answer, err := s.reader.frame()
	if err == nil && answer.number(0) != 0 {
		return fmt.Errorf("%w: %w", ErrUnprotected, syscall.Errno(answer.number(0)))
	}
	return err
}

// Run runs the requests in order, and calls visit with each outcome, which is
// valid only during the call. After an error the server can only be closed.
func (s *Server) Run(requests []Request, visit func(index int, o *Outcome) error) error {
	for i, sent := 0, 0; i < len(requests); i++ {
		if i == sent {
			n, err := s.sendBatch(requests[i:])
			if err != nil {
				return s.lost(requests[i], err)
			}
			sent += n
		}
		outcome, err := s.reader.next(&requests[i])
		if err != nil {
			return s.lost(requests[i], err)
		}
		if err := visit(i, outcome); err != nil {
			return err
		}
	}
	return nil
}

// sendBatch sends the first n requests. The server holds a batch in memory,
// which every test that it forks then carries too.
func (s *Server) sendBatch(requests []Request) (n int, err error) {
	const enough = 1 << 20
	for s.message.begin(); n < len(requests) && len(s.message) < enough; n++ {
		r := requests[n]
		if r.Path == s.program && !needsLoading(r) {
			r.Path = ""
		}
		if len(r.Env) > 0 {
			r.Env = MergeEnv(s.env, r.Env...)
		}
		s.message.request(r)
	}
	return n, s.message.send(s.requests)
}

// needsLoading reports whether a request would behave otherwise in a fork than after a real exec: the
// loader reads some variables, and the kernel may refuse very long arguments.
func needsLoading(r Request) bool {
	const surelyFits = 100_000
	size := 0
	for _, arg := range r.Argv {
		size += len(arg) + 9 // with its NUL and its pointer
	}
	return size > surelyFits || slices.ContainsFunc(r.Env, func(pair string) bool {
		return strings.HasPrefix(pair, "LD_") || strings.HasPrefix(pair, "MALLOC_") || strings.HasPrefix(pair, "GLIBC_")
	})
}

func (s *Server) lost(r Request, err error) error {
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	return fmt.Errorf("the process that runs %s for covpipe was killed: %w", r.Path, err)
}

func (s *Server) hangUp() {
	s.requests.Close()
	s.replies.Close()
}

// Close returns when the server and all that it started have ended.
func (s *Server) Close() {
	s.unwatch()
	s.hangUp()
	// Its status says nothing that Run has not reported.
	_ = s.cmd.Wait()
}
