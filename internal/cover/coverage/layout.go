package coverage

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"covpipe/internal/cc/gcov"
)

// layout gathers the functions, lines and branches of all objects, each once.
// Until finish, files go by the numbers of sources and items by the order in which they were met.
type layout struct {
	sources *sources
	scope   Scope

	functions     []Function
	functionIndex map[functionKey]index
	branches      []Branch
	// copies holds the branches of each flow graph that a function has been seen with.
	copies map[copyKey][]index
	// arms holds the branches that the instances of a merged template share.
	arms map[armKey]index
	// numbers counts a function's branches on a line, the omitted ones too.
	numbers map[functionLine]int
	lines   map[gcov.Place]index
}

type functionKey struct {
	start gcov.Place
	name  string
}

type copyKey struct {
	function index
	shape    [sha256.Size]byte
}

type functionLine struct {
	function index
	gcov.Place
}

// armKey matches branches across instances. Calls that may throw are counted
// by themselves, because one instance often has them where another has not.
type armKey struct {
	functionLine
	call, throw bool
	ordinal     int
}

// layOut makes the table, and points the functions of every object into it.
func (d *Decoder) layOut(sources *sources, scope Scope) {
	l := layout{
		sources: sources, scope: scope,
		functionIndex: map[functionKey]index{}, copies: map[copyKey][]index{}, arms: map[armKey]index{},
		numbers: map[functionLine]int{}, lines: map[gcov.Place]index{},
	}
	var functions []*objectFunction
	d.lastLines = map[int]int{}
	for _, o := range d.objects {
		functions = append(functions, o.functions...)
	}
	for _, fn := range functions {
		l.addFunction(fn)
		for _, line := range fn.Lines {
			d.lastLines[line.File] = max(d.lastLines[line.File], line.Line)
			if l.keepsLine(line.Place) {
				l.lines[line.Place] = omitted
			}
		}
	}
	d.table, d.lines = l.finish(functions), l.lines
}

// keepsLine refuses line 0, where Clang starts the functions that it makes up.
func (l *layout) keepsLine(p gcov.Place) bool {
	return p.File != gcov.Unwanted && p.Line > 0 && l.sources.marked(p)&wholeLine == 0
}

func (l *layout) keepsBranch(b gcov.Branch) bool {
	marked := l.sources.marked(b.Place)
	return marked&(wholeLine|allBranches) == 0 && (!b.Throw || !l.scope.DropThrows && marked&throwBranches == 0)
}

func (l *layout) addFunction(fn *objectFunction) {
	start := fn.Start
	if !l.keepsLine(start) {
		// A branch in scope needs a function, even one that starts out of scope.
		first := slices.IndexFunc(fn.Branches, l.keepsBranch)
		if first < 0 {
			fn.function, fn.branches = omitted, slices.Repeat([]index{omitted}, len(fn.Branches))
			return
		}
		start = fn.Branches[first].Place
	}
	name := fn.Name
	if l.scope.MergeInstances {
		if template, found := templateName(fn.Name); found {
			name, fn.merged = template, true
		}
	}
	var known bool
	fn.function, known = l.functionIndex[functionKey{start, name}]
	if !known {
		fn.function = index(len(l.functions))
		l.functionIndex[functionKey{start, name}] = fn.function
		l.functions = append(l.functions, Function{Name: readableName(name), Mangled: fn.Name, File: start.File, Line: start.Line})
	}
	if fn.merged {
		fn.branches = l.mergeBranches(fn)
	} else {
		fn.branches = l.shareBranches(fn)
	}
}

func (l *layout) shareBranches(fn *objectFunction) []index {
	key := copyKey{fn.function, fn.Shape}
	branches, known := l.copies[key]
	if !known {
		for _, b := range fn.Branches {
			branches = append(branches, l.addBranch(fn.function, b))
		}
		l.copies[key] = branches
	}
	return slices.Clone(branches)
}

func (l *layout) mergeBranches(fn *objectFunction) []index {
	var branches []index
	met := map[armKey]int{}
	for _, b := range fn.Branches {
		kind := armKey{functionLine: functionLine{fn.function, b.Place}, call: b.Call, throw: b.Throw}
		key := kind
		key.ordinal = met[kind]
		met[kind]++
		if _, known := l.arms[key]; !known {
			l.arms[key] = l.addBranch(fn.function, b)
		}
		branches = append(branches, l.arms[key])
	}
	return branches
}

func (l *layout) addBranch(function index, b gcov.Branch) index {
	number := l.numbers[functionLine{function, b.Place}]
	l.numbers[functionLine{function, b.Place}]++
	if !l.keepsBranch(b) {
		return omitted
	}
	l.branches = append(l.branches, Branch{File: b.File, Line: b.Line, Function: int(function), Number: number, Throw: b.Throw})
	return index(len(l.branches) - 1)
}

// finish puts everything in the order of files and lines.
func (l *layout) finish(functions []*objectFunction) *Table {
	t := &Table{}
	places := slices.SortedFunc(maps.Keys(l.lines), func(a, b gcov.Place) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	files := l.listFiles(t, places)
	for i, p := range places {
		l.lines[p] = index(i)
		t.Lines = append(t.Lines, Line{File: files[p.File], Number: p.Line})
	}

	var movedFunctions, movedBranches renumbering
	t.Functions, movedFunctions = sortStably(l.functions, func(a, b *Function) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	for i := range t.Functions {
		t.Functions[i].File = files[t.Functions[i].File]
	}
	for i := range l.branches {
		b := &l.branches[i]
		b.File, b.Function = files[b.File], int(movedFunctions.of(index(b.Function)))
	}
	t.Branches, movedBranches = sortStably(l.branches, func(a, b *Branch) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})

	for _, fn := range functions {
		fn.function = movedFunctions.of(fn.function)
		movedBranches.apply(fn.branches)
		fn.lines = make([]index, len(fn.Lines))
		for i, line := range fn.Lines {
			fn.lines[i] = lookUp(l.lines, line.Place)
		}
	}
	t.Conditions = l.listConditions(functions, files)
	return t
}

// listFiles adds the sources that have anything in scope, and returns their places by number.
func (l *layout) listFiles(t *Table, lines []gcov.Place) []int {
	used := make([]bool, len(l.sources.kept))
	for _, p := range lines {
		used[p.File] = true
	}
	for _, f := range l.functions {
		used[f.File] = true
	}
	files := make([]int, len(used))
	for number, s := range l.sources.kept {
		if used[number] {
			files[number] = len(t.Files)
			t.Files = append(t.Files, s.File)
		}
	}
	return files
}

func lookUp(lines map[gcov.Place]index, p gcov.Place) index {
	if i, found := lines[p]; found {
		return i
	}
	return omitted
}

// renumbering gives each item's new place by its old one.
type renumbering []index

func (r renumbering) of(old index) index {
	if old == omitted {
		return omitted
	}
	return r[old]
}

func (r renumbering) apply(list []index) {
	for i, old := range list {
		list[i] = r.of(old)
	}
}

func sortStably[T any](items []T, compare func(a, b *T) int) ([]T, renumbering) {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(&items[a], &items[b]), cmp.Compare(a, b)) })
	sorted, moved := make([]T, len(items)), make(renumbering, len(items))
	for i, old := range order {
		sorted[i], moved[old] = items[old], index(i)
	}
	return sorted, moved
}
