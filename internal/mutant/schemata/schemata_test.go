package schemata

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/csrc"
	"covpipe/internal/mutant/operator"
	"covpipe/internal/testenv"
)

// A subject is one source file with a compiler for it.
type subject struct {
	t         *testing.T
	dir, name string
	text      []byte
	command   []string
	mutants   []Mutant
}

func newSubject(t *testing.T, name, text string, command ...string) *subject {
	s := &subject{t: t, dir: t.TempDir(), name: name, text: []byte(text), command: command}
	project := operator.NewProject(map[string]operator.Source{name: {Text: s.text, CXX: filepath.Ext(name) != ".c"}})
	for _, edit := range project.Edits(name, func(int) bool { return true }) {
		s.mutants = append(s.mutants, Mutant{name, edit})
	}
	return s
}

// compile returns the compiler's refusal, if any.
func (s *subject) compile(text []byte, binary string, flags ...string) []string {
	testenv.Write(s.t, filepath.Join(s.dir, s.name), string(text))
	cmd := exec.Command(s.command[0], slices.Concat(s.command[1:], flags, []string{"-w", s.name, "-o", binary})...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "LC_ALL=C")
	if output, err := cmd.CombinedOutput(); err != nil {
		return []string{string(output)}
	}
	return nil
}

// buildAll makes the program "all", and counts the builds that this takes.
func (s *subject) buildAll() (all *Schemata, builds int, err error) {
	if err := csrc.Write(filepath.Join(s.dir, "include")); err != nil {
		s.t.Fatal(err)
	}
	family := toolchain.GCC
	if strings.Contains(filepath.Base(s.command[0]), "clang") {
		family = toolchain.Clang
	}
	all = New(s.mutants, map[string][]byte{s.name: s.text})
	err = all.settle(func(replace map[string][]byte) ([]string, error) {
		builds++
		return s.compile(replace[s.name], "all", all.flags("include", family)...), nil
	})
	return all, builds, err
}

func (s *subject) run(binary, input string, env ...string) string {
	ctx, cancel := context.WithTimeout(s.t.Context(), 10*time.Second)
	defer cancel()
	// Mutants may loop for ever. What one prints before it crashes is lost in its buffer.
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `ulimit -t 1; ulimit -f 100; exec "$0" "$1" >output`, "./"+binary, input)
	cmd.Dir, cmd.Env = s.dir, env
	if cmd.Run() != nil {
		return "failed"
	}
	output, _ := os.ReadFile(filepath.Join(s.dir, "output"))
	return string(output)
}

func (s *subject) describe(id int) string {
	m := s.mutants[id]
	return fmt.Sprintf("line %d: %s -> %s", 1+strings.Count(string(s.text[:m.Start]), "\n"), s.text[m.Start:m.End], m.Replacement)
}

var inputs = []string{"-3", "0", "5", "10"}

// Each mutant must behave as the program does that is compiled with only that edit.
func TestAgainstSeparateBuilds(t *testing.T) {
	compilers := testenv.Compilers()
	if !testenv.Strict() {
		compilers = compilers[:1]
	}
	for i, compiler := range compilers {
		cxx := filepath.Join(filepath.Dir(compiler), strings.NewReplacer("clang", "clang++", "gcc", "g++").Replace(filepath.Base(compiler)))
		for _, c := range []struct {
			name, compiler, standard string
			sample                   int
		}{
			{"old.c", compiler, "-std=c89", 8},
			{"modern.cpp", cxx, []string{"-std=c++11", "-std=c++2a"}[i%2], 2},
		} {
			// C++ takes four times as long as C, so only every third compiler gets it.
			if c.compiler == cxx && i%3 != 0 {
				continue
			}
			t.Run(filepath.Base(c.compiler), func(t *testing.T) {
				t.Parallel()
				text, err := os.ReadFile(filepath.Join("testdata", c.name))
				if err != nil {
					t.Fatal(err)
				}
				s := newSubject(t, c.name, string(text), testenv.Tool(t, c.compiler), c.standard, "-pedantic-errors", "-Wall", "-Werror")
				s.compareWithSeparateBuilds(rand.New(rand.NewPCG(uint64(i), 0)).Perm(len(s.mutants))[:c.sample])
			})
		}
	}
}

func (s *subject) compareWithSeparateBuilds(sample []int) {
	t := s.t
	all, builds, err := s.buildAll()
	if err != nil || builds > 10 || s.compile(s.text, "original") != nil {
		t.Fatalf("after %d builds: %v", builds, err)
	}
	s.checkWithSwitchesOff(all)
	s.checkSample(all, sample)
}

// checkWithSwitchesOff also checks that no mutant changes a run that does not infect it.
func (s *subject) checkWithSwitchesOff(all *Schemata) {
	t := s.t
	trace, err := NewTrace(s.dir, len(s.mutants))
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	for _, input := range inputs {
		want := s.run("original", input)
		for _, setting := range []string{Off, Probing} {
			if got := s.run("all", input, setting, trace.Variable()); got != want || got == "failed" {
				t.Fatalf("on %s with %s, got\n%swant\n%s", input, setting, got, want)
			}
		}
		marks, err := trace.Take()
		if err != nil || marks.Infected.None() {
			t.Fatal("nothing is infected: ", err)
		}
		for id := range s.mutants {
			if all.Valid(id) && !marks.Infected.Test(uint(id)) && s.run("all", input, On(id)) != want {
				t.Errorf("%s is killed by %s, which does not infect it", s.describe(id), input)
			}
		}
	}
}

// checkSample builds alone each mutant of the sample, and each that was dropped.
func (s *subject) checkSample(all *Schemata, sample []int) {
	t := s.t
	for id, m := range s.mutants {
		if all.Valid(id) && !slices.Contains(sample, id) {
			continue
		}
		compiles := s.compile(slices.Concat(s.text[:m.Start], []byte(m.Replacement), s.text[m.End:]), "alone") == nil
		// The one edit that changes an expression's type cannot have a switch.
		if compiles != all.Valid(id) && m.Replacement != "Cursor{n} - n" {
			t.Errorf("%s compiles alone: %t, among the others: %t", s.describe(id), compiles, all.Valid(id))
		} else if all.Valid(id) {
			for _, input := range inputs {
				if got, want := s.run("all", input, On(id)), s.run("alone", input); got != want {
					t.Errorf("%s on %s: got\n%swant\n%s", s.describe(id), input, got, want)
				}
			}
		}
	}
}

// The linker's error names no line.
func TestErrorWithoutPlace(t *testing.T) {
	s := newSubject(t, "p.c", `void missing(void);
#define NEVER(x) if (x) missing()
int main(int argc, char **argv) {
  int n = argc + 1;
  NEVER(0);
  return n > 2;
}`, testenv.Tool(t, "gcc"))
	all, builds, err := s.buildAll()
	if err != nil {
		t.Fatal(err)
	}
	var dropped []string
	for id := range s.mutants {
		if !all.Valid(id) {
			dropped = append(dropped, s.describe(id))
		}
	}
	if want := []string{"line 5: 0 -> 1", "line 5: 0 -> (-1)"}; !slices.Equal(dropped, want) {
		t.Errorf("dropped %q in %d builds, want %q", dropped, builds, want)
	}
}

func TestProgramThatDoesNotBuild(t *testing.T) {
	s := newSubject(t, "p.c", "int absent(void);\nint main(void) { return absent() + 1 > 2; }", testenv.Tool(t, "gcc"))
	if _, builds, err := s.buildAll(); err == nil || !strings.Contains(err.Error(), "absent") || builds != 2 {
		t.Errorf("after %d builds the error is %v, want the linker's after two", builds, err)
	}
}
