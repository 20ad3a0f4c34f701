package stages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
	"mvdan.cc/sh/v3/shell"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/warning"
	"covpipe/internal/watch"
	"covpipe/stage"
)

var loadTestsStage = &stage.Stage{
	Name: "load-tests", Version: 1,
	Summary: "Load a suite that you already have.",
	Details: "Give exactly one of `lines`, `records`, `files`, `commands`, `shell` and `scripts`. Empty lines are skipped, and reports lead " +
		"from each test to its line. For `shell` and `scripts`, the instrumented programs come first on `PATH`, and exit status 0 is a pass.",
	Defaults: func() stage.Options { return &loadOptions{} },
}

type loadOptions struct {
	Lines     string   `json:"lines" doc:"A file with one line of standard input a test. Only a byte-order mark and line ends are stripped."`
	Records   string   `json:"records" doc:"A data file with one record a test. The program gets it as a file of its own, as for files."`
	Separator string   `json:"separator" doc:"A regular expression for the lines between records; empty lines by default."`
	Files     []string `json:"files" doc:"Folders or globs with one file a test, on standard input or as \"@@\" in run-per-test.args."`
	Commands  string   `json:"commands" doc:"A file with one test a line: the words after the program's name, with POSIX quoting and < file."`
	Shell     string   `json:"shell" doc:"A file with one test a line, which sh runs in run-per-test.dir. Pipes and redirections work."`

	Scripts     []string `json:"scripts" doc:"Folders or globs with one file a test, run by its #! line, or else by sh."`
	Interpreter string   `json:"interpreter" doc:"The command that runs each of the scripts instead, such as lua -W."`
	Exclude     []string `json:"exclude" doc:"Leave these out of files or scripts (globs, folders or file names)."`
}

func (o *loadOptions) Check() []stage.Problem {
	var p problems
	p.exactlyOne("lines: tests.txt",
		alternative{"lines", o.Lines != ""}, alternative{"files", len(o.Files) > 0}, alternative{"commands", o.Commands != ""},
		alternative{"shell", o.Shell != ""}, alternative{"scripts", len(o.Scripts) > 0}, alternative{"records", o.Records != ""})
	p.addIf(o.Separator != "" && o.Records == "", "separator", "it applies only to `records`; remove it")
	_, err := regexp.Compile(o.Separator)
	p.addIf(err != nil, "separator", "it must be a regular expression: %v", err)
	p.addIf(len(o.Exclude) > 0 && len(o.Files)+len(o.Scripts) == 0, "exclude", "it applies only to `files` and `scripts`; remove it")
	p.addIf(o.Interpreter != "" && len(o.Scripts) == 0, "interpreter", "it applies only to `scripts`; remove it")
	_, err = shell.Fields(o.Interpreter, nil)
	p.addIf(err != nil, "interpreter", "it must be the words of one command: %v", err)
	return p
}

func (o *loadOptions) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, artifact.Suite)
	if len(o.Files) > 0 {
		return o.loadCorpus(save)
	}
	if len(o.Scripts) > 0 {
		return stage.Work{Facts: o.scriptFacts, Pinned: true, Run: func(c *stage.Context) error {
			return save(c, suite.Suite{Form: suite.Scripts, Tests: o.scripts(c, c.Env)})
		}}
	}
	form, path, read := suite.Lines, o.Lines, suite.ReadLines
	switch {
	case o.Commands != "":
		form, path, read = suite.Commands, o.Commands, suite.ReadCommands
	case o.Shell != "":
		form, path, read = suite.Shell, o.Shell, suite.ReadShell
	case o.Records != "":
		form, path = suite.Records, o.Records
		read = func(ctx context.Context, root, path string) iter.Seq2[suite.Test, error] {
			return suite.ReadRecords(ctx, root, path, regexp.MustCompile(cmp.Or(o.Separator, suite.EmptyLine)))
		}
	}
	facts := func(_ context.Context, env stage.Env) (map[string]string, error) {
		if made := lastLayer(env).Dir; made != "" && pathname.IsFile(made+env.Abs(path)) {
			return map[string]string{path: watch.FileDigest(made + env.Abs(path))}, nil
		}
		return nil, nil
	}
	return stage.Work{Reads: []string{path}, Facts: facts, Run: func(c *stage.Context) error {
		c.Watch(c.Abs(path))
		root := c.Root
		if made := lastLayer(c.Env).Dir; made != "" && pathname.IsFile(made+c.Abs(path)) {
			root = made + root
		}
		err := save(c, suite.Suite{Form: form, Tests: read(c, root, path)})
		return advice{suite.ErrNeedsFiles: "%w; for one file a test, use load-tests.files"}.add(err)
	}}
}

func (o *loadOptions) fileSet(env stage.Env, patterns ...string) suite.FileSet {
	return suite.FileSet{Root: env.Root, Patterns: patterns, Exclude: o.Exclude, Ignore: env.Own(), Layer: lastLayer(env)}
}

// lastLayer holds what the last build wrote in the project, which may be tests too.
func lastLayer(env stage.Env) sandbox.Layer {
	return build.LastLayer(filepath.Join(env.Store, "cache", instrumentStage.Name))
}

// loadCorpus has one digest as its facts, since a corpus may hold too many files to watch each.
func (o *loadOptions) loadCorpus(save func(*stage.Context, suite.Suite) error) stage.Work {
	// The engine asks for the facts just before the work, so the work need not read the files again.
	var last *suite.Corpus
	var lastErr error
	facts := func(ctx context.Context, env stage.Env) (map[string]string, error) {
		last, lastErr = o.fileSet(env, o.Files...).Read(ctx, filepath.Join(env.Store, "cache", "load-tests", "digests-v2"))
		if lastErr != nil {
			return nil, lastErr
		}
		return map[string]string{"the corpus": last.Digest()}, nil
	}
	return stage.Work{Facts: facts, Run: func(c *stage.Context) error {
		if lastErr != nil {
			return lastErr
		}
		defer func() { last = nil }()
		var saving errgroup.Group
		saving.Go(last.SaveDigests)
		return errors.Join(save(c, suite.Suite{Form: suite.Files, Tests: last.Tests(c)}), saving.Wait())
	}}
}

func (o *loadOptions) scripts(ctx context.Context, env stage.Env) iter.Seq2[suite.Test, error] {
	interpreter, _ := shell.Fields(o.Interpreter, nil) // Check has already refused an interpreter that does not parse.
	return suite.ReadScripts(ctx, o.fileSet(env, o.Scripts...), interpreter)
}

func (o *loadOptions) scriptFacts(ctx context.Context, env stage.Env) (map[string]string, error) {
	hash := sha256.New()
	for test, err := range o.scripts(quietly(ctx), env) {
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%q %d\n", test.Argv(), test.Size)
	}
	return map[string]string{"the corpus": fmt.Sprintf("%x", hash.Sum(nil))}, nil
}

// quietly keeps what the run itself will log from being logged twice.
func quietly(ctx context.Context) context.Context {
	ctx, _ = warning.Collect(ctx)
	return zerolog.New(io.Discard).WithContext(ctx)
}
