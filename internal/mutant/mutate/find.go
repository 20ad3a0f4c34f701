package mutate

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/operator"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/pathname"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// found holds the same mutants twice: as people see them, and as they are built.
type found struct {
	result *mutant.Result
	edits  []schemata.Mutant
	// texts holds the files that have a mutant, by absolute path.
	texts map[string][]byte
}

// A target is a file that is mutated.
type target struct {
	coverage.File
	absolute string
	// code holds the lines that the compiler made code for, and that no marker excludes.
	code     map[int]bool
	hasCases bool
}

func findMutants(ctx context.Context, job Job) (*found, error) {
	sources := readSources(job.Program)
	targets, err := chooseTargets(ctx, job, sources)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		sources[t.absolute] = operator.Source{Text: t.Text, CXX: sources[t.absolute].CXX}
	}
	type candidate struct {
		*target
		operator.Edit
	}
	var candidates []candidate
	project := operator.NewProject(sources)
	project.SkipCalls = job.SkipCalls
	for _, t := range targets {
		for _, mistake := range project.Mistakes(t.absolute) {
			warning.Addf(ctx, "%s:%s", text.Printable(t.Path), mistake)
		}
		for _, edit := range project.Edits(t.absolute, func(line int) bool { return t.code[line] }) {
			if slices.Contains(job.Operators, edit.Operator) {
				candidates = append(candidates, candidate{t, edit})
			}
		}
	}
	if len(candidates) == 0 {
		return nil, cause.Errorf(ErrNoMutants, "the operators find nothing to change in the code that is in scope")
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Start-b.Start) })

	f := &found{result: &mutant.Result{Sources: map[string][]byte{}}, texts: map[string][]byte{}}
	var at cursor
	for _, i := range sample(len(candidates), job.Limit, job.Seed) {
		c := candidates[i]
		if f.texts[c.absolute] == nil {
			f.texts[c.absolute], f.result.Sources[c.Path], at = c.Text, c.Text, cursor{Line: 1, Column: 1}
		}
		at = at.moveTo(c.Text, c.Start)
		f.edits = append(f.edits, schemata.Mutant{Path: c.absolute, Edit: c.Edit})
		f.result.Mutants = append(f.result.Mutants, mutant.Mutant{
			Path: c.Path, Start: mutant.Position(at), End: mutant.Position(at.moveTo(c.Text, c.End)),
			Operator: string(c.Operator), Original: string(c.Text[c.Start:c.End]), Replacement: c.Replacement, Guarded: c.Guarded,
		})
	}
	return f, nil
}

// readSources reads all files of the program, by their paths with links resolved, since any may define a macro.
func readSources(program *build.Program) map[string]operator.Source {
	cxx := map[string]bool{}
	for _, unit := range program.Units {
		for _, path := range unit.Files {
			cxx[path] = cxx[path] || filepath.Ext(unit.Source) != ".c"
		}
	}
	sources := map[string]operator.Source{}
	for path := range cxx {
		// A build may remove the sources that it generates.
		if text, err := os.ReadFile(program.Layer.Find(path)); err == nil && !runner.OwnsSource(path) {
			resolved := pathname.Resolved(path)
			sources[resolved] = operator.Source{Text: text, CXX: cxx[path] || sources[resolved].CXX}
		}
	}
	return sources
}

// sample returns, in ascending order, at most limit of the numbers below n.
func sample(n, limit int, seed uint64) []int {
	chosen := rand.New(rand.NewPCG(seed, 0)).Perm(n)
	if limit > 0 {
		chosen = chosen[:min(limit, n)]
	}
	slices.Sort(chosen)
	return chosen
}

// A cursor keeps count of lines and columns while it moves through a text.
type cursor mutant.Position

// moveTo returns the cursor at an offset, which must not lie before it.
func (c cursor) moveTo(text []byte, offset int) cursor {
	passed := text[c.Offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		return cursor{Offset: offset, Line: c.Line + bytes.Count(passed, []byte("\n")), Column: len(passed) - last}
	}
	return cursor{Offset: offset, Line: c.Line, Column: c.Column + len(passed)}
}
