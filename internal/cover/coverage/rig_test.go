package coverage

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/testenv"
)

// must ends the test on an error, as in must(os.ReadFile(path))(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func assertEqual[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// kit is a compiler with its gcov and its system folders: a program that has no objects yet.
type kit build.Program

func findKit(t testing.TB, command string) kit {
	t.Helper()
	c := must(toolchain.FindCompiler(t.Context(), command, ""))(t)
	return kit{Compiler: c, Gcov: must(toolchain.FindGcov(t.Context(), c, "", ""))(t), SystemDirs: must(c.SystemDirs(t.Context()))(t)}
}

var plainGCC *kit

// gcc is for the tests that need one compiler only.
func gcc(t testing.TB) kit {
	t.Helper()
	if plainGCC == nil {
		plainGCC = new(findKit(t, testenv.Tool(t, "gcc")))
	}
	if plainGCC.Compiler.Family != toolchain.GCC {
		testenv.Missing(t, "GCC")
	}
	return *plainGCC
}

var compilerName = regexp.MustCompile(`^(gcc|clang)(-\d+)?$`)

// named reports whether the compilers were chosen, as they are in CI, which has time for more.
func named() bool { return os.Getenv("COVPIPE_TEST_COMPILERS") != "" }

var knownKits []kit

// allKits returns the compilers that COVPIPE_TEST_COMPILERS names, or else those on PATH.
func allKits(t *testing.T) []kit {
	if knownKits == nil {
		commands := strings.Fields(os.Getenv("COVPIPE_TEST_COMPILERS"))
		if !named() {
			commands = compilersOnPath(t)
		}
		var kits []kit
		for _, command := range commands {
			kits = append(kits, findKit(t, command))
		}
		knownKits = kits
	}
	if len(knownKits) == 0 {
		testenv.Missing(t, "a compiler with its gcov")
	}
	return knownKits
}

// compilersOnPath names each release once, if covpipe supports it and it has a gcov.
func compilersOnPath(t *testing.T) (commands []string) {
	var names []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if compilerName.MatchString(entry.Name()) && !slices.Contains(names, entry.Name()) {
				names = append(names, entry.Name())
			}
		}
	}
	oldest := map[toolchain.Family]int{toolchain.GCC: 9, toolchain.Clang: 14}
	seen := map[string]bool{}
	for _, name := range names {
		c, err := toolchain.FindCompiler(t.Context(), name, "")
		if err != nil || c.Major < oldest[c.Family] || seen[c.Version] {
			continue
		}
		seen[c.Version] = true
		if _, err := toolchain.FindGcov(t.Context(), c, "", ""); err == nil {
			commands = append(commands, name)
		}
	}
	return commands
}

// someKits is allKits, cut down to one of each family unless they were named.
func someKits(t *testing.T) []kit {
	kits := slices.Clone(allKits(t))
	if named() {
		return kits
	}
	return slices.CompactFunc(kits, func(a, b kit) bool { return a.Compiler.Family == b.Compiler.Family })
}

var cDriver = regexp.MustCompile(`(gcc|clang)(-\d+)?$`)

// cxx returns the C++ driver that lies beside the C one.
func (k kit) cxx(t testing.TB) string {
	toCxx := strings.NewReplacer("gcc", "g++", "clang", "clang++")
	return testenv.Tool(t, cDriver.ReplaceAllStringFunc(k.Compiler.Command[0], toCxx.Replace))
}

// subject is a built program.
type subject struct {
	*build.Program
	notes []*gcov.Notes
}

// compile builds sources, which are relative to root, without covpipe's own builder.
func (k kit) compile(t testing.TB, root string, sources []string, flags ...string) subject {
	t.Helper()
	s := subject{Program: new(build.Program(k))}
	out := testenv.Files(t, nil)
	s.Root, s.Binaries = root, []string{filepath.Join(out, "program")}
	driver := k.Compiler.Command[0]
	if strings.HasSuffix(sources[0], ".cc") {
		driver = k.cxx(t)
	}
	link := slices.Concat([]string{"--coverage", "-o", s.Binaries[0]}, flags)
	for i, source := range sources {
		base := filepath.Join(out, fmt.Sprint(i))
		command(t, root, driver, slices.Concat([]string{"--coverage", "-w", "-c", source, "-o", base + ".o"}, flags)...)
		s.Objects = append(s.Objects, build.Object{Notes: base + ".gcno", Counters: base + ".gcda", Dir: root})
		s.notes = append(s.notes, must(gcov.ReadNotes(must(os.ReadFile(base+".gcno"))(t)))(t))
		link = append(link, base+".o")
	}
	command(t, root, driver, link...)
	return s
}

func command(t testing.TB, dir, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = dir, &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return output
}

// run runs the program on each input, and returns the prefix under which the counters add up.
func (s subject) run(t testing.TB, inputs ...string) (prefix string) {
	t.Helper()
	prefix = t.TempDir()
	for _, input := range inputs {
		cmd := exec.CommandContext(t.Context(), s.Binaries[0])
		cmd.Stdin, cmd.Env = strings.NewReader(input+"\n"), append(os.Environ(), "GCOV_PREFIX="+prefix)
		if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
	}
	return prefix
}

func (s subject) profile(t testing.TB, prefix string) (p gcov.Profile) {
	t.Helper()
	for i, o := range s.Objects {
		p = must(s.notes[i].AppendProfile(p, i, must(os.ReadFile(prefix+o.Counters))(t)))(t)
	}
	return p
}

// only returns the program as if it had one object.
func (s subject) only(object int) subject {
	p := *s.Program
	p.Objects = p.Objects[object : object+1]
	return subject{&p, s.notes[object : object+1]}
}

func noProgress(int, int) {}

// checked decodes a run, and fails unless the real gcov agrees.
func (s subject) checked(t testing.TB, d *Decoder, prefix string) Counts {
	t.Helper()
	got := must(d.Decode(s.profile(t, prefix)))(t)
	want := must(d.AskGcov(t.Context(), prefix, true, noProgress))(t)
	if !slices.Equal(want.Taken100, got.Taken100) || !slices.Equal(want.Branches, got.Branches) ||
		!slices.Equal(want.Lines, got.Lines) || !slices.Equal(want.Functions, got.Functions) ||
		!slices.Equal(want.Conditions, got.Conditions) {
		t.Fatalf("the decoder differs from gcov (-gcov +decoder):\n%s", cmp.Diff(spell(d.Table(), want), spell(d.Table(), got)))
	}
	assertReach(t, d, s.profile(t, prefix), want)
	return got
}

// spell words a run's counts, an item a line.
func spell(t *Table, c Counts) (facts []string) {
	branch := func(i uint32) string {
		b := t.Branches[i]
		return fmt.Sprintf("%s:%d branch %d of %s", t.Files[b.File].Path, b.Line, b.Number, t.Functions[b.Function].Mangled)
	}
	for _, hit := range c.Branches {
		facts = append(facts, fmt.Sprint(branch(hit.Index), " = ", hit.Count))
	}
	for _, i := range c.Taken100 {
		facts = append(facts, branch(i)+" = 100%")
	}
	for _, hit := range c.Conditions {
		facts = append(facts, fmt.Sprintf("%+v = %d", t.Conditions[hit.Index], hit.Count))
	}
	for _, hit := range c.Lines {
		facts = append(facts, fmt.Sprintf("%s:%d = %d", t.Files[t.Lines[hit.Index].File].Path, t.Lines[hit.Index].Number, hit.Count))
	}
	for _, hit := range c.Functions {
		facts = append(facts, fmt.Sprint(t.Functions[hit.Index].Mangled, " = ", hit.Count))
	}
	return facts
}

func fixture(t testing.TB, name string) string {
	return must(filepath.EvalSymlinks(must(filepath.Abs(filepath.Join("testdata", name)))(t)))(t)
}

func (d *Decoder) Decode(p gcov.Profile) (counts Counts, err error) {
	err = d.DecodeInto(&counts, p)
	return counts, err
}
