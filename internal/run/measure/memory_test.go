package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/csrc"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
	"covpipe/internal/watch"
)

// withLibrary builds a program from one source of testdata and the shared library digits.c. The flags are for both.
func withLibrary(t *testing.T, compiler, flags, source string) *build.Program {
	t.Helper()
	script := fmt.Sprintf(`CC="$CC %s"; $CC -fPIC -c "$SRC/digits.c"; $CC -shared digits.o -o libdigits.so
		$CC -w -c "$SRC/%s.c" -o main.o`,
		flags, source)
	if source == "target" {
		dir := t.TempDir()
		check(t, csrc.Write(dir))
		script += fmt.Sprintf(`; $PLAIN -D_GNU_SOURCE -c '%s/fuzz-driver.c' -o main-driver.o`, dir)
	}
	p := project(t, compiler, script+"; $CC main*.o ./libdigits.so -o prog")
	p.Libraries = []string{filepath.Join(p.Root, "libdigits.so")}
	if source == "target" {
		p.FuzzTargets = p.Binaries
	}
	return p
}

// forEachCompiler adds, where the compiler has them, counters for conditions.
func forEachCompiler(t *testing.T, test func(t *testing.T, compiler, flags string)) {
	for i, compiler := range testenv.Compilers() {
		t.Run(fmt.Sprint(i, filepath.Base(compiler)), func(t *testing.T) {
			t.Parallel()
			flags := ""
			if exec.Command(testenv.Tool(t, compiler), "-fcondition-coverage", "-fsyntax-only", "-x", "c", os.DevNull).Run() == nil {
				flags = "-fcondition-coverage"
			}
			test(t, compiler, flags)
		})
	}
}

func TestMemoryGivesWhatFilesDo(t *testing.T) {
	forEachCompiler(t, func(t *testing.T, compiler, flags string) {
		tests := commandSuite("a", "a1", "w12", "a123", "b1", "i12345", "a", "u12", "a12", "n12")
		job := newJob(t, withLibrary(t, compiler, flags, "counted"), tests, Settings{Mode: Exec})
		files, _ := measure(t, job)
		job.Settings.Mode, job.Jobs = Fork, 1
		memory, log := measure(t, job)
		log.want(t, "from memory")
		last := tests.Len - 1
		wantRuns(t, memory[:last], files[:last]...)
		if files[last].Measured() || len(memory[last].Profiles) != 1 {
			t.Errorf("a test that can write no file gives %v from files, and %v from memory", files[last], memory[last])
		}
	})
}

func TestAStrippedLibraryIsReadFromFiles(t *testing.T) {
	p := withLibrary(t, "gcc", "-O2", "counted")
	for _, want := range []string{"from memory", "libdigits.so is stripped"} {
		runs, log := measure(t, newJob(t, p, commandSuite("a12"), Settings{Mode: Fork}))
		wantRuns(t, runs, byHand(t, p, "./prog a12"))
		log.want(t, want)
		shell(t, p.Root, "strip libdigits.so")
	}
	p.Libraries = nil
	_, log := measure(t, newJob(t, p, commandSuite("a12"), Settings{Mode: Fork}))
	log.want(t, "do not account for all of its counters")
}

// corpus writes a file for each input.
func corpus(t *testing.T, p *build.Program, inputs ...string) suite.Suite {
	tests := make([]suite.Test, len(inputs))
	for i, input := range inputs {
		path := filepath.Join(p.Root, "corpus", fmt.Sprint(i))
		testenv.Write(t, path, input)
		tests[i] = suite.Test{Name: input, File: path, FileDigest: watch.FileDigest(path), Size: int64(len(input))}
	}
	return suiteOf(suite.Files, tests...)
}

// among sets each input between harmless ones, so that it falls into the middle of a batch.
func among(inputs ...string) (all []string) {
	for i, input := range inputs {
		all = append(all, "", "a", "a"+strings.Repeat("7", i), input, "a1b")
	}
	return all
}

func reasons(runs []Run) (all []string) {
	for _, run := range runs {
		if !run.Measured() {
			all = append(all, run.Unmeasured.String())
		}
	}
	return all
}

func persistentAgrees(t *testing.T, job Job, wantReasons ...string) []Run {
	t.Helper()
	job.Settings.Mode = Exec
	want, _ := measure(t, job)
	job.Settings.Mode = Persistent
	got, _ := measure(t, job)
	wantRuns(t, got, want...)
	if !slices.Equal(reasons(got), wantReasons) {
		t.Errorf("the unmeasured tests ended in %q, want %q", reasons(got), wantReasons)
	}
	return got
}

func TestPersistentGivesWhatFreshProcessesDo(t *testing.T) {
	forEachCompiler(t, func(t *testing.T, compiler, flags string) {
		p := withLibrary(t, compiler, flags, "target")
		runs := persistentAgrees(t, newJob(t, p, corpus(t, p, among("r", "s", "e", "c12")...), Settings{}), "SIGSEGV")
		if rejected := runs[3]; len(rejected.Profiles) != 1 || len(rejected.Profiles[0]) > 0 || rejected.Status != 0 {
			t.Errorf("a rejected input gives %v", rejected)
		}
	})
}

func TestPersistentKeepsTheSettings(t *testing.T) {
	t.Parallel()
	p := withLibrary(t, "gcc", "", "target")
	limits := Settings{Timeout: 3 * time.Second, Memory: 100 << 20, Args: []string{"-runs=1", "@@"}}
	persistentAgrees(t, newJob(t, p, corpus(t, p, among("h", "m")...), limits), "timeout", "memory")

	lines := suiteOf(suite.Lines, suite.Test{Stdin: "a1\n"}, suite.Test{Stdin: "s\n"}, suite.Test{Stdin: "a\x0012\n"}, suite.Test{})
	persistentAgrees(t, newJob(t, p, lines, Settings{Repeat: 3}), "SIGSEGV")

	dictionary := filepath.Join(p.Root, "dictionary")
	testenv.Write(t, dictionary, "words")
	job := newJob(t, p, corpus(t, p, among("f")...), Settings{Mode: Persistent})
	measure(t, job)
	if testenv.Write(t, dictionary, "other words"); missing(t, job) == 0 {
		t.Error("a change of the target's own file went unnoticed")
	}

	_, log := measure(t, newJob(t, p, corpus(t, p, among("a", "s", "a", "a")...), Settings{}))
	log.want(t, "using persistent mode")
	wantError(t, failure(t, newJob(t, p, lines, Settings{Mode: Persistent, Isolate: true})), "a folder of its own")
	wantError(t, failure(t, newJob(t, p, commandSuite("a"), Settings{Mode: Persistent})), "takes a fuzz target")
}

func TestPersistentFindsWhatASanitizerDoes(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"gcc", "clang-14"} {
		p := withLibrary(t, compiler, "-fsanitize=address", "target")
		persistentAgrees(t, newJob(t, p, corpus(t, p, among("l", "o12", "r")...), Settings{}),
			"LeakSanitizer: detected memory leaks", "AddressSanitizer: heap-buffer-overflow")
	}
}

func TestPersistentUndoesEveryKindOfState(t *testing.T) {
	t.Parallel()
	inputs := slices.Repeat(strings.Fields("kg kt kh kr kl kf kp"), 4)
	for _, flags := range []string{"", "-fsanitize=address"} {
		p := withLibrary(t, "gcc", flags, "target")
		persistentAgrees(t, newJob(t, p, corpus(t, p, slices.Sorted(slices.Values(inputs))...), Settings{}))
	}
}
