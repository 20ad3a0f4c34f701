package measure

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/wrapper"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

var bothModes = []Mode{Exec, Fork}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func shell(t testing.TB, dir, script string, env ...string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// project builds "prog" by a script, in a new folder with an awkward name. The
// script finds the compiler as covpipe calls it in $CC, the bare one in $PLAIN, and the sources in $SRC.
func project(t testing.TB, compiler, script string) *build.Program {
	t.Helper()
	root := filepath.Join(testenv.Files(t, nil), "my project: 100%")
	check(t, os.Mkdir(root, 0o777))
	path := testenv.Tool(t, compiler)
	support := must(wrapper.InstallSupport(t.TempDir()))(t)
	runtime := func(options ...string) string {
		if !strings.Contains(script, strings.Join(options, "")) {
			return ""
		}
		r := must(support.Runtime(t.Context(), []string{path}, flags.Parse(options...)))(t)
		return strings.Join(slices.Concat(r.Before, r.After), " ")
	}
	const compile = `compile() {
		case " $* " in *" -c "* | *" -o reference "*) ;; *" -shared "*) set -- $SHARED "$@";; *) set -- $RUNTIME "$@";; esac
		$PLAIN --coverage -frandom-seed=1 "$@"
	}
	`
	shell(t, root, compile+script, "CC=compile", "PLAIN="+path,
		"RUNTIME="+cmp.Or(runtime("-fsanitize=address"), runtime()), "SHARED="+runtime("-shared"),
		"SRC="+must(filepath.Abs("testdata"))(t))
	p := &build.Program{
		Root: root, Binaries: []string{filepath.Join(root, "prog")},
		Compiler: must(toolchain.FindCompiler(t.Context(), path, root))(t),
	}
	for _, entry := range must(os.ReadDir(root))(t) {
		if stem, ok := strings.CutSuffix(filepath.Join(root, entry.Name()), ".gcno"); ok {
			p.Objects = append(p.Objects, build.Object{Notes: stem + ".gcno", Counters: stem + ".gcda", Dir: root})
		}
	}
	return p
}

// actor builds testdata/actor.c, which does what its arguments or input say.
func actor(t testing.TB) *build.Program {
	return project(t, "gcc", `$CC -pthread -c "$SRC/actor.c"; $CC -pthread actor.o -ldl -o prog`)
}

func each(tests []suite.Test) iter.Seq2[suite.Test, error] {
	return func(yield func(suite.Test, error) bool) {
		for _, test := range tests {
			if !yield(test, nil) {
				return
			}
		}
	}
}

func suiteOf(form suite.Form, tests ...suite.Test) suite.Suite {
	return suite.Suite{Form: form, Len: len(tests), Tests: each(tests)}
}

func commandTests(lines ...string) []suite.Test {
	tests := make([]suite.Test, len(lines))
	for i, line := range lines {
		tests[i] = suite.Test{Name: line, Command: suite.Command{Args: strings.Fields(line)}}
	}
	return tests
}

func commandSuite(lines ...string) suite.Suite {
	return suiteOf(suite.Commands, commandTests(lines...)...)
}

func newJob(t testing.TB, p *build.Program, s suite.Suite, settings Settings) Job {
	if settings.Timeout == 0 {
		settings.Timeout = time.Minute
	}
	return Job{Program: p, BuildID: "build", Suite: s, Settings: settings, Cache: t.TempDir(), Jobs: 2}
}

// logbook is a log that workers may write to at once.
type logbook struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buffer.Write(p)
}

func (l *logbook) want(t *testing.T, part string) {
	t.Helper()
	if !strings.Contains(l.buffer.String(), part) {
		t.Errorf("the log lacks %q:\n%s", part, &l.buffer)
	}
}

func logged(t testing.TB) (context.Context, *logbook) {
	log := new(logbook)
	return zerolog.New(log).WithContext(t.Context()), log
}

func finish(t testing.TB, s *Session) ([]Run, *Findings) {
	t.Helper()
	var runs []Run
	results, found := s.Results(t.Context())
	for result, err := range results {
		check(t, err)
		runs = append(runs, result.Run)
	}
	return runs, found
}

func collect(t testing.TB, s *Session) []Run {
	t.Helper()
	runs, _ := finish(t, s)
	return runs
}

func findingsOf(t testing.TB, s *Session) *Findings {
	t.Helper()
	_, found := finish(t, s)
	return found
}

func measure(t testing.TB, job Job) ([]Run, *logbook) {
	t.Helper()
	ctx, log := logged(t)
	s := must(Open(ctx, job))(t)
	check(t, s.Run(ctx, Shard{}))
	return collect(t, s), log
}

func findings(t testing.TB, job Job) *Findings {
	t.Helper()
	s := must(Open(t.Context(), job))(t)
	check(t, s.Run(t.Context(), Shard{}))
	return findingsOf(t, s)
}

func failure(t testing.TB, job Job) error {
	s, err := Open(t.Context(), job)
	if err != nil {
		return err
	}
	return s.Run(t.Context(), Shard{})
}

// profileUnder reads the counter files that runs have left under a prefix.
func profileUnder(t testing.TB, p *build.Program, prefix string) gcov.Profile {
	t.Helper()
	profile := gcov.Profile{}
	for i, object := range p.Objects {
		notes := must(gcov.ReadNotes(must(os.ReadFile(object.Notes))(t)))(t)
		profile = must(notes.AppendProfile(profile, i, must(os.ReadFile(prefix+object.Counters))(t)))(t)
	}
	return profile
}

// byHand returns what a shell command counts, with none of this package's help.
func byHand(t testing.TB, p *build.Program, script string) Run {
	t.Helper()
	prefix := t.TempDir()
	shell(t, p.Root, "set +e; "+script+"; true", "GCOV_PREFIX="+prefix)
	return Run{Profiles: []gcov.Profile{profileUnder(t, p, prefix)}}
}

func wantRuns(t *testing.T, got []Run, want ...Run) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d runs, want %d", len(got), len(want))
	}
	for i := range got {
		if !got[i].agrees(want[i]) {
			t.Errorf("test %d:\n got %v\nwant %v", i+1, got[i], want[i])
		}
	}
}

// commonFolder gives a folder in which the writes of tests are real.
func commonFolder(t testing.TB) string {
	scratch := must(sandbox.NewScratch())(t)
	t.Cleanup(func() { check(t, scratch.Close()) })
	return scratch.Dir
}
