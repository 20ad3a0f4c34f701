package build

import (
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// An option is one word of a compiler's command line, with the next word if that is its value.
type option []string

var (
	takesValue = strings.Fields(`-D -U -I -L -l -B -T -u -z -x -o -include -imacros -iquote -isystem
		-idirafter -isysroot --sysroot -target -arch -framework --param -mllvm -MF -MT -MQ
		-Xlinker -Xassembler -Xpreprocessor -Xclang`)
	// includeOptions name a header or a folder of them.
	includeOptions = strings.Fields(`-I -iquote -isystem -idirafter -include -imacros`)
	linkOnly       = strings.Fields(`-l -L -Wl, -Xlinker -T -z -framework -rdynamic -static -fuse-ld=`)
	// overruled options would instrument a plain build, write files in other places than ours,
	// or misname the sources in the notes.
	overruled = strings.Fields(`-o -M -save-temps --coverage -coverage -fprofile-arcs -ftest-coverage
		-fprofile-dir -fprofile-note -fprofile-generate -flto -frandom-seed -ffile-prefix-map`)
	// GCC warns of these in the other language, which -Werror makes fatal.
	cxxOnly = strings.Fields(`-std=c++ -std=gnu++ --std=c++ --std=gnu++ -stdlib= -nostdinc++ -fpermissive -frtti -fno-rtti
		-fconcepts -fcoroutines -fmodules-ts -fconstexpr- -ftemplate- -fno-elide-constructors -fno-access-control
		-fno-threadsafe-statics -fvisibility-inlines-hidden -fsized-deallocation -faligned-new -fchar8_t -fno-char8_t
		-Weffc++ -Wold-style-cast -Woverloaded-virtual -Wnon-virtual-dtor -Wctor-dtor-privacy -Wreorder -Wno-reorder
		-Wsign-promo -Wuseless-cast -Wsuggest-override -Wzero-as-null-pointer-constant -Wnoexcept -Wextra-semi`)
	cOnly = strings.Fields(`-std= --std= -Wstrict-prototypes -Wmissing-prototypes -Wold-style-de -Wnested-externs
		-Wimplicit-function -Wimplicit-int -Wno-implicit-function -Wno-implicit-int -Wbad-function-cast -Wc++-compat
		-Wdeclaration-after-statement -Wpointer-sign -Wno-pointer-sign -Wjump-misses-init -fgnu89-inline`)
)

// parseOptions groups words, and leaves out those that covpipe overrules.
func parseOptions(words []string) []option {
	var options []option
	for len(words) > 0 {
		n := 1
		if len(words) > 1 && slices.Contains(takesValue, words[0]) {
			n = 2
		}
		if o := option(words[:n:n]).withoutFuzzer(); o[0] != "" && !o.isAny(overruled...) {
			options = append(options, o)
		}
		words = words[n:]
	}
	return options
}

// withoutFuzzer takes libFuzzer out of -fsanitize, since it brings a main that starts fuzzing.
func (o option) withoutFuzzer() option {
	list, ok := strings.CutPrefix(o[0], "-fsanitize=")
	if !ok {
		return o
	}
	kept := slices.DeleteFunc(strings.Split(list, ","), func(name string) bool { return strings.HasPrefix(name, "fuzzer") })
	if len(kept) == 0 {
		return option{""}
	}
	return option{"-fsanitize=" + strings.Join(kept, ",")}
}

func (o option) isAny(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(o[0], prefix) })
}

// value gives what follows name, whether joined to it or in the next word.
func (o option) value(name string) (string, bool) {
	if len(o) == 2 {
		return o[1], o[0] == name
	}
	return strings.CutPrefix(o[0], name)
}

// suits reports whether the option belongs in the compilation of a language.
func (o option) suits(l language) bool {
	switch {
	case !o.isAny("-", "@"), o.isAny(linkOnly...):
		return false
	case o.isAny(cxxOnly...):
		return l == langCXX
	case o.isAny(cOnly...):
		return l == langC
	}
	return true
}

// wordsOf flattens the options that keep accepts.
func wordsOf(options []option, keep func(option) bool) []string {
	var words []string
	for _, o := range options {
		if keep(o) {
			words = append(words, o...)
		}
	}
	return words
}

// namedFiles lists the files that options bring into a build without an
// #include: objects, libraries in -L folders, linker scripts, response files.
func namedFiles(dir string, options []option) []string {
	var names, libraryDirs, libraries []string
	for _, o := range options {
		if folder, ok := o.value("-L"); ok {
			libraryDirs = append(libraryDirs, folder)
		} else if name, ok := o.value("-l"); ok {
			libraries = append(libraries, "lib"+name+".so", "lib"+name+".a", strings.TrimPrefix(name, ":"))
		} else if script, ok := o.value("-T"); ok {
			names = append(names, script)
		} else if o.isAny("-Wl,", "-Xlinker", "-specs=", "--specs=") {
			names = append(names, strings.FieldsFunc(o[len(o)-1], func(r rune) bool { return r == ',' || r == '=' })...)
		} else if !o.isAny("-") {
			names = append(names, strings.TrimPrefix(o[0], "@"))
		}
	}
	for _, folder := range libraryDirs {
		for _, library := range libraries {
			names = append(names, filepath.Join(folder, library))
		}
	}
	for i, name := range names {
		names[i] = pathname.Abs(dir, name)
	}
	return slices.DeleteFunc(names, func(path string) bool { return !pathname.IsFile(path) })
}
