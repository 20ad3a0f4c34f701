package main

import (
	"context"
	"fmt"

	"covpipe/bench/internal/score"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/pipeline/artifact"
)

// runSiemens judges the picks by faults that they have not seen.
func runSiemens(ctx context.Context, b *bench, out *score.Table) error {
	var sum figures
	for _, name := range b.names {
		p, err := b.project(ctx, name)
		if err != nil {
			return err
		}
		// One program's main returns no value, so an exit status would find faults by chance.
		branchPick, _, err := p.reduce(ctx, `- detect-faults: {versions: "v[0-9]*", compare: output}`)
		if err != nil {
			return err
		}
		detection, err := read(p, "detect-faults", artifact.Faults)
		if err != nil {
			return err
		}
		tests, err := read(p, "load-tests", artifact.Suite)
		if err != nil {
			return err
		}
		foundBy := lists.Map(detection.Findings.Faults, func(f faults.Fault) []int { return lists.Members[int](f.FoundBy) })
		one := judge(foundBy, tests.Len, branchPick, p)
		out.Note(fmt.Sprintf("%s, %d mutants", name, p.mutation.Score(nil).Total), one.String(), p.took)
		sum = sum.plus(one)
	}
	sum.report(out, "Siemens faults", 95)
	return nil
}
