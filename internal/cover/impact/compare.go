package impact

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
)

// A comparison finds the pieces of a build that differ from those of the last one.
type comparison struct {
	old *Baseline
	now *Build
	// oldImage gives each image's place in the old build, or -1. oldUnit goes by name.
	oldImage []int
	oldUnit  map[string]*Unit
	// known holds the names of an old unit's symbols, once they are asked for.
	known map[*Unit]map[ID]bool
	// changed gives, for each piece that has changed, the one in which that change began.
	changed map[*piece]*piece
	queue   []*piece
	// variables finds the pieces that a Startup sets.
	variables map[ID][]*piece
	// whole says, for an image of the old build, why all its tests are concerned.
	whole []string
}

func compare(old *Baseline, now *Build) *comparison {
	c := &comparison{
		old: old, now: now, oldUnit: map[string]*Unit{}, changed: map[*piece]*piece{}, variables: map[ID][]*piece{},
		known: map[*Unit]map[ID]bool{}, whole: make([]string, len(old.Images)),
	}
	c.compareImages()
	for i := range old.Units {
		c.oldUnit[old.Units[i].Name] = &old.Units[i]
	}
	for _, u := range now.units {
		for _, p := range u.pieces {
			if p.Kind == objfile.Variable || p.HasState {
				c.variables[p.variableID()] = append(c.variables[p.variableID()], p)
			}
		}
	}
	c.compareGlobals(c.compareUnits())
	for ; len(c.queue) > 0; c.queue = c.queue[1:] {
		c.spread(c.queue[0])
	}
	return c
}

func (c *comparison) compareImages() {
	for i, image := range c.old.Images {
		c.whole[i] = image.Name + " is no longer built"
	}
	for _, image := range c.now.Images {
		i := slices.IndexFunc(c.old.Images, func(old Image) bool { return old.Name == image.Name })
		c.oldImage = append(c.oldImage, i)
		switch {
		case i < 0:
		case c.old.Images[i].Link != image.Link:
			c.whole[i] = "the linker gets other flags, or other code without counters"
		case !sameOrder(c.old.Images[i].Inputs, image.Inputs):
			c.whole[i] = "the linker gets its files in another order"
		default:
			c.whole[i] = ""
		}
	}
}

// imagesOf numbers a unit's images as the old build does. A new image has no tests yet, and is left out.
func (c *comparison) imagesOf(u *unit) []int {
	images := lists.Map(u.Images, func(image int) int { return c.oldImage[image] })
	return lists.SortedSet(slices.DeleteFunc(images, func(image int) bool { return image < 0 }))
}

func (c *comparison) concern(images []int, reason string) {
	for _, image := range images {
		c.whole[image] = cmp.Or(c.whole[image], reason)
	}
}

func (c *comparison) mark(p, origin *piece) {
	if c.changed[p] == nil {
		c.changed[p], c.queue = origin, append(c.queue, p)
	}
}

// compareUnits marks the local pieces that differ, and returns the global names whose definitions may.
func (c *comparison) compareUnits() map[ID]bool {
	doubtful, gone := map[ID]bool{}, maps.Clone(c.oldUnit)
	for _, u := range c.now.units {
		c.compareUnit(cmp.Or(gone[u.Name], &Unit{}), u, doubtful)
		delete(gone, u.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		c.compareUnit(gone[name], &unit{Unit: &Unit{}, source: "a source that is gone"}, doubtful)
	}
	return doubtful
}

func (c *comparison) compareUnit(old *Unit, u *unit, doubtful map[ID]bool) {
	images, unmatched := c.imagesOf(u), map[Symbol]bool{}
	entered, left := without(images, old.Images), without(old.Images, images)
	for _, symbol := range old.Symbols {
		unmatched[symbol] = true
	}
	for _, p := range u.pieces {
		for _, symbol := range p.symbols() {
			if !unmatched[symbol] && (!symbol.Global || p.Kind == objfile.Placed) {
				c.mark(p, p)
			}
			if symbol.Global && (!unmatched[symbol] || len(entered)+len(left) > 0) {
				doubtful[symbol.Name] = true
			}
			delete(unmatched, symbol)
		}
	}
	for symbol := range unmatched {
		switch {
		case symbol.Kind == objfile.Placed:
			c.concern(old.Images, "data in a section of its own has changed in "+u.source)
		case symbol.Kind == objfile.Startup && u.startup == nil:
			c.applyStartup(old.Startup, Startup{}, old.Images, u)
		}
		doubtful[symbol.Name] = true
	}
	// A program gains or loses a member of a static library, with all that this does unasked.
	c.applyStartup(Startup{}, u.Startup, entered, u)
	c.applyStartup(old.Startup, Startup{}, left, u)
	if slices.ContainsFunc(u.pieces, func(p *piece) bool { return p.Kind == objfile.Placed }) {
		c.concern(slices.Concat(entered, left), "the program gains or loses "+u.source)
	}
}

func without(list, other []int) []int {
	return slices.DeleteFunc(slices.Clone(list), func(item int) bool { return slices.Contains(other, item) })
}

// A definition is a global symbol, with the old numbers of the images that have it.
type definition struct {
	Symbol
	images []int
}

// compareGlobals looks at each name as the linker of each program does: an inline function may well move to another unit.
func (c *comparison) compareGlobals(doubtful map[ID]bool) {
	collect := func(into map[ID][]definition, symbols []Symbol, images []int) {
		for _, symbol := range symbols {
			if symbol.Global && doubtful[symbol.Name] {
				into[symbol.Name] = append(into[symbol.Name], definition{symbol, images})
			}
		}
	}
	before, after := map[ID][]definition{}, map[ID][]definition{}
	for _, u := range c.old.Units {
		collect(before, u.Symbols, u.Images)
	}
	for _, u := range c.now.units {
		collect(after, u.Symbols, c.imagesOf(u))
	}
	// A name that is neither defined nor used any more concerns nobody.
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.now.definitions)), maps.Keys(c.now.users))
	names = slices.DeleteFunc(append(names, replaceable...), func(name string) bool { return !doubtful[idOf(name)] })
	for _, name := range lists.SortedSet(names) {
		for image := range c.old.Images {
			was, is := candidates(before[idOf(name)], image), candidates(after[idOf(name)], image)
			switch {
			case slices.Equal(was, is):
			case len(was) == 0 || len(is) == 0:
				c.markResolved(name, image, slices.Concat(before[idOf(name)], after[idOf(name)]))
			default:
				c.markDefinitions(name, image)
			}
		}
	}
}

// candidates lists the digests of the definitions that an image may use.
func candidates(definitions []definition, image int) []ID {
	var strong, weak []ID
	for _, d := range definitions {
		switch {
		case !slices.Contains(d.images, image):
		case d.Weak:
			weak = append(weak, d.Digest)
		default:
			strong = append(strong, ^d.Digest)
		}
	}
	if strong != nil {
		return lists.SortedSet(strong)
	}
	return lists.SortedSet(weak)
}

func (c *comparison) markDefinitions(name string, image int) {
	for _, p := range c.now.definitions[name] {
		if slices.Contains(c.imagesOf(p.unit), image) {
			c.mark(p, p)
		}
	}
}

// replaceable lists what the runtime libraries themselves use, and take from a program that defines it.
var replaceable = []string{
	"malloc", "calloc", "realloc", "free", "_Znwm", "_Znam", "_Znwj", "_Znaj", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "main",
	"__asan_default_options", "__ubsan_default_options", "__lsan_default_options", "argp_program_version", "LLVMFuzzerInitialize",
}

// markResolved is for a name that an image has gained or lost. Code that used it before got another of that name, or none.
func (c *comparison) markResolved(name string, image int, definitions []definition) {
	if slices.Contains(replaceable, name) {
		c.concern([]int{image}, "the program gains or loses its own "+readable(name))
	}
	users := c.now.users[name]
	if slices.ContainsFunc(definitions, func(d definition) bool { return !d.Weak }) {
		users = slices.Concat(users, c.now.users["dlsym"])
	}
	for _, u := range users {
		if old := c.oldUnit[u.by.unit.Name]; old != nil && slices.Contains(old.Images, image) && c.wasIn(old, u.by) {
			c.mark(u.by, u.by)
		}
	}
}

// wasIn reports whether the old unit had a piece of this name.
func (c *comparison) wasIn(old *Unit, p *piece) bool {
	if c.known[old] == nil {
		c.known[old] = map[ID]bool{}
		for _, symbol := range old.Symbols {
			c.known[old][symbol.Name] = true
		}
	}
	return c.known[old][p.symbols()[0].Name]
}

// spread works out what else a changed piece concerns.
func (c *comparison) spread(p *piece) {
	origin, old := c.changed[p], cmp.Or(c.oldUnit[p.unit.Name], &Unit{})
	isNew := !p.symbols()[0].Global && !c.wasIn(old, p)
	switch images := c.imagesOf(p.unit); {
	case p.Kind == objfile.Startup:
		c.applyStartup(old.Startup, p.unit.Startup, images, p.unit)
		return
	case p.Kind == objfile.Placed:
		c.concern(images, p.String()+" has changed, and no counters show which tests use it")
	case p.Kind != objfile.Function:
		c.spreadByName(p)
	case p.unit.optimised != "":
		c.concern(images, origin.String()+" has changed, and it is built with "+p.unit.optimised+", which can hide a call")
	case isNew, p.atStartup:
	case !p.counted():
		c.concern(images, p.String()+" has changed, and it has no counters")
	default:
		return // Its counters tell which tests are concerned.
	}
	for u := range c.now.usersOf(p) {
		c.mark(u.by, origin)
	}
}

// spreadByName allows for the uses of a global variable that are no reference: by dlsym, and by code that the build did not compile.
func (c *comparison) spreadByName(p *piece) {
	if symbol := p.symbols()[0]; !symbol.Global || symbol.Weak {
		return
	}
	for _, u := range c.now.users["dlsym"] {
		c.mark(u.by, c.changed[p])
	}
	unused := !strings.HasPrefix(p.Name, "_Z") && len(c.now.users[p.Name])+len(p.localUsers) == 0
	for _, image := range p.unit.Images {
		if old := c.oldImage[image]; old >= 0 && (unused || c.now.prebuiltUses(image, p.Name)) {
			c.concern([]int{old}, p.String()+" has changed, and code without counters may read it")
		}
	}
}

// applyStartup is for a unit whose initialisers have changed in these images.
func (c *comparison) applyStartup(old, now Startup, images []int, u *unit) {
	what := "a static initialiser of " + u.source + " has changed, and it "
	if unbounded := cmp.Or(now.Unbounded, old.Unbounded); unbounded != "" {
		c.concern(images, what+unbounded)
	} else if old.Runs != now.Runs {
		c.concern(images, what+"runs other code in every test")
	}
	for _, variable := range slices.Concat(old.Sets, now.Sets) {
		for _, p := range c.variables[variable] {
			if own := c.imagesOf(p.unit); len(without(own, images)) < len(own) {
				c.mark(p, p)
			}
		}
	}
}
