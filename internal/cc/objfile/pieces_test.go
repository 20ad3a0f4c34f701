//go:build !darwin

package objfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/cc/flags"
	"covpipe/internal/testenv"
)

const pieceSource = `int puts(const char *);
/* first */
int table[] = {1, 2};
const char *whole(void) { return "head and tail"; }
const char *tail(void) { return &"head and tail"[9]; }
const char *bytes(void) { return "a\0b"; }
const char *place(void) { return __FILE__; }
double real(double x) { return x * 1.5; }
int counter(void) { static int n = 3; return n++; }
int pick(int x) {
  switch (x) { case 0: return puts("zero"); case 1: case 5: return 7; case 2: return 9; case 3: return 4; case 4: return 2; }
  return 0;
}
int look(int i) { return table[i]; }
`

func compilePieces(t testing.TB, command, source string) (content []byte, dir string) {
	t.Helper()
	dir = t.TempDir()
	path := filepath.Join(dir, "p.c")
	testenv.Write(t, path, source)
	words := slices.Concat(strings.Fields(command), flags.Sections, []string{"--coverage", "-c", path, "-o", path + ".o"})
	if output, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	content, err := os.ReadFile(path + ".o")
	if err != nil {
		t.Fatal(err)
	}
	return content, dir
}

func TestAnEditChangesOnlyItsOwnPieces(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		machines := []string{""}
		if testenv.Strict() {
			machines = append(machines, " -m32")
		}
		for _, machine := range machines {
			checkEdits(t, compiler+machine)
		}
	})
}

func checkEdits(t *testing.T, command string) {
	digests := func(source string) map[string]uint64 {
		content, dir := compilePieces(t, command, source)
		pieces, err := ReadPieces(content, strings.NewReplacer(dir, "."))
		if err != nil {
			t.Fatal(err)
		}
		byName := map[string]uint64{}
		for _, p := range pieces {
			// Clang gives a function's variable a name that lasts, and so a piece of its own.
			byName[strings.TrimSuffix(p.Name, ".n")] += p.Digest
		}
		return byName
	}
	before := digests(pieceSource)
	for _, c := range []struct{ old, now, want string }{
		{"/* first */", "int fresh(void) { static int n = 5; return puts(\"moves all strings\") * 2.5 + n++; }\n", ""},
		{"and tail", "and toe", "tail whole"},
		{`\0b`, `\0c`, "bytes"},
		{"1.5", "1.25", "real"},
		{"n = 3", "n = 4", "counter"},
		{"case 1: case 5: return 7; case 2:", "case 1: case 2: return 7; case 5:", "pick"},
		{"{1, 2}", "{1, 3}", "table"},
	} {
		var changed []string
		for name, digest := range digests(strings.ReplaceAll(pieceSource, c.old, c.now)) {
			if old, known := before[name]; known && old != digest {
				changed = append(changed, name)
			}
		}
		if slices.Sort(changed); strings.Join(changed, " ") != c.want {
			t.Errorf("%s: %q in place of %q changes %q, want %q", command, c.now, c.old, changed, c.want)
		}
	}
}

func FuzzReadPieces(f *testing.F) {
	testenv.Tool(f, "gcc")
	content, _ := compilePieces(f, "gcc", pieceSource)
	f.Add(content)
	f.Fuzz(func(t *testing.T, content []byte) {
		pieces, _ := ReadPieces(slices.Clone(content), strings.NewReplacer())
		for _, p := range pieces {
			for _, r := range p.References {
				if r.Global == "" && (r.Local < 0 || r.Local >= len(pieces)) {
					t.Fatalf("%s refers to piece %d of %d", p.Name, r.Local, len(pieces))
				}
			}
		}
	})
}
