package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"covpipe/internal/csrc"
	"covpipe/internal/sandbox"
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
	// CounterMap, for a fork server, is the file of a counters.Map. Where a test's counters can be read by that, Harvest is not looked for.
	CounterMap string
	// Sandbox is what the programs find. Each request that does not follow one that lingers starts from that.
	Sandbox sandbox.Spec
}

// Server runs one program at a time. It is not safe for concurrent use.
type Server struct {
	ctx     context.Context
	program string // the one that it forks, if any
	env     []string
	box     *sandbox.Box
	// Loading is what a fork server's program did before its first test.
	Loading sandbox.Log

	// serial counts the requests that have been answered. pending holds those that have been sent, for the sandbox to look at.
	serial  uint32
	pending atomic.Pointer[sentBatch]

	cmd               *exec.Cmd
	requests, replies *os.File
	unwatch           func() bool
	message           message
	reader            *replyReader
}

// A sentBatch is some requests, the first of which has the serial number first.
type sentBatch struct {
	first    uint32
	requests []Request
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
func Fork(ctx context.Context, tools *csrc.Toolkit, program, dir string, setup Setup) (*Server, error) {
	library, err := tools.Build(ctx, csrc.ForkServer)
	if err != nil {
		return nil, err
	}
	// Symbols that are bound now are not bound again in every child.
	env := MergeEnv(Preload(setup.Env, library), "LD_BIND_NOW=1")
	s, err := start(ctx, &exec.Cmd{Path: program, Args: []string{program}, Dir: dir, Env: env}, setup)
	if err != nil {
		return nil, err
	}
	s.program, s.Loading = program, s.box.Take(0)
	return s, nil
}

func start(ctx context.Context, cmd *exec.Cmd, setup Setup) (*Server, error) {
	box, err := sandbox.New(ctx, setup.Sandbox)
	if err != nil {
		return nil, err
	}
	s := &Server{ctx: ctx, cmd: cmd, env: box.Environ(setup.Env), box: box}
	if err := s.spawn(); err != nil {
		return nil, errors.Join(err, box.Close())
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
	if err := s.box.Serve(s.cmd, s.variables); err != nil {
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
	s.message.list(s.env)
	s.message.list(setup.Harvest)
	s.message.string(setup.CounterMap)
	return s.message.send(s.requests)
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
		outcome, err := s.reader.next(&requests[i], cmp.Or(requests[i].Mask, s.box.Prefix()))
		if err != nil {
			return s.lost(requests[i], err)
		}
		s.serial++
		outcome.Log = s.box.Take(s.serial)
		if outcome.needsReset {
			if err := s.reset(requests[i+1 : sent]); err != nil {
				return cmp.Or(s.ctx.Err(), err)
			}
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
			r.Env = s.box.Environ(MergeEnv(s.env, r.Env...))
		}
		r.Path, r.Argv, r.Dir = s.box.Inside(r.Path), s.box.InsideAll(r.Argv), s.box.Inside(r.Dir)
		if r.Stdin != "" {
			r.Stdin = s.box.Readable(r.Stdin)
		}
		s.message.request(r)
	}
	s.prepareFolders(requests[:n])
	s.pending.Store(&sentBatch{s.serial + 1, requests[:n]})
	return n, s.message.send(s.requests)
}

// reset undoes what a test has written, and lets the server go on with the rest of its batch.
func (s *Server) reset(rest []Request) error {
	if err := s.box.Reset(); err != nil {
		return err
	}
	s.prepareFolders(rest)
	s.message.begin()
	return s.message.send(s.requests)
}

func (s *Server) prepareFolders(requests []Request) {
	for i, r := range requests {
		if i == 0 || r.Dir != requests[i-1].Dir {
			s.box.Prepare(s.box.Inside(r.Dir))
		}
	}
}

// variables gives the environment that a request started with. The sandbox calls it at any time.
func (s *Server) variables(serial uint32) []string {
	if sent := s.pending.Load(); sent != nil && serial-sent.first < uint32(len(sent.requests)) {
		return slices.Concat(s.env, sent.requests[serial-sent.first].Env)
	}
	return s.env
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
	_ = s.box.Close() // What is left of its files goes with the next sweep.
}
