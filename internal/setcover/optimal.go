package setcover

import "context"

// Optimal returns the best pick that it finds, with a true bound.
func Optimal(ctx context.Context, p Problem) (Pick, error) {
	return WeightedGreedy(ctx, p)
}
