package functions

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func command(ctx context.Context, dir string, env []string, argv ...string) (string, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func must(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	out, err := command(t.Context(), dir, env, argv...)
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return out
}

const product = `#include <stdio.h>
void say(const char *word);
void each(void (*visit)(int)), call(void (*back)(void));
void call(void (*back)(void)) { back(); }
void say(const char *word) { puts(word); }
void each(void (*visit)(int)) { visit(1); }
`

// checkProgram splits a program whose cases print their names. The patched source is the truth for what a pick runs.
func checkProgram(t *testing.T, compiler, language, source string, want []string, flags ...string) {
	t.Helper()
	file := "tests/my cases." + map[string]string{"c": "c", "c++": "cc"}[language]
	root := testenv.Files(t, map[string]string{"lib.c": product, file: source})
	compile := slices.Concat([]string{compiler, "-g", "-Wall", "-Wextra", "-Werror", "-o", "unit", "-x", language, "lib.c", file}, flags)
	must(t, root, nil, compile...)
	program := filepath.Join(root, "unit")
	s := &Splitter{
		Program: &build.Program{
			Root: root, Compiler: toolchain.Compiler{Command: []string{compiler}},
			Units: []record.Unit{{Files: []string{filepath.Join(root, "lib.c"), filepath.Join(root, file)}}},
		},
		Cache: filepath.Join(root, "the cache"), Scratch: t.TempDir(), Jobs: 2,
		Run: func(ctx context.Context, test suite.Test, _ time.Duration) (Outcome, error) {
			_, err := command(ctx, root, test.Env, program)
			return Outcome{Passed: err == nil}, nil
		},
	}
	parts, err := s.Split(t.Context(), []Candidate{{Test: suite.Test{Name: "t"}, Programs: []string{program}}})
	if err != nil {
		t.Fatal(err)
	}
	cases := parts[0]
	got := lists.Map(cases, func(c suite.Test) string {
		if c.Case == nil {
			return c.Unsplit
		}
		return strings.Join(append(lists.Map(c.Case.Function.Needs, func(n suite.NeededFunction) string { return n.Name }), c.Name), " ")
	})
	if diff := cmp.Diff(want, got); diff != "" || cases[0].Case == nil {
		if diff != "" {
			t.Errorf("cases, each after those it needs (-want +got):\n%s", diff)
		}
		return
	}
	chosen := cases[len(cases)-1:]
	measured := must(t, root, chosen[0].Env, program)
	patch, _, err := Patch(root, suite.Of(suite.CTest, cases), chosen)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, filepath.Join(root, "patch"), patch)
	must(t, root, nil, "git", "apply", "patch")
	must(t, root, nil, append(compile, "-O2")...)
	if patched := must(t, root, nil, program); patched != measured {
		t.Errorf("the patched program prints %q, and the last case alone %q", patched, measured)
	}
	if _, _, err := Patch(root, suite.Of(suite.CTest, cases), chosen); err == nil {
		t.Error("a source that has changed was patched")
	}
}

const chain = `#include <stdlib.h>
void say(const char *), each(void (*)(int));
static int a, b;
static void visit(int n) { say(n ? "}" : "{"); }
static void set_a(void) { say("a"); a = 1; }
static void visits(void) { each(visit); // }
}
static void set_b(void) { say("b"); b = a; if (!a) abort(); }
static void idle(void) { say("idle"); }
static void use_b(void) { say("use"); if (!b) exit(1); }
int main(void) { set_a(); visits(); set_b(); idle(); use_b(); return 0; }`

func TestCasesKeepTheEarlierOnesThatTheyNeed(t *testing.T) {
	t.Parallel()
	want := []string{"t::set_a", "t::visits", "t::set_a t::set_b", "t::idle", "t::set_a t::set_b t::use_b"}
	for _, compiler := range testenv.Compilers() {
		t.Run(filepath.Base(compiler), func(t *testing.T) {
			t.Parallel()
			flags := []string{"-Wunreachable-code", "-Wdeclaration-after-statement"}
			checkProgram(t, testenv.Tool(t, compiler), "c", chain, want, flags...)
		})
	}
}

func TestProgramsOfOtherKinds(t *testing.T) {
	t.Parallel()
	const two = `void say(const char *);
static void one(void) { say("1"); }
static void two(void) { say("2"); }
int main(void) { one(); two(); return 0; }
`
	for name, c := range map[string]struct {
		language, source string
		flags, want      []string
	}{
		"sanitized": {"c", two, []string{"-fsanitize=address"}, []string{"t::one", "t::two"}},
		"stripped":  {"c", two, []string{"-s"}, []string{"its program has no symbols or debugging information that covpipe can read"}},
		"a table": {"c", `#include <stdlib.h>
void say(const char *);
static int ready;
static void test_one(void) { say("1"); ready = 1; }
static void test_two(void) { say("2"); }
static void test_three(void) { say("3"); if (!ready) abort(); }
static void (*all[])(void) = {test_one, test_two, test_three};
int main(void) { for (int i = 0; i < 3; i++) all[i](); return 0; }
`, nil, []string{"t::test_one", "t::test_two", "t::test_one t::test_three"}},
		"rounds": {"c", `void say(const char *);
static int turn;
static void test_one(void) { say("1"); }
static void test_two(void) { say("2"); }
static void test_late(void) { if (turn) say("3"); }
static void (*all[])(void) = {test_one, test_two, test_late};
int main(void) { for (; turn < 2; turn++) for (int i = 0; i < 3; i++) all[i](); return 0; }
`, nil, []string{"t::test_one", "t::test_two", "t::test_late"}},
		"callbacks": {"c", `void say(const char *), call(void (*)(void));
static void a(void) {}
static void b(void) {}
static void c(void) {}
static void one(void) { call(a); call(b); call(c); }
static void two(void) { say("2"); }
static void (*all[])(void) = {one, two};
int main(void) { for (int i = 0; i < 2; i++) all[i](); return 0; }
`, nil, []string{"t::one", "t::two"}},
		"state": {"c", `void say(const char *);
static void one(int *failed) { say("1"); *failed += 0; }
static void two(int *failed) { say("2"); *failed += 0; }
int main(void) { int failed = 0; one(&failed); two(&failed); return failed; }
`, nil, []string{"t::one", "t::two"}},
		"groups": {"c", `void say(const char *);
static void test_one(void) { say("1"); }
static void test_two(void) { say("2"); }
static void test_three(void) { say("3"); }
static void first_tests(void) { test_one(); test_two(); }
static void (*all[])(void) = {first_tests, test_three};
int main(void) { for (int i = 0; i < 2; i++) all[i](); return 0; }
`, nil, []string{"t::test_one", "t::test_two", "t::test_three"}},
		"counting": {"c", `void say(const char *);
static int count;
static void one(void) { say("1"); count++; }
static void two(void) { say("2"); count++; }
int main(void) { one(); two(); return count != 2; }
`, nil, []string{"it fails when its functions return at once"}},
		"classes": {"c++", `void say(const char *);
struct Base { Base() { say("made"); } virtual bool run() = 0; };
#define CASE(group, name) struct group##name : Base { bool run() override; } the##name; bool group##name::run()
CASE(Text, Raw) { say(R"x(})")x"); return 1'000 > 0; }
namespace {
CASE(Text, Lambda)
{ [] { say("lambda"); }(); return true; } }
template <int N> void twice() { say("twice"); }
CASE(Text, Last) { twice<1>(); twice<2>(); return true; }
int main() { Base *all[] = {&theRaw, &theLambda, &theLast}; for (Base *one : all) if (!one->run()) return 1; }
`, nil, []string{"t::Text.Raw", "t::Text.Lambda", "t::Text.Last"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkProgram(t, testenv.Tool(t, map[string]string{"c": "gcc", "c++": "g++"}[c.language]), c.language, c.source, c.want, c.flags...)
		})
	}
}
