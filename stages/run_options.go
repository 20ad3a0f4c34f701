package stages

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/stage"
)

type runOptions struct {
	Args          []string          `json:"args" doc:"Arguments before each test's own. \"@@\" stands for the test's file."`
	Dir           string            `json:"dir" doc:"The folder that tests run in."`
	Isolate       bool              `json:"isolate" doc:"Start each test in an empty folder."`
	Env           map[string]string `json:"env" doc:"Variables to add to each test's environment."`
	Watch         []string          `json:"watch" doc:"Globs of files that no test opens, but whose change runs all tests again."`
	Timeout       stage.Duration    `json:"timeout" doc:"The most time that one test may take."`
	Memory        stage.Size        `json:"memory" doc:"The most memory that one test may use, such as 512MB."`
	Repeat        int               `json:"repeat" validate:"min=1,max=1000" doc:"Runs of each test. A goal counts if all of them hit it."`
	MeasureAborts bool              `json:"measure-aborts" doc:"Keep the coverage of a test that calls abort (GCC only)."`
	Mode          measure.Mode      `json:"mode" validate:"oneof=auto persistent fork exec" doc:"How a test is started."`
	slurmOptions
	Incremental bool `json:"incremental" fingerprint:"-" doc:"After an edit, run only the tests that it can affect."`

	// tester is set by `covpipe test`.
	tester *Tester
}

func (o *runOptions) Check() []stage.Problem {
	var p problems
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		p.addIf(name == "" || strings.ContainsAny(name+o.Env[name], "\x00") || strings.Contains(name, "="),
			"env", "%q is no variable; write `NAME: value`", name)
	}
	return p
}

func (o *runOptions) settings() measure.Settings {
	s := measure.Settings{
		Args: o.Args, Dir: o.Dir, Isolate: o.Isolate, Timeout: time.Duration(o.Timeout), Memory: int64(o.Memory),
		Repeat: o.Repeat, MeasureAborts: o.MeasureAborts, Mode: o.Mode,
	}
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		s.Env = append(s.Env, name+"="+o.Env[name])
	}
	return s
}

// watched lists what the option names. A name without wildcards is watched even while nothing has it.
func (o *runOptions) watched(env stage.Env) ([]string, error) {
	var paths []string
	for _, pattern := range o.Watch {
		files, folders, err := glob.Expand(env.Root, pattern)
		if err != nil {
			return nil, fmt.Errorf("run-per-test.watch: %w", err)
		}
		if len(files)+len(folders) == 0 {
			files = []string{env.Abs(pattern)}
		}
		paths = slices.Concat(paths, files, folders)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return pathname.Within(path, env.Own()...) }), nil
}

// facts makes the stage stale when a new file matches a watched pattern.
func (o *runOptions) facts(_ context.Context, env stage.Env) (map[string]string, error) {
	paths, err := o.watched(env)
	return map[string]string{"the watched files": strings.Join(lists.Map(paths, env.Rel), ", ")}, err
}
