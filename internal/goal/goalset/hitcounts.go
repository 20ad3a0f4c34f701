package goalset

import (
	"iter"
	"slices"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// BranchCount makes a goal of each branch and range of hit counts, as fuzzers do.
const BranchCount Name = "branch-count"

const buckets = 8

var (
	bucketNames = [buckets]string{"1", "2", "3", "4-7", "8-15", "16-31", "32-127", "128+"}
	// bucketEnds holds the highest count of each bucket but the last.
	bucketEnds = []uint64{1, 2, 3, 7, 15, 31, 127}
)

func hitCounts(in Inputs) Set {
	all := branches(in)
	return Set{
		Name: BranchCount, Criterion: BranchCount, Len: all.Len * buckets, Reached: appendBuckets, Counted: true,
		Noun: Generic, Meaning: text.Count(all.Len, "branch") + ", each in eight ranges of hit counts",
		Locate: func(goal uint32) Goal {
			located := all.Locate(goal / buckets)
			located.Detail = ", count " + bucketNames[goal%buckets]
			return located
		},
		// A second test changes the counts, so a total shows only that the branch was taken.
		Missing: func(r *Rerun, predicted []uint32) ([]uint32, error) {
			if r.TotalOnly {
				taken := all.Reached(nil, r.Total)
				return slices.DeleteFunc(predicted, func(goal uint32) bool { return contains(taken, goal/buckets) }), nil
			}
			return missingInEach(r.Each(false), appendBuckets, predicted)
		},
	}
}

func appendBuckets(goals []uint32, run coverage.Counts) []uint32 {
	for _, hit := range run.Branches {
		bucket, _ := slices.BinarySearch(bucketEnds, hit.Count)
		goals = append(goals, hit.Index*buckets+uint32(bucket))
	}
	return goals
}

// missingInEach lists the predicted goals that none of the runs reaches.
func missingInEach(runs iter.Seq2[coverage.Counts, error], reached reachedFunc, predicted []uint32) ([]uint32, error) {
	for run, err := range runs {
		if err != nil {
			return nil, err
		}
		predicted = Without(predicted, reached(nil, run))
	}
	return predicted, nil
}
