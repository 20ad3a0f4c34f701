package impact

import (
	"cmp"
	"regexp"
	"slices"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
)

// Every test runs the static initialisers, and those of a test file change with each new case and each line that moves.
// So an initialiser is judged by what it can reach, and not by who entered it.

var (
	// madeUp matches the functions in which compilers construct and destroy a unit's variables.
	madeUp = regexp.MustCompile(`^(_GLOBAL__|__cxx_global_|__tcf_|_Z\d+__static_initialization_and_destruction)`)
	// frameworkName matches the symbols of a test framework. With them, an initialiser only registers cases.
	frameworkName = regexp.MustCompile(`^_Z[A-Z]*N[A-Z]*(7testing|5Catch|\d+doctest)`)
	// inert matches the functions of the runtime libraries that work on nothing but their arguments. Any other may do anything.
	inert = regexp.MustCompile(`^(_Z(T[VTI])?(NK?)?S[tasbdio]|_ZT[VI](N10__cxxabiv1|P?K?[a-z]$)|_Z[nd][wal]|_Unwind_` +
		`|__(cxa|gxx|gcov|stack_chk|[a-z]+san)_|(mem|str)(n?cpy|move|set|n?cmp|len|r?chr)$` +
		`|(__dso_handle|_GLOBAL_OFFSET_TABLE_|__libc_single_threaded|atexit|[mc]alloc|free)$)`)
	// shared matches the exceptions to both: the parts of those libraries that act on the whole process.
	shared = regexp.MustCompile(`\dw?c(out|err|in|log)E?$|6global|set_terminate|set_new_handler|sync_with_stdio|fstream|filebuf|filesystem` +
		`|6thread|__cxa_throw|AddGlobalTestEnvironment|Listener|Reporter|FLAGS_`)
)

func (p *piece) isFramework() bool {
	if len(p.functions) > 0 {
		return p.functions[0].source().framework
	}
	return frameworkName.MatchString(p.Name)
}

func (p *piece) isCase() bool { return len(p.functions) > 0 && p.functions[0].Case }

// variableID names a piece that holds state, in any build.
func (p *piece) variableID() ID {
	if p.symbols()[0].Global {
		return idOf(p.Name)
	}
	return idOf(p.unit.Name, p.Name)
}

// findStartup marks the functions that run only at startup, and describes what each unit's can do.
func (b *Build) findStartup() {
	var queue []*piece
	for _, u := range b.units {
		if u.startup != nil {
			u.startup.atStartup, queue = true, append(queue, u.startup)
			u.Startup = b.reach(u)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, r := range lists.Distinct(slices.Clone(queue[0].References)) {
			for _, p := range b.targets(queue[0], r) {
				if !p.atStartup && b.runsOnlyAtStartup(p) {
					p.atStartup, queue = true, append(queue, p)
				}
			}
		}
	}
}

func (b *Build) runsOnlyAtStartup(p *piece) bool {
	if p.Kind != objfile.Function || p.isFramework() || p.isCase() {
		return false
	}
	// Code that covpipe does not see may call a function by its name, and anyone may call one whose address was taken.
	exported := slices.ContainsFunc(p.Symbols, func(s objfile.Symbol) bool { return s.Global && !s.Weak })
	for u := range b.usersOf(p) {
		if !u.by.atStartup || u.by.Kind != objfile.Startup && (exported || !u.call && !madeUp.MatchString(p.Name)) {
			return false
		}
	}
	return true
}

// reach follows every reference from a unit's initialisers, up to the framework and the bodies of cases.
func (b *Build) reach(u *unit) (s Startup) {
	seen, queue := map[*piece]bool{u.startup: true}, []*piece{u.startup}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		if from.Kind == objfile.Variable || from.HasState {
			s.Sets = append(s.Sets, from.variableID())
		}
		for _, r := range from.References {
			targets := b.targets(from, r)
			if r.Global != "" && actsBeyond(r.Global, len(targets) > 0) {
				s.Unbounded = cmp.Or(s.Unbounded, "uses "+readable(r.Global))
			}
			for _, p := range distinctCopies(targets, u) {
				s.addRun(p)
				if !seen[p] && !p.isFramework() && !p.isCase() {
					seen[p], queue = true, append(queue, p)
				}
			}
		}
	}
	s.Sets = lists.SortedSet(s.Sets)
	return s
}

// distinctCopies takes the unit's own copy of an inline function for all, since the others come and go with their users.
func distinctCopies(targets []*piece, u *unit) []*piece {
	isStrong := func(p *piece) bool { return len(p.Symbols) == 0 || !p.Symbols[0].Weak }
	if len(targets) < 2 || slices.ContainsFunc(targets, isStrong) {
		return targets
	}
	own := max(slices.IndexFunc(targets, func(p *piece) bool { return p.unit == u }), 0)
	return targets[own : own+1]
}

func actsBeyond(name string, compiled bool) bool {
	if compiled {
		return frameworkName.MatchString(name) && shared.MatchString(name)
	}
	return shared.MatchString(name) || !inert.MatchString(name) && !frameworkName.MatchString(name)
}

// addRun notes a use of the project's own code, other than that of a file of cases. All tests have its coverage.
func (s *Startup) addRun(p *piece) {
	for _, f := range p.functions {
		if from := f.source(); f.summary.Hidden || from.isSystem || from.framework || from.main && p.unit.hasCases {
			continue
		}
		s.Runs += f.Name ^ f.Flow
		if f.summary.Decides && !madeUp.MatchString(f.summary.Name) {
			s.Unbounded = cmp.Or(s.Unbounded, "may take other branches in "+f.String())
		}
	}
}
