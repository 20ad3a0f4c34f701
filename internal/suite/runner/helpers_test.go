package runner

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func run(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = googleTest.Environ(cmd.Environ(), nil)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

// ran returns the cases that a test program's output shows to have run.
func ran(output string) []string {
	var cases []string
	for line := range strings.SplitSeq(output, "\n") {
		if name, ok := strings.CutPrefix(line, "RAN "); ok {
			cases = append(cases, name)
		}
	}
	return slices.Sorted(slices.Values(cases))
}

func discover(t *testing.T, p *build.Program, form suite.Form, filter string) []suite.Test {
	t.Helper()
	tests, err := For(form).List(t.Context(), Query{Program: p, Filter: filter})
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantRefusal(t *testing.T, p *build.Program, form suite.Form, filter, want string) {
	t.Helper()
	if _, err := For(form).List(t.Context(), Query{Program: p, Filter: filter}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s with filter %q: error %v, want one with %q", form, filter, err, want)
	}
}

// runSelection publishes a pick, and returns what its commands print. They must succeed.
func runSelection(t *testing.T, p *build.Program, form suite.Form, chosen []suite.Test) string {
	t.Helper()
	return run(t, p.Root, "sh", "-ec", publishPick(t, p, form, chosen))
}

// publishPick returns the script that runs a pick.
func publishPick(t *testing.T, p *build.Program, form suite.Form, chosen []suite.Test) string {
	t.Helper()
	publish := func(name string, content io.Reader) error {
		data, err := io.ReadAll(content)
		testenv.Write(t, filepath.Join(p.Root, "my out", name), string(data))
		return err
	}
	commands, err := For(form).WritePick(Pick{Program: p, Tests: chosen, Output: "my out", Publish: publish})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(commands, "\n")
}

// execute runs a test's steps, and judges them as a measurement does.
func execute(t *testing.T, p *build.Program, form suite.Form, test suite.Test) Verdict {
	t.Helper()
	r, own := For(form), Failed
	for i, c := range test.Steps() {
		cmd := exec.CommandContext(t.Context(), c.Program, c.Args...)
		cmd.Dir = c.Dir
		cmd.Env = append(r.Environ(cmd.Environ(), p.Binaries), c.Env...)
		capture := cmd.CombinedOutput
		if r.Reads(c) == StandardOutput {
			capture = cmd.Output
		}
		output, err := capture()
		if cmd.ProcessState == nil {
			t.Fatal(err)
		}
		if r.Reads(c) == NoOutput {
			output = nil
		}
		switch verdict := r.Judge(c, cmd.ProcessState.ExitCode(), output); {
		case i == len(test.Setup):
			own = verdict
		case verdict == Failed:
			return Failed
		}
	}
	return own
}

// newLog names, in $LOG, the file to which the tests of a project add a line when they run.
func newLog(t *testing.T) {
	t.Helper()
	t.Setenv("LOG", filepath.Join(t.TempDir(), "log"))
}

// takeLog empties the log, and returns its lines.
func takeLog(t *testing.T) []string {
	t.Helper()
	data, err := readAndRemove(os.Getenv("LOG"))
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// eachVersion runs a test with the tool on PATH, and again with each of the bin folders that a variable lists.
func eachVersion(t *testing.T, tool, variable string, test func(t *testing.T)) {
	t.Helper()
	for _, folder := range append([]string{filepath.Dir(testenv.Tool(t, tool))}, strings.Fields(os.Getenv(variable))...) {
		t.Run(filepath.Base(filepath.Dir(folder)), func(t *testing.T) {
			t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
			test(t)
		})
	}
}

// copyProject copies a folder of testdata, so that it can be built in place.
func copyProject(t *testing.T, folder string) string {
	t.Helper()
	root := testenv.Files(t, nil)
	if err := os.CopyFS(root, os.DirFS(filepath.Join("testdata", folder))); err != nil {
		t.Fatal(err)
	}
	return root
}
