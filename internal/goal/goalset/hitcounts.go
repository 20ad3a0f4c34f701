package goalset

import (
	"iter"
	"slices"

	"github.com/dustin/go-humanize"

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

type hitCounts struct{ branches branches }

func newHitCounts(in Inputs) Set { return hitCounts{branches{in.Table}} }

func (s hitCounts) Len() int { return s.branches.Len() * buckets }

func (s hitCounts) Terms() Terms {
	meaning := humanize.Comma(int64(s.Len())) + ": " + text.Count(s.branches.Len(), "branch") + ", each in eight ranges of hit counts"
	return Terms{Noun: Generic, Meaning: meaning}
}

func (s hitCounts) Locate(goal uint32) Goal {
	located := s.branches.Locate(goal / buckets)
	located.Detail = ", count " + bucketNames[goal%buckets]
	return located
}

func (hitCounts) Reached(goals []uint32, run coverage.Counts) []uint32 {
	for _, hit := range run.Branches {
		bucket, _ := slices.BinarySearch(bucketEnds, hit.Count)
		goals = append(goals, hit.Index*buckets+uint32(bucket))
	}
	return goals
}

// Missing looks at each test alone, since a second test changes the counts. A total shows only that a branch was taken.
func (s hitCounts) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	if r.TotalOnly {
		taken := s.branches.Reached(nil, r.Total)
		return slices.DeleteFunc(predicted, func(goal uint32) bool { return contains(taken, goal/buckets) }), nil
	}
	return missingInEach(s, r.Each(false), predicted)
}

// missingInEach lists the predicted goals that none of the runs reaches.
func missingInEach(s CoverageSet, runs iter.Seq2[coverage.Counts, error], predicted []uint32) ([]uint32, error) {
	for run, err := range runs {
		if err != nil {
			return nil, err
		}
		predicted = Without(predicted, s.Reached(nil, run))
	}
	return predicted, nil
}
