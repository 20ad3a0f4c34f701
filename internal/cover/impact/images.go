package impact

import (
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
)

// readImages works out which programs have each unit, and what else went into them.
func (b *Build) readImages() error {
	paths, layer := slices.Concat(b.program.Binaries, b.program.Libraries), b.program.Layer
	linkages := make([]objfile.Linkage, len(paths))
	b.Images = make([]Image, len(paths))
	for i, path := range paths {
		b.Images[i].Name = "the program"
		if b.program.Recipe == nil {
			b.Images[i].Name = b.portable(path)
		}
		if len(paths) > 1 {
			var err error
			if linkages[i], err = objfile.ReadLinkage(layer.Find(path)); err != nil {
				return err
			}
		}
	}
	loaders := findLoaders(paths, linkages, len(b.program.Binaries))
	for i, u := range b.units {
		holders := b.holders(u, paths, linkages)
		for _, holder := range holders {
			u.Images = append(u.Images, loaders[holder]...)
		}
		u.Images = lists.SortedSet(u.Images)
		if len(holders) == 1 && holders[0] < len(b.program.Binaries) && u.alwaysRuns() {
			b.Images[holders[0]].Witnesses = append(b.Images[holders[0]].Witnesses, i)
		}
	}
	for _, link := range b.program.Links {
		own := slices.IndexFunc(paths, func(path string) bool { return layer.Resolved(path) == layer.Resolved(link.Output) })
		for i := range b.Images {
			// A link that makes no image makes an object, which any of them may hold.
			if own < 0 || slices.Contains(loaders[own], i) {
				b.addLink(i, link)
			}
		}
	}
	return nil
}

// findLoaders lists for each image itself and the others that may load it. Those from the index firstLibrary on are libraries.
func findLoaders(paths []string, linkages []objfile.Linkage, firstLibrary int) [][]int {
	stem := func(name string) string {
		stem, _, _ := strings.Cut(filepath.Base(name), ".")
		return stem
	}
	loaders := make([][]int, len(paths))
	for i := range paths {
		loaders[i] = []int{i}
		for next := 0; i >= firstLibrary && next < len(loaders[i]); next++ {
			wanted := stem(paths[loaders[i][next]])
			for j, l := range linkages {
				_, opens := l.Symbols["dlopen"]
				if !slices.Contains(loaders[i], j) && (opens || slices.Contains(lists.Map(l.Libraries, stem), wanted)) {
					loaders[i] = append(loaders[i], j)
				}
			}
		}
	}
	return loaders
}

// holders goes by the name of a unit's source where the build has not found a single image, and so may list too many.
func (b *Build) holders(u *unit, paths []string, linkages []objfile.Linkage) []int {
	if u.object >= 0 {
		if i := slices.Index(paths, b.program.Objects[u.object].Holder); i >= 0 {
			return []int{i}
		}
	}
	var all, holders []int
	for i, l := range linkages {
		all = append(all, i)
		if len(l.Sources) == 0 || slices.Contains(l.Sources, filepath.Base(u.source)) {
			holders = append(holders, i)
		}
	}
	if holders == nil {
		return all
	}
	return holders
}

// alwaysRuns reports whether the unit has a main or an initialiser with counters.
func (u *unit) alwaysRuns() bool {
	return slices.ContainsFunc(u.pieces, func(p *piece) bool {
		return p.counted() && (slices.Contains(p.Symbols, objfile.Symbol{Name: "main", Global: true}) || p.Name == "_GLOBAL__sub_I")
	})
}

// addLink leaves out the flags that only a compiler heeds, which builds often pass to a link too.
func (b *Build) addLink(index int, link record.Link) {
	image, words := &b.Images[index], slices.Concat([]string{link.Prebuilt}, link.Env)
	for _, o := range flags.Parse(link.Flags...).WithoutSideFiles() {
		switch {
		case !o.Is("-", "@"):
			image.Inputs = append(image.Inputs, b.portable(sourceHash.ReplaceAllString(o[0], "")))
		case o.Is("-Wl,") || !o.Is("-D", "-U", "-I", "-i", "-W", "-std=", "-g", "-O", "-pedantic"):
			words = append(words, o...)
		}
	}
	image.Link += idOf(lists.Map(words, b.portable)...)
	if link.Prebuilt != "" {
		b.prebuilt[index] = append(b.prebuilt[index], link.Inputs()...)
	}
}

// prebuiltUses reports whether code of an image that the build did not compile uses a symbol.
func (b *Build) prebuiltUses(image int, name string) bool {
	return slices.ContainsFunc(b.prebuilt[image], func(path string) bool {
		if b.needs[path] == nil {
			b.needs[path] = b.readNeeds(path)
		}
		return b.needs[path][name]
	})
}

func (b *Build) readNeeds(path string) map[string]bool {
	needs, units, layer := map[string]bool{}, record.NewMatcher(b.program.Units), b.program.Layer
	if slices.Contains(lists.Map(b.program.Libraries, layer.Resolved), layer.Resolved(path)) {
		return needs
	}
	members, _, _ := objfile.ReadMembers(layer.Find(path)) // Not all that a link may read exists.
	for _, member := range members {
		if _, compiled := units.ByContent(member); !compiled {
			for _, name := range objfile.Undefined(member) {
				needs[name] = true
			}
		}
	}
	return needs
}

// sameOrder reports whether what is in both lists is in one order, which decides that of static initialisers.
func sameOrder(a, b []string) bool {
	common := func(list, other []string) []string {
		present := map[string]bool{}
		for _, item := range other {
			present[item] = true
		}
		return slices.DeleteFunc(lists.Distinct(slices.Clone(list)), func(item string) bool { return !present[item] })
	}
	return slices.Equal(common(a, b), common(b, a))
}
