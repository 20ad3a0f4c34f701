package stages

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/setcover"
)

var topStage = &stage.Stage{
	Name: "top", Version: 1,
	Summary:  "Keep the k tests with the most goals.",
	Defaults: func() stage.Options { return &topOptions{K: 10} },
}

type topOptions struct {
	K int `json:"k" validate:"min=1" doc:"How many tests to keep."`
}

func (o *topOptions) Bind(p *stage.Ports) stage.Work {
	m, save := stage.Need(p, artifact.Matrix), makeSelection(p)
	return stage.Work{Run: func(c *stage.Context) error {
		pick, err := setcover.Prioritize(c, setcover.Problem{Matrix: m().Rows, K: o.K}, "total", 0)
		if err != nil {
			return err
		}
		return save(c, setcover.Selection{Pick: pick, Algorithm: "top", Unit: setcover.UnitTests, K: o.K})
	}}
}

// A stage's place in a pipeline follows from what it reads and makes.
func Example_addAStage() {
	steps := []stage.Step{{Stage: topStage, Options: topStage.Defaults()}}
	ports, _ := steps[0].Bind()
	fmt.Println(ports.Makes)
	fmt.Println(stage.CheckOrder(steps, All())[0].Message)
	// Output:
	// [selection]
	// `top` needs the matrix, which no stage makes; add `matrix` above it
}

func TestTheManualShowsTheCompiledStage(t *testing.T) {
	manual, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := os.ReadFile("example_test.go")
	if err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile("(?s)```go\n(var topStage.*?)```").FindSubmatch(manual)
	if shown == nil || !strings.Contains(string(compiled), string(shown[1])) {
		t.Error("the stage in docs/architecture.md is not the one in this file")
	}
}
