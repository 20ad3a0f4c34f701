package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

var mutantSeeds = flag.Int("mutant-seeds", 0, "how many programs of each language TestMutantsAreTheirPatches generates")

// A dialect makes programs of which no mutant does anything undefined, or runs for long. In its statements, $e stands
// for an expression, $c for a condition and $s for a simple statement. Each is a trap for a careless switch.
type dialect struct {
	file, prelude string
	statements    []string
}

const sharedPrelude = `#include <stdio.h>
#define LIMIT 4
#define AT(i) table[(i) & 3]
#define SHOW(format, x) printf(format "\n", x)
static const unsigned char WIDE = 200;
static int a, b, calls, table[4] = {3, 1, 4, 1};
static int next(void) { return ++calls; }
`

var sharedStatements = []string{
	"if ($c) $s else $s",
	"for (int i = 0; i < 3; i++) { if ($c) continue; b += i; }",
	"if ($c && next() > 1 || $c) $s",
	"if (a * 90 > WIDE) $s",
	`{ double d = a; printf("%g\n", -d); }`,
	`{ float f = 0; f = -f * a; printf("%g\n", f); }`,
	"switch (a & 3) { case 0: $s break; case 1: $s default: b--; }",
	"b = $c ? $e : AT(a);",
	`{ char c = a + 122; if (c == '}') $s }`,
	`{ long big = a * 1000000000L; printf("%ld\n", big / LIMIT); }`,
	"{ unsigned u = a; if (u > b) b = b-~-a; }",
	"{ int n = a; while (n > 0 && n < 9) { b += n++; break; } }",
}

var dialects = []dialect{
	{"p.c", "", []string{
		`{ const int *p = table, *q = table; p = (int[9]){a}; q = (int[9]){7}; printf("%d\n", *p + *q); }`,
		"{ struct { unsigned low : 2; } f = {1}; f.low += a; b = f.low * b; }",
	}},
	{"p.cpp", `struct Map { int size; int operator[](int) { return size++; } bool begin() { size++; return true; } };
struct Out { template <class T> Out &operator%(const T &) { SHOW("%d", int(sizeof(T))); return *this; } };
struct Noisy { ~Noisy() { SHOW("%d", b); } explicit operator bool() const { return next(); } };
template <int N> struct Ring { enum { size = N }; };
`, []string{
		`{ Map m{}; if (m[a] > 5) b = 1; if (m.begin()) SHOW("%d", m.size); }`,
		"{ Out out; char grade = a; (out % grade) % b; Out &same = out % grade; }",
		"{ Noisy noisy; if (noisy && $c) $s if (Noisy()) $s }",
		"{ const int slots = 4, cap = larger(2, 5); Ring<slots> ring; b += ring.size + cap + larger(a, 2); }",
		"{ auto add = [](int v) { return v + 2; }; const int sum = add(3); b = add(b) * sum; }",
		"{ unsigned char bytes[] = {0, 255}; const int &r = WIDE; b += bytes[a & 1] + r; }",
	}},
}

var hole = regexp.MustCompile(`\$[ecs]`)

// program takes the next few statements in turn, so that a few seeds use them all.
func (d dialect) program(seed int) string {
	const statements = 2
	all := slices.Concat(d.statements, sharedStatements)
	var body string
	for i := range statements {
		body += "  " + all[(statements*seed+i)%len(all)] + "\n"
	}
	random := rand.New(rand.NewPCG(uint64(seed), uint64(len(all))))
	fillings := map[string][]string{
		"$e": {"a", "b", "2", "-b", "a + b", "a % LIMIT", "(a << 1)", "(b ^ a)", "AT(b)", "!a"},
		"$c": {"a", "!b", "$e < $e", "$e == $e", "$e >= $e"},
		"$s": {"b = $e;", "b -= $e;", "AT(a) = b;", "next();"},
	}
	for hole.MatchString(body) {
		body = hole.ReplaceAllStringFunc(body, func(kind string) string { return fillings[kind][random.IntN(len(fillings[kind]))] })
	}
	text := sharedPrelude + d.prelude
	if strings.Contains(body, "larger") {
		text += "constexpr int larger(int x, int y) { return x > y ? x : y; }\n"
	}
	return text + "int main(void) {\n  if (scanf(\"%d %d\", &a, &b) < 0) return 1;\n" + body +
		"  printf(\"%d %d %d\\n\", b, calls, AT(a));\n}\n"
}

var mutantInputs = []string{"0 0", "1 1", "3 -2", "-1 4"}

// Every status must be that of the mutant's patch, applied and built alone.
func TestMutantsAreTheirPatches(t *testing.T) {
	seeds := 1
	if testenv.Strict() {
		seeds = 3
	}
	for seed := range max(seeds, *mutantSeeds) {
		for _, d := range dialects {
			compiler := "gcc"
			if seed%9 != 0 && (seed+seed/9)%2 == 0 {
				compiler = "clang"
			}
			if d.file == "p.cpp" {
				compiler = strings.NewReplacer("gcc", "g++", "clang", "clang++").Replace(compiler)
			}
			t.Run(fmt.Sprint(compiler, "-", seed), func(t *testing.T) {
				t.Parallel()
				checkPatches(t, testenv.Tool(t, compiler), d.file, d.program(seed))
			})
		}
	}
}

func checkPatches(t *testing.T, compiler, file, program string) {
	dir := testenv.Files(t, map[string]string{
		file: program, "tests.txt": strings.Join(mutantInputs, "\n"),
		"pipeline.yaml": fmt.Sprintf("stages: [load-tests: {lines: tests.txt}, instrument: {sources: %s, compiler: %s, flags: [-fwrapv]}, "+
			"run-per-test, gcov-parse, mutate]", file, compiler),
	})
	run := func(input string, words ...string) []byte {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s\n%s\n%s", words, err, output, input, program)
		}
		return output
	}
	behaviour := func() []byte {
		run("", compiler, "-w", "-fwrapv", file, "-o", "alone")
		return run(strings.Join(mutantInputs, "\n")+"\n", "sh", "-c", `ulimit -t 1; while read -r line; do echo "$line" | ./alone; echo $?; done`)
	}
	log := run("", "covpipe", "run")
	counts := regexp.MustCompile(`tested (\d+) mutants.* (\d+) invalid`).FindSubmatch(log)
	if counts == nil || bytes.Contains(log, []byte("while off")) || bytes.Contains(log, []byte("no mutant is on")) {
		t.Fatalf("%s\n%s", log, program)
	}
	tested, _ := strconv.Atoi(string(counts[1]))
	invalid, _ := strconv.Atoi(string(counts[2]))
	if invalid > tested/5 {
		t.Errorf("%d mutants are invalid\n%s", invalid, program)
	}
	original := behaviour()
	for number := range tested + invalid {
		var m struct{ Status, Patch string }
		if err := json.Unmarshal(run("", "covpipe", "explain", "--json", "--mutant", strconv.Itoa(number+1)), &m); err != nil {
			t.Fatal(err)
		}
		if m.Status == "invalid" {
			continue
		}
		run(m.Patch, testenv.Tool(t, "git"), "apply")
		if differs := !bytes.Equal(behaviour(), original); differs != (m.Status == "killed") || m.Status == "undecided" {
			t.Errorf("mutant %d is %s, but not when it is built alone:\n%s", number+1, m.Status, m.Patch)
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte(program), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
