package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/testenv"
)

// harmless is the part that is mutated. The paths are in harm.c, so that no mutant can name others.
const harmless = `#include <stdio.h>
void harm(unsigned first);
int main(void) {
  int n = 0;
  if (scanf("%d", &n) == 1 && n > 5) puts("large");
  harm(n);
  return 0;
}
`

const harmPipeline = `stages:
  - instrument: {build: "cc p.c harm.c -o prog && ./prog </dev/null", binary: prog}
  - grow-inputs: {n: 40, values: [{min: 0, max: 99}]}
  - run-per-test
  - gcov-parse: {exclude: harm.c}
  - detect-faults: {versions: v1}
  - mutate: {limit: 4}
  - matrix
  - greedy-reduce
  - rerun
  - report
`

// harmfulCode writes a function that does some of many random things to the files of a folder, from its subfolder "project".
func harmfulCode(random *rand.Rand, top string) string {
	path := func() string {
		folder := []string{"project", "project/data", "beside", "home"}[random.IntN(4)]
		name := filepath.Join(folder, []string{"a", "b", "new", ""}[random.IntN(4)])
		if name == "project" {
			name = "tmp/a" // A build that moved its own folder would leave no program.
		}
		return fmt.Sprintf("%q", []string{top + "/" + name, "../" + name}[random.IntN(2)])
	}
	calls := strings.Fields(`put(A,"w") put(A,"a") remove(A) rename(A,B) link(A,B) symlink(A,B) mkdir(A,0777) chmod(A,0700) truncate(A,1)`)
	var cases strings.Builder
	const count = 60
	for i := range count {
		call := calls[random.IntN(len(calls))]
		fmt.Fprintf(&cases, "    case %d: %s; break;\n", i, strings.NewReplacer("A", path(), "B", path()).Replace(call))
	}
	return fmt.Sprintf(`#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
static void put(const char *path, const char *mode) {
  FILE *file = fopen(path, mode);
  if (file) fputs("harm", file), fclose(file);
}
void harm(unsigned first) {
  for (unsigned i = 0; i < %d; i++) switch ((first + i) %% %d) {
%s  }
}
`, count, count, &cases)
}

// usersFiles describes all that lies in a folder, but for covpipe's own.
func usersFiles(t *testing.T, top string) map[string]string {
	files := map[string]string{}
	project{T: t}.check(filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if slices.Contains([]string{".covpipe", "out", "cache"}, info.Name()) {
			return fs.SkipDir
		}
		if files[path] = info.Mode().String(); !info.IsDir() {
			content, err := os.ReadFile(path)
			files[path] += fmt.Sprint(string(content), err, info.ModTime(), info.Sys().(*syscall.Stat_t).Nlink)
		}
		return nil
	}))
	return files
}

func TestNoProgramHarmsTheUsersFiles(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "gcc")
	for seed, system := range []string{"overlays", "landlock", "overlays", "landlock"} {
		if !testenv.Strict() && (seed > 1 || system != testenv.ThisSystem()) {
			continue
		}
		t.Run(fmt.Sprint(system, seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			files := map[string]string{
				"project/p.c": harmless, "project/v1/p.c": strings.Replace(harmless, "n > 5", "n > 6", 1), "project/pipeline.yaml": harmPipeline,
			}
			for _, folder := range []string{"project", "project/data", "beside", "home", "tmp"} {
				files[folder+"/a"], files[folder+"/b"] = "mine", "mine too"
			}
			top := testenv.Files(t, files)
			p := project{T: t, dir: top + "/project"}
			p.env = []string{
				testenv.SystemVariable + "=" + system, "HOME=" + top + "/home", "TMPDIR=" + top + "/tmp", "XDG_CACHE_HOME=" + top + "/cache",
			}
			testenv.Write(t, p.path("harm.c"), harmfulCode(random, top))

			before := usersFiles(t, top)
			for _, stage := range []string{"instrument", "grow-inputs", "run-per-test", "detect-faults", "mutate", "rerun"} {
				p.signalIn(stage, time.Duration(random.IntN(300))*time.Millisecond, syscall.SIGKILL, "--until", stage)
			}
			p.run()
			if diff := cmp.Diff(before, usersFiles(t, top)); diff != "" {
				t.Errorf("(-before +after):\n%s", diff)
			}
		})
	}
}
