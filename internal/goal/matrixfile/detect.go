package matrixfile

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// sampleLines is how many lines with content decide a file's format and separator.
const sampleLines = 20

var errAmbiguous = errors.New("this reads both as a dense and as a sparse matrix: give --format dense or --format sparse")

// detect works out the format from the first lines. It settles on one even
// for a file with a mistake, so that its reader can name the mistake.
func detect(in *lines) (Format, error) {
	sample := slices.DeleteFunc(slices.Clone(in.peek(sampleLines)), isEmpty)
	if len(sample) == 0 {
		return "", cmp.Or(in.err(), errNoTests)
	}
	d, dense := denseDialect(sample[0])
	var first marks
	first.parse(sample[0], d)
	tests, goals, sparse := parseSparseHeader(sample[0])
	switch {
	case dense && sparse:
		return denseOrSparse(tests, goals, sample[1:])
	case sparse:
		return Sparse, nil
	case dense, first.width > 1: // no header starts with two values
		return Dense, nil
	case looksLikeTable(sample) || separatorLine.Match(sample[0]):
		return CSV, nil
	}
	return Dense, nil
}

// denseOrSparse decides on a file whose first line is two of 0 and 1. As a
// sparse file it would have exactly one more line.
func denseOrSparse(tests, goals int64, rest [][]byte) (Format, error) {
	if tests != 1 || goals != 1 || len(rest) != 1 {
		return Dense, nil
	}
	var (
		dense  marks
		sparse sparseRow
	)
	switch isSparse := sparse.parse(rest[0], 0, goals) == nil; {
	case !isSparse:
		return Dense, nil
	case dense.parse(rest[0], newDialect(' ')) != "" || dense.width != 2:
		return Sparse, nil
	}
	return "", errAmbiguous
}

// looksLikeTable tells a spreadsheet from a dense file with a mistake in its first line.
func looksLikeTable(sample [][]byte) bool {
	return slices.ContainsFunc(sample, func(line []byte) bool { return bytes.ContainsAny(line, separators) })
}
