package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// textKind is an artifact that is one string.
func textKind(name string) stage.Kind[string] {
	return stage.Kind[string]{
		Name: name,
		Write: func(dir, value string) error {
			return os.WriteFile(filepath.Join(dir, name+".txt"), []byte(value), 0o666)
		},
		Read: func(dir string) (string, error) {
			content, err := os.ReadFile(filepath.Join(dir, name+".txt"))
			return string(content), err
		},
	}
}

// testOptions are those of a stage that reads the artifact of the one before it, and makes its own.
type testOptions struct {
	Level  int  `json:"level"`
	Export bool `json:"export" setting:"-"`

	name, input string
	work        stage.Work
	do          func(c *stage.Context, input string) (string, error)
	calls       *[]string
}

func (o *testOptions) Bind(p *stage.Ports) stage.Work {
	input := func() string { return "" }
	if o.input != "" {
		input = stage.Need(p, textKind(o.input))
	}
	save, work := stage.Make(p, textKind(o.name)), o.work
	work.Run = func(c *stage.Context) error {
		*o.calls = append(*o.calls, o.name)
		output, err := o.do(c, input())
		if err != nil {
			return err
		}
		return save(c, output)
	}
	return work
}

// chain is a pipeline of such stages. Each passes its input on until a test sets its do.
type chain struct {
	t        *testing.T
	pipeline spec.Pipeline
	stages   map[string]*testOptions

	// calls, log and stdout are those of the last run.
	calls       []string
	log, stdout strings.Builder
}

func newChain(t *testing.T, names ...string) *chain {
	root := t.TempDir()
	c := &chain{t: t, stages: map[string]*testOptions{}}
	c.pipeline = spec.Pipeline{Root: root, Workdir: filepath.Join(root, ".covpipe"), Output: filepath.Join(root, "out")}
	before := ""
	for _, name := range names {
		passOn := func(_ *stage.Context, input string) (string, error) { return input, nil }
		c.stages[name] = &testOptions{name: name, input: before, do: passOn, calls: &c.calls}
		c.pipeline.Steps = append(c.pipeline.Steps, spec.Step{Stage: &stage.Stage{Name: name, Version: 1}, Options: c.stages[name]})
		before = name
	}
	return c
}

// set gives a stage work that cannot fail, and that makes the same artifact every time.
func (c *chain) set(name string, do func(*stage.Context)) {
	c.stages[name].do = func(ctx *stage.Context, input string) (string, error) {
		do(ctx)
		return input, nil
	}
}

func (c *chain) path(name string) string { return filepath.Join(c.pipeline.Root, name) }

func (c *chain) run(ctx context.Context, options Options) error {
	c.calls = nil
	c.log.Reset()
	c.stdout.Reset()
	options.Stdout = &c.stdout
	options.Meter = func(string) Meter { return noMeter{} }
	options.ShardCommand = func(string) []string { return nil }
	return Run(zerolog.New(&c.log).WithContext(ctx), &c.pipeline, options)
}

// expect runs the whole pipeline, and checks which stages did their work.
func (c *chain) expect(calls ...string) {
	c.t.Helper()
	c.expectWith(Options{}, calls...)
}

func (c *chain) expectWith(options Options, calls ...string) {
	c.t.Helper()
	if err := c.run(c.t.Context(), options); err != nil {
		c.t.Fatal(err)
	}
	if !slices.Equal(c.calls, calls) {
		c.t.Fatalf("ran %v, want %v\n%s", c.calls, calls, &c.log)
	}
}

func (c *chain) expectLog(text string) {
	c.t.Helper()
	if !strings.Contains(c.log.String(), text) {
		c.t.Errorf("the log lacks %q:\n%s", text, &c.log)
	}
}

func writeText(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

type noMeter struct{}

func (noMeter) Progress(int, int) {}
func (noMeter) Status(string)     {}
func (noMeter) Close()            {}
