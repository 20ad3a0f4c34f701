package artifact

import (
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/sandbox"
)

// Build is the instrumented program.
var Build = whole(Format[storedBuild]{Name: "build", Version: 1}, packBuild, unpackBuild)

type storedBuild struct {
	Root       string         `cbor:"Root"`
	Tree       string         `cbor:"Tree"`
	Binaries   []string       `cbor:"Binaries"`
	Objects    []storedObject `cbor:"Objects"`
	Compiler   storedCompiler `cbor:"Compiler"`
	Gcov       storedGcov     `cbor:"Gcov"`
	SystemDirs []string       `cbor:"SystemDirs"`
	Recipe     *storedRecipe  `cbor:"Recipe"`
	// Includes lists the files of each of the recipe's sources, in a build that was stored without Units.
	Includes map[string][]string `cbor:"Includes,omitempty"`

	System      build.System      `cbor:"System"`
	Config      string            `cbor:"Config"`
	Libraries   []string          `cbor:"Libraries"`
	FuzzTargets []string          `cbor:"FuzzTargets"`
	Unlinked    []string          `cbor:"Unlinked"`
	Units       []storedUnit      `cbor:"Units"`
	Links       []storedLink      `cbor:"Links"`
	Digests     map[string]string `cbor:"Digests"`
	Removed     map[string]string `cbor:"Removed"`
	Setup       string            `cbor:"Setup"`

	Layer   storedLayer `cbor:"Layer"`
	Origins []string    `cbor:"Origins,omitempty"`
}

type storedLayer struct {
	Dir     string   `cbor:"Dir"`
	Removed []string `cbor:"Removed"`
	Folders []string `cbor:"Folders"`
	Site    string   `cbor:"Site"`
}

type storedUnit struct {
	Source   string   `cbor:"Source"`
	Dir      string   `cbor:"Dir"`
	Compiler []string `cbor:"Compiler"`
	Flags    []string `cbor:"Flags"`
	Coverage []string `cbor:"Coverage"`
	Env      []string `cbor:"Env"`
	Object   string   `cbor:"Object"`
	Digest   string   `cbor:"Digest"`
	Code     string   `cbor:"Code,omitempty"`
	Files    []string `cbor:"Files"`
}

type storedLink struct {
	Dir      string   `cbor:"Dir"`
	Output   string   `cbor:"Output"`
	Compiler []string `cbor:"Compiler"`
	Flags    []string `cbor:"Flags"`
	Env      []string `cbor:"Env"`
	Prebuilt string   `cbor:"Prebuilt,omitempty"`
}

type storedObject struct {
	Notes    string `cbor:"Notes"`
	Counters string `cbor:"Counters"`
	Dir      string `cbor:"Dir"`
	Holder   string `cbor:"Holder"`
	Code     string `cbor:"Code,omitempty"`
}

type storedCompiler struct {
	Command []string         `cbor:"Command"`
	Family  toolchain.Family `cbor:"Family"`
	Version string           `cbor:"Version"`
	Major   int              `cbor:"Major"`
	Target  string           `cbor:"Target"`
}

type storedGcov struct {
	Command []string         `cbor:"Command"`
	Family  toolchain.Family `cbor:"Family"`
	Version string           `cbor:"Version"`
}

type storedRecipe struct {
	Sources   []string `cbor:"Sources"`
	Compiler  string   `cbor:"Compiler"`
	Flags     []string `cbor:"Flags"`
	LinkFlags []string `cbor:"LinkFlags"`
}

func packBuild(p *build.Program) storedBuild {
	s := storedBuild{
		System: p.System, Root: p.Root, Tree: p.Tree, Config: p.Config, SystemDirs: p.SystemDirs, Digests: p.Digests, Setup: p.Setup,
		Binaries: p.Binaries, Libraries: p.Libraries, FuzzTargets: p.FuzzTargets, Unlinked: p.Unlinked, Removed: p.Removed,
		Compiler: storedCompiler(p.Compiler), Gcov: storedGcov(p.Gcov), Layer: storedLayer(p.Layer), Origins: p.Origins,
		Objects: each(p.Objects, func(v build.Object) storedObject { return storedObject(v) }),
		Units:   each(p.Units, func(v record.Unit) storedUnit { return storedUnit(v) }),
		Links:   each(p.Links, func(v record.Link) storedLink { return storedLink(v) }),
	}
	if r := p.Recipe; r != nil {
		s.Recipe = &storedRecipe{r.Sources, r.Compiler, r.Flags, r.LinkFlags}
	}
	return s
}

func unpackBuild(s storedBuild) *build.Program {
	p := &build.Program{
		System: s.System, Root: s.Root, Tree: s.Tree, Config: s.Config, SystemDirs: s.SystemDirs, Digests: s.Digests, Setup: s.Setup,
		Binaries: s.Binaries, Libraries: s.Libraries, FuzzTargets: s.FuzzTargets, Unlinked: s.Unlinked, Removed: s.Removed,
		Compiler: toolchain.Compiler(s.Compiler), Gcov: toolchain.Gcov(s.Gcov), Layer: sandbox.Layer(s.Layer), Origins: s.Origins,
		Objects: each(s.Objects, func(v storedObject) build.Object { return build.Object(v) }),
		Units:   each(s.Units, func(v storedUnit) record.Unit { return record.Unit(v) }),
		Links:   each(s.Links, func(v storedLink) record.Link { return record.Link(v) }),
	}
	if r := s.Recipe; r != nil {
		p.Recipe = &build.Recipe{Sources: r.Sources, Settings: build.Settings{Compiler: r.Compiler, Flags: r.Flags, LinkFlags: r.LinkFlags}}
	}
	if s.Recipe != nil && s.Includes != nil && len(s.Binaries) > 0 {
		p.RestoreCommands(s.Includes)
	}
	return p
}
