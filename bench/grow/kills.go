package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"time"

	"covpipe/bench/internal/score"
	"covpipe/internal/inputs/grow"
)

var killRuns = flag.Int("kill-runs", 3_000, "how often grow-inputs may run a program or a mutant in the group kills")

// kills lets the stage mutate judge both suites. Every run of the search counts, those of the mutants too.
func kills(ctx context.Context, b bench, out *score.Table) error {
	const handicap = 10
	var grown, drawn, total int
	began := time.Now()
	for _, p := range chosenPrograms() {
		g, err := b.measure(ctx, p, scheme("mutants").step(p, *killRuns/(1+grow.HuntFactor), 1), "mutate")
		if err != nil {
			return err
		}
		m, err := b.measure(ctx, p, scheme("mixed").step(p, handicap**killRuns, 1), "mutate")
		if err != nil {
			return err
		}
		result := fmt.Sprintf("%d against %d, of %d", g.Mutants.Full, m.Mutants.Full, g.Mutants.Total)
		out.Note(filepath.Base(p.path)+", kills", result, g.making)
		grown, drawn, total = grown+g.Mutants.Full, drawn+m.Mutants.Full, total+g.Mutants.Total
	}
	result := fmt.Sprintf("%d against %d, of %d", grown, drawn, total)
	out.Add("All kills", "more than mixed in ten times the runs", result, time.Since(began), grown > drawn)
	return nil
}

// faults grows a suite for tcas with the default number of runs, and tries it and its pick on the faulty versions.
func faults(ctx context.Context, b bench, out *score.Table) error {
	const defaultRuns, enough = 10_000, 37
	versions, err := filepath.Abs(filepath.Join(b.others, filepath.Dir(tcas.path), "v[0-9]*"))
	if err != nil {
		return err
	}
	for seed := 1; seed <= *seeds; seed++ {
		r, err := b.measure(ctx, tcas, scheme("mutants").step(tcas, defaultRuns, seed), "mutate",
			fmt.Sprintf("detect-faults: {versions: %q, compare: output}", versions))
		if err != nil {
			return err
		}
		result := fmt.Sprintf("%d of %d by %d tests, which kill %d of %d mutants; %d by a pick of %d",
			r.Faults.Full, r.Faults.Total, r.Full.Tests, r.Mutants.Full, r.Mutants.Total, r.Faults.Reduced, r.Reduced.Tests)
		out.Add(fmt.Sprint("tcas.c, faults, seed ", seed), "37 in a minute", result, r.making, r.Faults.Full >= enough && r.making < time.Minute)
	}
	return nil
}
