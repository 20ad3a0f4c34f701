package stages

import (
	"io"
	"slices"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/matrixfile"
	"covpipe/internal/pipeline/artifact"
	"covpipe/stage"
)

var matrixStage = &stage.Stage{
	Name: "matrix", Version: 3,
	Summary: "Build the table of tests against goals.",
	Details: "The mutants that `mutate` saw killed are goals too. " +
		"All branches can be kept while a function without branches is lost; `[branch, line, function]` keeps those too. " +
		"`condition` is masking MC/DC, and needs `instrument.conditions`. " +
		"`branch-count` makes a goal of each branch and range of hit counts (1, 2, 3, 4-7, 8-15, 16-31, 32-127, 128 and up), " +
		"as fuzzers count. `taken-100` counts a branch only where gcov prints \"taken 100%\". " +
		"That loses both arms of a loop that runs three times, " +
		"so use it only to reproduce the results of scripts that work that way.",
	Defaults: func() stage.Options {
		return &matrixOptions{Criterion: []criterion{criterion(goalset.Branch)}, Rule: "taken"}
	},
}

type matrixOptions struct {
	Criterion []criterion  `json:"criterion" validate:"min=1" doc:"What a goal is. With a list, the goals are all of them."`
	Rule      goalset.Name `json:"rule" validate:"oneof=taken taken-100" doc:"When a branch counts as taken."`
	Faults    bool         `json:"faults" doc:"Make each fault of detect-faults a goal too."`
	Export    bool         `json:"export" setting:"-" doc:"Publish tests.txt, data.txt, new.txt and goals.txt."`
}

// criterion is the name of a set of coverage goals.
type criterion goalset.Name

func (criterion) Choices() []string { return goalset.Criteria() }

var matrixAdvice = advice{
	matrix.ErrNoGoals:      "%w; widen `gcov-parse.include`, or set `matrix.criterion: line`",
	matrix.ErrNoConditions: "%w; set `instrument.conditions: true`, with GCC 14 or later as `instrument.compiler`",
	matrix.ErrTooManyGoals: "%w; narrow `gcov-parse.include`",
	matrix.ErrNoneReached:  "%w; check that the tests run the code that `gcov-parse.include` names",
}

func (o *matrixOptions) Check() []stage.Problem {
	var p problems
	p.addIf(o.Rule == goalset.Taken100 && !slices.Contains(o.Criterion, criterion(goalset.Branch)), "rule",
		"`taken-100` is a rule for `criterion: branch`, which is not chosen; remove the rule, or add that criterion")
	return p
}

func (o *matrixOptions) Bind(p *stage.Ports) stage.Work {
	tests, cov := stage.Need(p, artifact.Suite), stage.Need(p, artifact.Coverage)
	sources := goalSources{coverage: cov, detection: func() *artifact.Detection { return nil }, mutation: stage.Want(p, artifact.Mutants)}
	if o.Faults {
		sources.detection = stage.Need(p, artifact.Faults)
	}
	measured := sources.bindReach(p, goalset.NeedCounts(o.coverageSets()))
	save := stage.Make(p, artifact.Matrix)
	return stage.Work{Run: func(c *stage.Context) error {
		goals := goalset.New(sources.inputs(), o.sets(sources)...)
		reached, err := measured(c)
		if err != nil {
			return err
		}
		m, err := matrix.New(c, reached, goals)
		if err != nil {
			return matrixAdvice.add(err)
		}
		if c.Disputed != "" {
			second, err := artifact.Verification.Read(c.DisputedIn)
			if err != nil {
				return err
			}
			m.Correct(second.Corrections)
		}
		if err := save(c, m); err != nil || !o.Export {
			return err
		}
		return publish(c,
			file{"tests.txt", func(w io.Writer) error { return matrix.WriteTests(w, tests()) }},
			file{"data.txt", func(w io.Writer) error { return matrix.WritePercents(w, cov().Suite) }},
			file{"new.txt", func(w io.Writer) error { return matrixfile.WriteDense(w, m.Rows) }},
			file{"goals.txt", func(w io.Writer) error { return matrix.WriteGoals(w, goals) }},
		)
	}}
}

func (o *matrixOptions) coverageSets() (names []goalset.Name) {
	for _, chosen := range o.Criterion {
		name := goalset.Name(chosen)
		if name == goalset.Branch && o.Rule == goalset.Taken100 {
			name = goalset.Taken100
		}
		names = append(names, name)
	}
	return names
}

func (o *matrixOptions) sets(sources goalSources) []goalset.Name {
	names := o.coverageSets()
	if o.Faults {
		names = append(names, goalset.Fault)
	}
	if sources.mutation() != nil {
		names = append(names, goalset.Mutant)
	}
	return names
}
