package coverage

import (
	"path/filepath"
	"slices"

	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/suite/runner"
)

// Scope chooses what is measured. Its zero value takes everything but system headers.
type Scope struct {
	// Include and Exclude are globs, relative to the root or absolute. A folder
	// stands for all below it. Only an absolute Include brings in a system header.
	Include, Exclude []string
	// DropThrows leaves out the arms by which a call throws.
	DropThrows bool
	// MergeInstances gives all instances of a template one set of branches.
	MergeInstances bool
	// IgnoreMarkers overrules LCOV_EXCL and GCOVR_EXCL comments.
	IgnoreMarkers bool
	// DropFrameworks leaves out the code of test frameworks, unless an Include names one.
	DropFrameworks bool
}

// pattern is one item of Include or Exclude.
type pattern struct {
	given, glob string
	matched     bool
}

func newPatterns(given []string) []*pattern {
	return lists.Map(given, func(g string) *pattern { return &pattern{given: g, glob: filepath.Clean(g)} })
}

// matches reports whether the pattern fits one of a source's names, or a folder above it.
func (p *pattern) matches(s *source) bool {
	names := s.relative
	if filepath.IsAbs(p.glob) {
		names = s.absolute
	}
	fits := slices.ContainsFunc(names, func(name string) bool { return glob.Covers(p.glob, name) })
	p.matched = p.matched || fits
	return fits
}

// inclusion says whether a source is in scope, and if not, why.
type inclusion int

const (
	kept inclusion = iota
	systemHeader
	notIncluded
	excluded
	frameworkCode
)

// filter applies a Scope to sources.
type filter struct {
	Scope
	include, exclude []*pattern
}

// judge tries every pattern, so that each learns whether it matches anything.
func (f filter) judge(s *source) inclusion {
	var isIncluded, isNamed, isExcluded bool
	for _, p := range f.include {
		if p.matches(s) {
			isIncluded, isNamed = true, isNamed || runner.NamesFramework(p.glob)
		}
	}
	for _, p := range f.exclude {
		isExcluded = p.matches(s) || isExcluded
	}
	switch {
	case s.system && !isIncluded:
		return systemHeader
	case len(f.include) > 0 && !isIncluded:
		return notIncluded
	case isExcluded:
		return excluded
	case f.DropFrameworks && !isNamed && runner.OwnsSource(s.Path):
		return frameworkCode
	}
	return kept
}
