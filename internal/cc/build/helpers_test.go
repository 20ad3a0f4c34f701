package build

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/testenv"
	"covpipe/internal/warning"
)

type files = map[string]string

func TestMain(m *testing.M) {
	for _, name := range []string{"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS"} {
		os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

// newJob writes a project, and gives it a workdir inside as a user would.
func newJob(t *testing.T, project files) Job {
	t.Helper()
	testenv.Tool(t, "gcc")
	root := testenv.Files(t, project)
	work := filepath.Join(root, "work")
	return next(t, Job{Root: root, Cache: filepath.Join(work, "cache"), Ignore: []string{work}})
}

// next is the same job on a later run.
func next(t *testing.T, job Job) Job {
	t.Helper()
	check(t, os.MkdirAll(job.Cache, 0o777))
	job.Dir = filepath.Join(job.Ignore[0], "build"+filepath.Base(t.TempDir()))
	check(t, os.Mkdir(job.Dir, 0o777))
	return job
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func wantOutput(t *testing.T, want string, p *Program, binary int, args ...string) {
	t.Helper()
	if got := run(t, p, t.TempDir(), "", p.Binaries[binary], args...); got != want {
		t.Errorf("%s printed %q, want %q", filepath.Base(p.Binaries[binary]), got, want)
	}
}

func wantRead(t *testing.T, r *Result, names ...string) {
	t.Helper()
	for _, name := range names {
		if !slices.Contains(r.Read, filepath.Join(r.Program.Root, name)) {
			t.Errorf("%s is not among the files read", name)
		}
	}
}

// run sends the counters below prefix.
func run(t *testing.T, p *Program, prefix, stdin, binary string, args ...string) string {
	t.Helper()
	spec := p.Sandbox()
	spec.Writable = []string{prefix}
	box, err := sandbox.New(t.Context(), spec)
	check(t, err)
	defer box.Close()
	var output strings.Builder
	cmd := &exec.Cmd{Path: binary, Args: append([]string{binary}, args...), Dir: p.Root, Env: append(os.Environ(), "GCOV_PREFIX="+prefix)}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &output, &output
	check(t, box.Start(cmd))
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%s: %v\n%s", binary, err, &output)
	}
	return output.String()
}

// annotate runs every binary, checks that exactly the program's objects wrote
// counters, and returns what the real gcov makes of them.
func annotate(t *testing.T, p *Program) string {
	t.Helper()
	prefix := t.TempDir()
	for _, binary := range p.Binaries {
		run(t, p, prefix, "", binary)
	}
	var counters []string
	for _, object := range p.Objects {
		counters = append(counters, object.Counters[1:])
	}
	if written := listFiles(t, prefix); !slices.Equal(written, lists.SortedSet(counters)) {
		t.Fatalf("the program wrote %q, but its objects are %q", written, counters)
	}
	var listing strings.Builder
	for _, object := range p.Objects {
		data := filepath.Join(prefix, object.Counters)
		check(t, os.Symlink(object.Notes, pathname.WithExt(data, ".gcno")))
		cmd := exec.Command(p.Gcov.Command[0], slices.Concat(p.Gcov.Command[1:], []string{"-t", data})...)
		cmd.Dir = p.Layer.Find(object.Dir)
		output, err := cmd.CombinedOutput()
		if err != nil || strings.Contains(string(output), "mismatch") {
			t.Fatalf("gcov: %v\n%s", err, output)
		}
		listing.Write(output)
	}
	return listing.String()
}

// wantCount checks gcov's count for the line that holds marker.
func wantCount(t *testing.T, listing, marker, want string) {
	t.Helper()
	for line := range strings.Lines(listing) {
		if strings.Contains(line, marker) {
			if count, _, _ := strings.Cut(line, ":"); strings.Trim(count, " *") != want {
				t.Errorf("want a count of %s on the line %s", want, line)
			}
			return
		}
	}
	t.Errorf("gcov lists no line with %q:\n%s", marker, listing)
}

func listFiles(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, pathname.Short(dir, path))
		}
		return err
	}))
	return lists.SortedSet(names)
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func buildWithWarnings(t *testing.T, job Job, b Builder) (*Program, string) {
	t.Helper()
	ctx, warnings := warning.Collect(t.Context())
	result, err := b.Build(ctx, next(t, job))
	check(t, err)
	return result.Program, strings.Join(warnings.All(), "\n")
}

func short(root string, paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, pathname.Short(root, path))
	}
	return names
}
