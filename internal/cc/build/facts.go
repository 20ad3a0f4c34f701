package build

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/renameio/v2"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// buildVariables are those that make, configure and CMake take from the environment.
var buildVariables = []string{
	"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS", "LIBS", "PKG_CONFIG_PATH",
	"CMAKE_BUILD_TYPE", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE",
}

// Facts are what must stay equal, besides the files read, for a build to stay
// fresh. They are the same before a build and after it, provided that the job's
// Cache lies at most two levels below one of the ignored folders.
func (p Project) Facts(ctx context.Context, root string, ignore []string) (map[string]string, error) {
	c, err := p.findCompilers(ctx, root)
	if err != nil {
		return nil, err
	}
	s, err := p.survey(ctx, root, ignore)
	if err != nil {
		return nil, err
	}
	generated := findGenerated(ignore)
	names := slices.DeleteFunc(fromRoot(root, s.inputs), func(name string) bool { return generated[name] })

	facts := toolFacts(c, root)
	facts["project files"] = fmt.Sprintf("%s (%s)", text.Count(len(names), "file"), digest(names...))
	return facts, nil
}

func toolFacts(c compilers, root string) map[string]string {
	facts := environmentFacts(root, slices.Concat(compilerVariables, buildVariables)...)
	facts["compiler"] = identity(c.c, root)
	facts["C++ compiler"] = identity(c.cxx, root)
	return facts
}

var changeOfFolder = regexp.MustCompile(`(?:^|[\s;&(])(?:cd\s+|-[CS]\s*|--build\s+)(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))`)

// folders hold the project's files: CMake's source, or else the root and where the command leaves it for.
func (p Project) folders(root string) []string {
	if p.isCMake() {
		return []string{pathname.Resolved(p.cmakeSource(root))}
	}
	folders := []string{root}
	for _, found := range changeOfFolder.FindAllStringSubmatch(p.Command, -1) {
		if folder := pathname.Resolved(pathname.Abs(root, strings.Join(found[1:], ""))); !pathname.Within(folder, folders...) && pathname.IsDir(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (p Project) survey(ctx context.Context, root string, ignore []string) (survey, error) {
	ignore = slices.Clone(ignore)
	for i, folder := range ignore {
		ignore[i] = pathname.Resolved(folder)
	}
	return takeSurvey(ctx, p.folders(root), ignore)
}

func fromRoot(root string, paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = pathname.Rel(root, path)
	}
	return names
}

// generatedFile holds the set of sources and build files that builds have made.
// They are not the user's additions, so the facts leave them out.
const generatedFile = "generated-v1.json"

func findGenerated(ignore []string) map[string]bool {
	generated := map[string]bool{}
	for _, folder := range ignore {
		names, _ := doublestar.Glob(os.DirFS(folder), "{,*/,*/*/}"+generatedFile) // the pattern is valid
		for _, name := range names {
			maps.Copy(generated, load[bool](filepath.Join(folder, name)))
		}
	}
	return generated
}

func noteGenerated(job Job, before, after survey) error {
	path := filepath.Join(job.Cache, generatedFile)
	generated := load[bool](path)
	for i, name := range fromRoot(job.Root, after.inputs) {
		if _, existed := slices.BinarySearch(before.inputs, after.inputs[i]); !existed {
			generated[name] = true
		}
	}
	return save(path, generated)
}

// load reads a map from the cache. One that is missing or damaged is empty, which costs a rebuild at most.
func load[V bool | string](path string) map[string]V {
	var m map[string]V
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &m) != nil || m == nil {
		return map[string]V{}
	}
	return m
}

func save[V bool | string](path string, m map[string]V) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666)
}
