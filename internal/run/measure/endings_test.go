package measure

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/run/unmeasured"
	"covpipe/internal/testenv"
)

func TestEveryEndingKeepsItsCounters(t *testing.T) {
	endings := strings.Fields("return _exit _Exit quick_exit execv execlp fexecve failed-exec clearenv child-abort child-_exit vfork")
	for _, compiler := range testenv.Compilers() {
		t.Run(filepath.Base(compiler), func(t *testing.T) {
			p := project(t, compiler, `$CC -w -fPIC -DLIBRARY -c "$SRC/endings.c" -o library.o; $CC -w -c "$SRC/endings.c" -o main.o
				$CC -shared library.o -o libendings.so; $CC main.o ./libendings.so -s -o prog
				$PLAIN -w -DREFERENCE -c "$SRC/endings.c" -o wrappers.o
				$CC main.o library.o wrappers.o -o reference \
					-Wl,--wrap=_exit,--wrap=_Exit,--wrap=quick_exit,--wrap=abort,--wrap=fexecve,--wrap=clearenv`)
			var want []Run
			script := ""
			for _, how := range endings {
				command := "./reference " + how
				if how == "vfork" {
					command = "SHARES_MEMORY=1 " + command
				}
				want, script = append(want, byHand(t, p, command)), script+command+"; "
			}
			tests := commandSuite(append(endings, "handler")...)
			forEachMode(t, func(t *testing.T, mode Mode) {
				runs, _ := measure(t, newJob(t, p, tests, Settings{Mode: mode}))
				wantRuns(t, runs, append(slices.Clone(want), Run{Unmeasured: unmeasured.NoCounters})...)
			})

			prefix := t.TempDir()
			check(t, Accumulate(t.Context(), p, Settings{}, tests.Form, tests.Tests, prefix, 2, nil))
			wantProfile(t, profileUnder(t, p, prefix), byHand(t, p, script+":"))
			if left := must(filepath.Glob(filepath.Join(p.Root, "*.gcda")))(t); len(left) > 0 {
				t.Errorf("counters were written beside the build: %q", left)
			}
		})
	}
}

func TestAProcessWithAnEmptyEnvironmentCounts(t *testing.T) {
	p := actor(t)
	tests := shellSuite(t, "./prog run ./prog", "env -i ./prog run ./prog", "./prog run-bare ./prog")
	runs, _ := measure(t, newJob(t, p, tests, Settings{}))
	want := byHand(t, p, "./prog run ./prog")
	wantRuns(t, runs[:2], want, want)
	if _, err := os.Stat(p.Objects[0].Counters); err == nil {
		t.Error("counters were written beside the build")
	}
}

func TestSanitizers(t *testing.T) {
	const source = `#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  volatile int big = 2147483647;
  char *volatile block = malloc(1);
  if (*argv[1] == 'h') block[1] = 0;
  if (*argv[1] == 'o') big++;
  free(block);
  if (*argv[1] == 'x') _exit(0);
  return 0;
}`
	for _, compiler := range []string{"gcc", "clang-19"} {
		t.Run(compiler, func(t *testing.T) {
			p := project(t, compiler, "cat > p.c <<'END'\n"+source+"\nEND\n"+
				`$CC -fsanitize=address,undefined -fno-sanitize-recover=all -c p.c; $CC -fsanitize=address,undefined p.o -o prog`)
			runs, _ := measure(t, newJob(t, p, commandSuite("fine", "x", "heap", "overflow"), Settings{}))
			want := []string{"", "", "AddressSanitizer: heap-buffer-overflow", "UndefinedBehaviorSanitizer: signed integer overflow"}
			for i, run := range runs {
				if run.Unmeasured != unmeasured.Parse(want[i]) {
					t.Errorf("test %d: got %q, want %q", i+1, run.Unmeasured, want[i])
				}
			}
		})
	}
}
