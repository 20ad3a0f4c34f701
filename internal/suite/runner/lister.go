package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Limits on one listing, set well above real use.
const (
	listTimeout = 2 * time.Minute
	maxListing  = 256 << 20
)

// lister runs the programs that list cases. They are instrumented, so their
// counters are sent to a scratch folder.
type lister struct {
	Query
	runner  *Runner
	scratch string
	timeout time.Duration
	// args and env are those with which the project starts the program that is asked.
	args, env []string
}

// listing is what a program printed, and the status that it ended with.
type listing struct {
	stdout, stderr capped
	status         int
}

// run fails unless the program exits by itself, with any status.
func (l *lister) run(ctx context.Context, dir string, words ...string) (*listing, error) {
	words = slices.Concat(words[:1], l.args, words[1:])
	timed, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	out := &listing{stdout: capped{full: cancel, layer: l.Program.Layer}, stderr: capped{full: cancel, layer: l.Program.Layer}}
	box, err := sandbox.New(ctx, l.Program.Sandbox())
	if err != nil {
		return nil, err
	}
	defer box.Close()
	err = subprocess.Command{Words: words, Dir: dir, Env: l.environ(), Stdout: &out.stdout, Stderr: &out.stderr, Start: box.Start}.Run(timed)
	if err != nil {
		out.stderr.kept.WriteString("\n" + box.Take(0).Refusal())
	}
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		return nil, out.failure("it did not answer within %s; is it a %s program?", l.timeout, l.runner.Form)
	case timed.Err() != nil:
		return nil, fmt.Errorf("it printed more than the limit of %d MiB; is it a %s program?", maxListing>>20, l.runner.Form)
	case !failed:
		return out, err
	case !exit.Exited():
		return nil, out.failure("it died (%s)", exit)
	}
	out.status = exit.ExitCode()
	return out, nil
}

// succeed runs a tool that must exit with status 0.
func (l *lister) succeed(ctx context.Context, dir string, words ...string) (*listing, error) {
	out, err := l.run(ctx, dir, words...)
	switch {
	case err != nil:
		return nil, fmt.Errorf("`%s`: %w", text.ShellWords(words...), err)
	case out.status != 0:
		return nil, out.failure("`%s` failed in %s (exit status %d)", text.ShellWords(words...), dir, out.status)
	}
	return out, nil
}

// environ is the environment of the programs that list cases.
func (l *lister) environ() []string {
	counters := []string{"GCOV_PREFIX=" + filepath.Join(l.scratch, "counters"), "GCOV_PREFIX_STRIP=0"}
	return slices.Concat(l.runner.Environ(os.Environ(), l.Program.Binaries), l.env, counters)
}

// runnerVariables are set anew by every shell or make, so they say nothing of a test.
var runnerVariables = regexp.MustCompile(`^(PWD|OLDPWD|SHLVL|_|MAKE(FLAGS|LEVEL|OVERRIDES|_TERM\w+)|MFLAGS)=`)

// added returns, sorted, what a tool that was asked for its tests has set in their environment.
func (l *lister) added(env []string) []string {
	inherited := l.environ()
	env = slices.DeleteFunc(lists.Map(env, l.Program.Layer.Outside), func(entry string) bool {
		return entry == "" || runnerVariables.MatchString(entry) || slices.Contains(inherited, entry)
	})
	slices.Sort(env)
	return env
}

// folderWith finds the topmost folder of a build that holds a file, or returns "". A build command may have put its
// tree anywhere, and a project may have tests in a subfolder only.
func folderWith(p *build.Program, file string) string {
	if p.Tree == "" || p.Layer.IsFile(filepath.Join(p.Tree, file)) {
		return p.Tree
	}
	products := slices.Clone(p.Binaries)
	for _, object := range p.Objects {
		products = append(products, object.Dir+"/", p.Usual(object.Counters))
	}
	for _, path := range products {
		top := ""
		for dir := filepath.Dir(path); dir != p.Tree && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if p.Layer.IsFile(filepath.Join(dir, file)) {
				top = dir
			}
		}
		if top != "" {
			return top
		}
	}
	return ""
}

// matching keeps the tests whose names match the filter, for the runners that have no filter of their own.
func (l *lister) matching(tests []suite.Test) ([]suite.Test, error) {
	filter, err := regexp.Compile(l.Filter)
	if err != nil {
		return nil, cause.Errorf(ErrFilter, "%q is no regular expression: %w", l.Filter, err)
	}
	return slices.DeleteFunc(tests, func(t suite.Test) bool { return !filter.MatchString(t.Name) }), nil
}

// readAndRemove takes a file that a listing wrote, so that the next one cannot pass it off as its own.
func readAndRemove(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return data, cmp.Or(err, os.Remove(path))
}

// failure is an error that shows the last lines that the program printed.
func (l *listing) failure(format string, args ...any) error {
	problem := []string{fmt.Sprintf(format, args...)}
	const mostBytes, mostLines = 2000, 8
	for _, printed := range []string{l.stdout.String(), l.stderr.String()} {
		lines := strings.FieldsFunc(printed[max(0, len(printed)-mostBytes):], func(r rune) bool { return r == '\n' })
		for _, line := range lines[max(0, len(lines)-mostLines):] {
			problem = append(problem, text.Printable(line))
		}
	}
	return errors.New(strings.Join(problem, "\n  "))
}

// errOwnMain is the kind of ErrWrongBinary for a program that ends well, but takes no notice of a listing's arguments.
var errOwnMain = fmt.Errorf("%w", ErrWrongBinary)

func (l *listing) wrongBinary(problem, oldest string) error {
	kind := ErrWrongBinary
	if l.status == 0 {
		kind = errOwnMain
	}
	return cause.Errorf(kind, "%w", l.failure("%s (exit status %d), so it is no program of %s or later", problem, l.status, oldest))
}

// abnormal is the error for a program that wrote a list and then failed. The list may lack cases.
func (l *listing) abnormal() error {
	return l.failure("it ended with exit status %d after listing, so the list cannot be trusted", l.status)
}

// capped collects output up to maxListing, and calls full past that.
type capped struct {
	kept  strings.Builder
	full  func()
	layer sandbox.Layer
}

func (c *capped) Write(p []byte) (int, error) {
	if c.kept.Len() > maxListing {
		c.full()
		return len(p), nil
	}
	return c.kept.Write(p)
}

// String gives paths as they are outside the sandbox.
func (c *capped) String() string { return c.layer.Outside(c.kept.String()) }
