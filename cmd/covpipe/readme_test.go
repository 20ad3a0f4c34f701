package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

// readmeRow matches a row of the README's first table, with what the user has and what they type.
var readmeRow = regexp.MustCompile("(?m)^\\| \\[(.*?)\\]\\S* \\| `(covpipe [^`]*)`")

// .ci/run has the README's commands for a checkout, and this test has those for a user's own project.
func TestTheReadmesCommands(t *testing.T) {
	t.Parallel()
	jobs := map[string]struct{ example, prints string }{
		"A course program": {"course", "Verified"},
		"A slow suite":     {"gtest", "Verified"},
		"Bugs to catch":    {"mutants", "Verified"},
		"A fuzz corpus":    {"corpus", "Verified"},
		"A change to test": {"mutants", "Ran "},
	}
	firstScreen, _, _ := strings.Cut(project{T: t, dir: repository}.read("README.md"), "\n## ")
	rows := readmeRow.FindAllStringSubmatch(firstScreen, -1)
	if len(rows) != len(jobs) {
		t.Fatalf("the README has %d rows, and this test %d", len(rows), len(jobs))
	}
	for _, row := range rows {
		t.Run(row[1], func(t *testing.T) {
			t.Parallel()
			job := jobs[row[1]]
			if job.example == "gtest" && !testenv.Strict() {
				t.Skip("it needs CMake and GoogleTest; set COVPIPE_TEST_STRICT")
			}
			p := newProject(t, "examples/"+job.example)
			if strings.Contains(row[2], "init") {
				p.check(os.Remove(p.path("pipeline.yaml")))
			}
			if printed := p.shell(p.command("sh", "-c", row[2])); !strings.Contains(printed, job.prints) {
				t.Errorf("%s printed:\n%s", row[2], printed)
			}
		})
	}
}
