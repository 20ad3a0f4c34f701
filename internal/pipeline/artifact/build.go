package artifact

import (
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
)

// Build is the instrumented program.
var Build = whole(Format[storedBuild]{Name: "build", Version: 1}, packBuild, unpackBuild)

type storedBuild struct {
	Root       string              `cbor:"Root"`
	Tree       string              `cbor:"Tree"`
	Binaries   []string            `cbor:"Binaries"`
	Objects    []storedObject      `cbor:"Objects"`
	Compiler   storedCompiler      `cbor:"Compiler"`
	Gcov       storedGcov          `cbor:"Gcov"`
	SystemDirs []string            `cbor:"SystemDirs"`
	Recipe     *storedRecipe       `cbor:"Recipe"`
	Includes   map[string][]string `cbor:"Includes"`
}

type storedObject struct {
	Notes    string `cbor:"Notes"`
	Counters string `cbor:"Counters"`
	Dir      string `cbor:"Dir"`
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
	return storedBuild{
		Root: p.Root, Tree: p.Tree, Binaries: p.Binaries, SystemDirs: p.SystemDirs, Includes: p.Includes,
		Compiler: storedCompiler(p.Compiler), Gcov: storedGcov(p.Gcov), Recipe: (*storedRecipe)(p.Recipe),
		Objects: each(p.Objects, func(v build.Object) storedObject { return storedObject(v) }),
	}
}

func unpackBuild(s storedBuild) *build.Program {
	return &build.Program{
		Root: s.Root, Tree: s.Tree, Binaries: s.Binaries, SystemDirs: s.SystemDirs, Includes: s.Includes,
		Compiler: toolchain.Compiler(s.Compiler), Gcov: toolchain.Gcov(s.Gcov), Recipe: (*build.Recipe)(s.Recipe),
		Objects: each(s.Objects, func(v storedObject) build.Object { return build.Object(v) }),
	}
}
