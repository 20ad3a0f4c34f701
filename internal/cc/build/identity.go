package build

import (
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/wrapper"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// finish completes a program with its units, and works out its identity.
func (j Job) finish(p *Program, units []*record.Compiled, in linkInputs, images []*objfile.Image) (*Result, error) {
	// Copies of a project differ in these folders, and must still have one identity.
	portable := strings.NewReplacer(j.Cache, "cache", j.Dir, "result", j.Root, "root")
	digest := func(lists ...[]string) string {
		return record.Digest(portable.Replace(strings.Join(slices.Concat(lists...), "\x00")))
	}
	setup := []string{digest([]string{p.Compiler.Identity(), p.Gcov.Version}, p.Binaries, p.Unlinked)}
	var contents []string
	p.Digests = map[string]string{}
	for _, c := range units {
		unit := c.Unit
		unit.Files = nil
		for i, file := range c.Files {
			if !p.isSystem(file) {
				unit.Files, p.Digests[file] = append(unit.Files, file), c.Contents[i]
			} else {
				setup = append(setup, c.Contents[i])
			}
		}
		p.Units = append(p.Units, unit)
		setup = append(setup, digest(c.Flags, c.Coverage, c.Env, []string{c.Source, c.Dir}))
		contents = append(contents, digest(unit.Files, c.Contents))
	}
	for i, link := range p.Links {
		prebuilt := slices.Concat(lists.Map(link.Inputs(), func(path string) []string { return in.prebuilt[p.Layer.Resolved(path)] })...)
		if len(prebuilt) > 0 {
			p.Links[i].Prebuilt = digest(prebuilt)
		}
		setup = append(setup, digest(link.Flags, link.Env, []string{link.Output, p.Links[i].Prebuilt}))
		if slices.ContainsFunc(link.Flags, wrapper.IsFuzzDriver) {
			p.FuzzTargets = append(p.FuzzTargets, link.Output)
		}
	}
	p.Setup = digest(lists.SortedSet(setup))
	identity := digest([]string{p.Setup}, contents)
	unrecorded := slices.ContainsFunc(p.Units, func(u record.Unit) bool { return u.Compiler == nil })
	code, isNew, err := j.digestCode(identity, images)
	if isNew || unrecorded {
		identity, p.Setup = identity+code, ""
	}
	read := slices.Concat(in.files, p.Files(), []string{pathname.Resolved(p.Compiler.Command[0])})
	// What lies in the cache follows from the rest.
	read = slices.DeleteFunc(lists.SortedSet(read), func(path string) bool { return pathname.Within(path, j.Cache) })
	return &Result{Program: p, Identity: identity, Read: read}, err
}

// digestCode identifies the linked code, which can change while the recorded inputs stay the same: by an
// assembler's .incbin, a system library, or a step after the link. The code holds the project's path, so it
// cannot be part of every identity. It counts only if isNew, which says that the same inputs first gave other code here.
func (j Job) digestCode(inputs string, images []*objfile.Image) (code string, isNew bool, err error) {
	for _, image := range images {
		code = record.Digest(code, image.Digest)
	}
	path := filepath.Join(j.Cache, "code", record.Digest(inputs, j.Root, j.Cache))
	if first := record.Load[string](path); first != nil {
		return code, *first != code, nil
	}
	return code, false, record.Save(path, code)
}
