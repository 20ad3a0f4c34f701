package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

// fakeGo stands in for the two calls of go in the Makefile, with programs that are built already.
const fakeGo = `#!/bin/sh
if [ "$1" = build ]; then mkdir -p bin && ln -sf "$(command -v covpipe)" bin/covpipe; else shift 2; exec assignment "$@"; fi
`

// commandOrOutput matches an indented command, or a block of what the last one printed.
var commandOrOutput = regexp.MustCompile("(?ms)^```text\n(.*?)^```$|^```yaml\n.*?^```$|^    (\\S[^\n]*)$")

// TestCourseWalkThrough runs the commands of docs/course.md in their order, and compares the output that it shows.
func TestCourseWalkThrough(t *testing.T) {
	if !testenv.Strict() {
		t.Skip("it takes a minute; set COVPIPE_TEST_STRICT")
	}
	t.Parallel()
	testenv.Tool(t, "make")
	testenv.Tool(t, "g++")
	source := project{T: t, dir: repository}
	p := project{T: t, dir: testenv.Files(t, map[string]string{
		"Makefile": source.read("Makefile"), "pipeline.yaml": source.read("pipeline.yaml"),
		"lab/triangle.c": triangle, "my-reducer": "#!/bin/sh\necho 1; echo 2\n", "tools/go": fakeGo,
	})}
	for _, example := range []string{"course", "generators", "prioritize"} {
		p.check(copyProject("examples/"+example, p.path("examples/"+example)))
	}
	p.check(os.Chmod(p.path("my-reducer"), 0o777))
	p.check(os.Chmod(p.path("tools/go"), 0o777))
	p.shell(source.command("go", "build", "-o", p.path("tools/assignment"), "./examples/assignment"))

	steps, printed := commandOrOutput.FindAllStringSubmatch(source.read("docs/course.md"), -1), ""
	if len(steps) < 20 {
		t.Fatalf("only %d steps were found", len(steps))
	}
	for _, step := range steps {
		if step[2] != "" {
			cmd := p.command("sh", "-c", step[2])
			cmd.Env = append(os.Environ(), "PATH="+p.path("tools")+string(filepath.ListSeparator)+os.Getenv("PATH"))
			printed = p.shell(cmd)
		}
		for line := range strings.Lines(step[1]) {
			if !strings.Contains(strings.Join(strings.Fields(printed), " "), strings.Join(strings.Fields(line), " ")) {
				t.Errorf("the page shows %q, but the command printed:\n%s", line, printed)
			}
		}
	}
}

func (p project) shell(cmd *exec.Cmd) string {
	p.Helper()
	printed, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", cmd, err, printed)
	}
	return string(printed)
}

const triangle = `#include <stdio.h>
int main(void) {
    int a = 0, b = 0, c = 0;
    scanf("%d %d %d", &a, &b, &c);
    puts(a == b && b == c ? "equilateral" : a == b || b == c || a == c ? "isosceles" : "scalene");
}`

// The page's slider must say of each k what a run with that k keeps.
func TestTheChartAgreesWithRuns(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "g++")
	p := newProject(t, "examples/course")
	const start = "stages: [generate-inputs: {n: 1000}, instrument: {sources: [p.cpp]}, run-per-test, gcov-parse, matrix, "
	covered := func(reducer string, k int) int {
		testenv.Write(t, p.path("pipeline.yaml"), fmt.Sprintf("%s%s: {k: %d}, report]", start, reducer, k))
		p.run()
		var results struct{ Reduced struct{ Covered int } }
		p.check(json.Unmarshal([]byte(p.read("out/results.json")), &results))
		return results.Reduced.Covered
	}
	covered("greedy-reduce", 5)
	_, data, _ := strings.Cut(p.read("out/report.html"), `id="curve-data">`)
	var points []struct{ Tests, Covered, Greedy int }
	p.check(json.NewDecoder(strings.NewReader(data)).Decode(&points))
	gaps, five := 0, points[5]
	summary := strings.Join(strings.Fields(p.read("out/results.txt")), " ")
	for _, claim := range []string{
		fmt.Sprintf("The best pick of 5 keeps %d.", five.Covered), fmt.Sprintf("At most %d branch", five.Covered-five.Greedy),
	} {
		if !strings.Contains(summary, claim) {
			t.Errorf("no %q in %s", claim, summary)
		}
	}
	for _, point := range points[1:] {
		greedy, best := covered("greedy-reduce", point.Tests), covered("optimal-reduce", point.Tests)
		if greedy != point.Greedy || best != point.Covered {
			t.Errorf("the chart has %+v, but the runs keep %d and %d", point, greedy, best)
		}
		gaps += point.Covered - point.Greedy
	}
	if gaps == 0 {
		t.Error("greedy is as good as the best for each k, so the example shows nothing")
	}
}
