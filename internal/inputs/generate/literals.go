package generate

import "covpipe/internal/inputs/literal"

// Bounds on the pairs of literals that are lined up, which grow as the square.
const (
	maxPairedLiterals = 1_000
	maxPairs          = 50_000
)

type pair [2]literal.Number

// literalPairs lists every two literals once, in either order. Those that stand close
// together come first, since they are the likeliest to guard the same branch.
func literalPairs(all literal.Set, distinct []literal.Number) (pairs []pair) {
	seen := map[pair]bool{}
	for _, occurrences := range [][]literal.Number{all.Compared, all.Numbers, distinct} {
		occurrences = occurrences[:min(len(occurrences), maxPairedLiterals)]
		for gap := 1; gap < len(occurrences) && len(pairs) < maxPairs; gap++ {
			for i, later := range occurrences[gap:] {
				if p := (pair{occurrences[i], later}); !seen[p] {
					seen[p], seen[pair{later, occurrences[i]}] = true, true
					pairs = append(pairs, p)
				}
			}
		}
	}
	for _, n := range distinct {
		if !seen[pair{n, n}] {
			pairs = append(pairs, pair{n, n})
		}
	}
	return pairs
}

// specialNumbers are the numbers that course programs look for without naming them.
var specialNumbers = []int64{
	6, 28, 496, 8128, 33550336, // perfect
	220, 284, 1184, 1210, // amicable
	153, 370, 371, 407, 1634, 9474, 54748, // Armstrong
	145, 40585, // sums of their digits' factorials
	24, 120, 720, 5040, 3628800, // factorials
	55, 89, 144, 233, 6765, 832040, // Fibonacci
	97, 101, 997, 7919, 65537, 1000003, 2147483647, // primes
	561, 1729, 45, 297, 6174, 76, 376, 5050, // Carmichael, Kaprekar, automorphic, triangular
	49, 64, 81, 121, 625, 729, 1024, 46340, 46341, // powers, and the root of 2^31
	99, 100, 999, 1000, 9999, 10000, 1000000, 999999999, 1000000000,
	111, 7777, 1221, 12321, 123456789, 987654321, 1234567890,
	1900, 2000, 2023, 2024, // years
}

// rightTriangles are the sides of the smallest ones.
var rightTriangles = [][3]int64{{3, 4, 5}, {5, 12, 13}, {8, 15, 17}, {7, 24, 25}, {20, 21, 29}}
