package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// loop is a shell script's way to measure each test. A sample of the suite is
// enough to time it, since every test costs it the same.
type loop struct {
	name, perTest string
	sample        int
}

const (
	compile = "g++ -O0 --coverage ../p.cpp -o p"
	runTest = `rm -f ./*.gcda; echo "$test" | ./p`
)

var (
	gcovLoop      = loop{"gcov per test", runTest + "; gcov -b ./*.gcno", 500}
	gcovrLoop     = loop{"gcovr per test", runTest + "; gcovr -r .. --json report.json .", 25}
	recompileLoop = loop{"recompiling per test", compile + "; " + gcovLoop.perTest, 25}
)

// time gives the loop's time for one test. Its folder holds the program already.
func (l loop) time(p project, tests []string) (time.Duration, error) {
	if err := p.write("loop/sample.txt", strings.Join(tests[:l.sample], "")); err != nil {
		return 0, err
	}
	used, err := p.shell("cd loop; while read -r test; do " + l.perTest + "; done <sample.txt >/dev/null")
	return used.per(l.sample), err
}

// timeOnCourse builds the course example for the loop first.
func (l loop) timeOnCourse(p project) (time.Duration, error) {
	tests, err := p.exportedTests()
	if err != nil {
		return 0, err
	}
	if _, err := p.shell("mkdir -p loop; cd loop; " + compile); err != nil {
		return 0, err
	}
	return l.time(p, tests)
}

// aflCmin times afl-cmin on the project's suite, after building its program and writing its corpus.
func aflCmin(p project) (time.Duration, error) {
	tests, err := p.exportedTests()
	if err != nil {
		return 0, err
	}
	for i, test := range tests {
		if err := p.write(fmt.Sprintf("afl/corpus/%d", i), test); err != nil {
			return 0, err
		}
	}
	if _, err := p.shell("afl-clang-fast++ p.cpp -o afl/p"); err != nil {
		return 0, err
	}
	used, err := p.shell("cd afl; AFL_ALLOW_TMP=1 afl-cmin -e -i corpus -o kept -- ./p")
	if err != nil {
		return 0, err
	}
	if kept, err := os.ReadDir(filepath.Join(p.dir, "afl", "kept")); len(kept) < 2 {
		return 0, fmt.Errorf("afl-cmin kept %d files, so it cannot have measured them (%w)", len(kept), err)
	}
	return used.time, nil
}

//go:embed bare/fork.cpp
var bareForkSource string

// bareFork times the floor: the program without counters, forked for each test.
func bareFork(p project) (time.Duration, error) {
	if err := p.write("bare/fork.cpp", bareForkSource); err != nil {
		return 0, err
	}
	if _, err := p.shell("g++ -O0 -I. -Wl,-z,now bare/fork.cpp -o bare/fork"); err != nil {
		return 0, err
	}
	used, err := p.shell("exec bare/fork <out/tests.txt >/dev/null")
	return used.time, err
}
