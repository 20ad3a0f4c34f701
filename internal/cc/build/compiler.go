package build

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strings"

	"covpipe/internal/cc/toolchain"
)

// compilerVariables change what a compiler reads or makes.
var compilerVariables = []string{
	"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH",
	"COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT", "SOURCE_DATE_EPOCH",
}

// driverName finds the C or C++ driver in a command, as in "ccache /opt/x86_64-linux-gnu-gcc-12 -m32".
var driverName = regexp.MustCompile(`(?:^|[/ -])(gcc|g\+\+|clang|clang\+\+|cc|c\+\+)(?:-[\d.]+)?['"]?(?: |$)`)

var drivers = map[language]map[string]string{
	langC:   {"g++": "gcc", "clang++": "clang", "c++": "cc"},
	langCXX: {"gcc": "g++", "clang": "clang++", "cc": "c++"},
}

// findDriver finds the compiler that command names or, if that is meant for
// the other language and has a sibling for this one, the sibling.
func findDriver(ctx context.Context, command, root string, l language) (toolchain.Compiler, error) {
	if at := driverName.FindStringSubmatchIndex(command); at != nil {
		if sibling, ok := drivers[l][command[at[2]:at[3]]]; ok {
			if compiler, err := toolchain.FindCompiler(ctx, command[:at[2]]+sibling+command[at[3]:], root); err == nil {
				return compiler, nil
			}
		}
	}
	return toolchain.FindCompiler(ctx, command, root)
}

// findCompiler picks one compiler for all sources, since a program can hold
// only one version of the coverage runtime.
func (r Recipe) findCompiler(ctx context.Context, root string) (toolchain.Compiler, error) {
	cc, cxx := variable("CC"), variable("CXX")
	if !r.has(langCXX) {
		return toolchain.FindCompiler(ctx, cmp.Or(r.Compiler, cc, "gcc"), root)
	}
	if !r.has(langC) {
		cc = ""
	}
	return findDriver(ctx, cmp.Or(r.Compiler, cxx, cc, "g++"), root, langCXX)
}

// Facts are what must stay equal, besides the files read, for a build to stay fresh.
func (r Recipe) Facts(ctx context.Context, root string) (map[string]string, error) {
	compiler, err := r.findCompiler(ctx, root)
	if err != nil {
		return nil, err
	}
	facts := environmentFacts(root, compilerVariables...)
	facts["compiler"] = identity(compiler, root)
	return facts, nil
}

// identity includes the words after the program, since CC may carry flags.
func identity(compiler toolchain.Compiler, root string) string {
	words := append([]string{compiler.Identity()}, compiler.Command[1:]...)
	return portable(strings.Join(words, " "), root)
}

func environmentFacts(root string, names ...string) map[string]string {
	facts := map[string]string{}
	for _, name := range names {
		if value := variable(name); value != "" {
			facts["$"+name] = portable(value, root)
		}
	}
	return facts
}

// portable hides where the project is, so that its copies agree.
func portable(s, root string) string { return strings.ReplaceAll(s, root+"/", "./") }

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
