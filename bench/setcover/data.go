package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"covpipe/internal/goal/matrixfile"
)

// folder holds the instances and their known values.
type folder string

// instance is a matrix with the best value known for it.
type instance struct {
	name string
	k    int // 0: the full cover
	best int64
}

// covers lists the instances of optima.tsv that pass the filter.
func (f folder) covers(filter func(name string) bool) ([]instance, error) {
	all, err := f.instances("optima.tsv", "best_cost", "")
	return slices.DeleteFunc(all, func(i instance) bool { return !filter(i.name) }), err
}

func (f folder) budgets() ([]instance, error) { return f.instances("budget.tsv", "best_cov", "k") }

func (f folder) instances(file, bestColumn, kColumn string) ([]instance, error) {
	path := filepath.Join(string(f), file)
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	reader := csv.NewReader(in)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var instances []instance
	for line := 1; line < len(rows); line++ {
		cell := map[string]string{}
		for column, name := range rows[0] {
			cell[name] = rows[line][column]
		}
		i := instance{name: cell["name"]}
		i.best, err = strconv.ParseInt(cell[bestColumn], 10, 64)
		if err == nil && kColumn != "" {
			i.k, err = strconv.Atoi(cell[kColumn])
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line+1, err)
		}
		instances = append(instances, i)
	}
	return instances, nil
}

func (f folder) matrix(ctx context.Context, name string) (*matrixfile.File, error) {
	path := filepath.Join(string(f), name+".txt.gz")
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return matrixfile.Read(ctx, in, path, matrixfile.Sparse)
}
