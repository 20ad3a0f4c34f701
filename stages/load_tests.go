package stages

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/rs/zerolog"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/suite"
)

var loadTestsStage = &stage.Stage{
	Name: "load-tests", Version: 1,
	Summary:  "Load a suite that you already have.",
	Details:  "Give exactly one of the options. Empty lines are skipped, and reports lead from each test to its line.",
	Defaults: func() stage.Options { return &loadOptions{} },
}

type loadOptions struct {
	Lines    string `json:"lines" doc:"A file with one line of standard input a test. Only a byte-order mark and line ends are stripped."`
	Files    string `json:"files" doc:"A folder or glob with one file a test, given on standard input or as \"@@\" in run-per-test.args."`
	Commands string `json:"commands" doc:"A file with one command line a test: the words after the program's name, with POSIX quoting and < file."`
}

func (o *loadOptions) Check() []stage.Problem {
	var p problems
	p.exactlyOne("lines: tests.txt",
		alternative{"lines", o.Lines != ""}, alternative{"files", o.Files != ""}, alternative{"commands", o.Commands != ""})
	return p
}

func (o *loadOptions) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, artifact.Suite)
	if o.Files != "" {
		return stage.Work{Facts: o.corpusFacts, Run: func(c *stage.Context) error {
			return save(c, suite.Suite{Form: suite.Files, Tests: suite.ReadFiles(c, c.Root, o.Files, c.Own())})
		}}
	}
	form, path, read := suite.Lines, o.Lines, suite.ReadLines
	if o.Commands != "" {
		form, path, read = suite.Commands, o.Commands, suite.ReadCommands
	}
	return stage.Work{Reads: []string{path}, Run: func(c *stage.Context) error {
		c.Watch(c.Abs(path))
		err := save(c, suite.Suite{Form: form, Tests: read(c, c.Root, path)})
		return advice{suite.ErrNeedsFiles: "%w; for one file a test, use load-tests.files"}.add(err)
	}}
}

// corpusFacts is one digest, since a corpus may hold too many files to watch each.
func (o *loadOptions) corpusFacts(ctx context.Context, env stage.Env) (map[string]string, error) {
	hash := sha256.New()
	for test, err := range suite.ReadFiles(quietly(ctx), env.Root, o.Files, env.Own()) {
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%q %q\n", test.File, test.FileDigest)
	}
	return map[string]string{"the corpus": fmt.Sprintf("%x", hash.Sum(nil))}, nil
}

// quietly keeps what the run itself will log from being logged twice.
func quietly(ctx context.Context) context.Context {
	return zerolog.New(io.Discard).WithContext(ctx)
}
