package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// Meson builds a Meson project, with Ninja.
type Meson Project

// Build configures and builds the project in the job's cache.
func (m Meson) Build(ctx context.Context, job Job) (*Result, error) {
	b, err := startProject(ctx, job, FromMeson, m.Settings, "", "")
	if err != nil {
		return nil, err
	}
	return b.buildInTree(ctx, Project(m), m, "meson.build")
}

// A mesonTarget is an item of meson-info/intro-targets.json.
type mesonTarget struct {
	Name, Type string
	Filename   []string
	Sources    []struct {
		Language string
		Compiler []string
	} `json:"target_sources"`
}

func (m Meson) configure(ctx context.Context, t *tree, forget bool) error {
	targets, err := m.setUp(ctx, t, forget)
	// A machine file may name a compiler by its path. A file of ours, given last, then puts the launcher before it.
	if binaries := launchedCompilers(t, targets); err == nil && forget && binaries != "" {
		file, option := filepath.Join(t.dir, "covpipe.ini"), "--native-file"
		if slices.ContainsFunc(m.Args, func(arg string) bool { return strings.HasPrefix(arg, "--cross-file") }) {
			option = "--cross-file"
		}
		if err := writeFile(file, []byte("[binaries]\n"+binaries)); err != nil {
			return err
		}
		_, err = m.setUp(ctx, t, true, option, file)
	}
	return err
}

func (Meson) targets(t *tree) (targets []mesonTarget, err error) {
	err = ReadJSON(sandbox.Layer{}, filepath.Join(t.dir, "meson-info", "intro-targets.json"), &targets)
	return targets, err
}

func (m Meson) describe(t *tree) (described model, err error) {
	targets, err := m.targets(t)
	if err != nil {
		return described, err
	}
	for _, listed := range targets {
		switch listed.Type {
		case "executable":
			file := listed.Filename[0]
			described.programs = append(described.programs, target{name: listed.Name, file: file, path: pathname.Short(t.dir, file)})
		case "shared library", "shared module":
			described.libraries = append(described.libraries, listed.Filename[0])
		}
	}
	err = ReadJSON(sandbox.Layer{}, filepath.Join(t.dir, "meson-info", "intro-buildsystem_files.json"), &described.scripts)
	return described, err
}

// setUp runs Meson and lists the targets. To forget, it removes only the stored options, so the objects can be used again.
func (m Meson) setUp(ctx context.Context, t *tree, forget bool, more ...string) (targets []mesonTarget, err error) {
	args := []string{"--reconfigure"}
	if forget {
		args = slices.Concat(m.Args, more)
		if err := os.RemoveAll(filepath.Join(t.dir, "meson-private")); err != nil {
			return nil, err
		}
	}
	words := slices.Concat([]string{"meson", "setup"}, args, []string{t.dir, t.source})
	if err := t.run(ctx, "configuring with Meson", words...); err != nil {
		return nil, err
	}
	return m.targets(t)
}

var mesonQuotes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// launchedCompilers gives the lines of a machine file for the C and C++ compilers that would bypass the wrappers.
func launchedCompilers(t *tree, targets []mesonTarget) string {
	lines := map[string]string{}
	for _, listed := range targets {
		for _, sources := range listed.Sources {
			if (sources.Language == "c" || sources.Language == "cpp") && !t.wrappers.Wraps(sources.Compiler) {
				words := lists.Map(append([]string{t.wrappers.Launcher()}, sources.Compiler...), mesonQuotes.Replace)
				line := fmt.Sprintf("%s = ['%s']\n", sources.Language, strings.Join(words, "', '"))
				// A cross build has two compilers for a language, and the choice must not depend on the order of targets.
				lines[sources.Language] = min(line, cmp.Or(lines[sources.Language], line))
			}
		}
	}
	return lines["c"] + lines["cpp"]
}

// testPrograms is the target for the programs of tests, which newer versions of Meson leave out of "all".
const testPrograms = "meson-test-prereq"

func (m Meson) build(ctx context.Context, t *tree, _ model, targets []target) error {
	rules, err := os.ReadFile(filepath.Join(t.dir, "build.ninja"))
	if err != nil {
		return errors.New("the project was not configured for Ninja, which is the only backend of Meson's that covpipe uses")
	}
	words := []string{"ninja", "-C", t.dir, "-j", strconv.Itoa(t.workers()), "all"}
	if bytes.Contains(rules, []byte("build "+testPrograms+":")) {
		words = append(words, testPrograms)
	}
	for _, target := range targets {
		words = append(words, target.path)
	}
	return t.run(ctx, "building with Ninja", words...)
}
