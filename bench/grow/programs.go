package main

// A program is one subject of the benchmark.
type program struct {
	// path starts at bench/grow/testdata for the project's own programs, and else at the folder of clones.
	path string
	own  bool
	// input has the options that describe what it reads.
	input string
	// infeasible counts the branches that no such input can take, as GCC compiles the program.
	infeasible int
}

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	// student is one of the people whose solutions IntroClass holds.
	student = "90a14c1ac8f56395389fade6f67872a9684e61f83099e634ac675eae04f391f3" +
		"cc2b6f6ebe966f2488ce7e00a2cabb218f3b1372d4161b3c05d134b1b7f296d2"
)

var tcas = program{
	path:  "surajthalari-CS206/benchmarks/tcas/tcas.c",
	input: "as: args, values: [{repeat: 6}, {min: 0, max: 3}, {repeat: 5}]",
	// Too few arguments; both advisories at once; and twice each, a second call that disagrees
	// with the first, and a separation below 300 feet after one above 600 was required.
	infeasible: 6,
}

// Other people's programs come from github.com/OWNER/NAME, cloned as OWNER-NAME.
var programs = []program{
	{own: true, path: "payroll.cpp", input: "values: [{repeat: 3}, float, {repeat: 3}, float]"},
	{
		own: true, path: "library.cpp",
		input: "values: [{type: list, max: 12, item: {type: string, min: 1, alphabet: -" + alphanumeric + "}}]",
	},
	{own: true, path: "vending.c", input: "values: [{type: list, max: 24, item: int}]"},
	{own: true, path: "numbers.c", input: "values: [{repeat: 3}]"},
	{own: true, path: "marks.c", input: "values: [{type: string, min: 1, max: 16, alphabet: " + alphanumeric + "ABCDEFGHIJKLM_.}, " +
		"{type: list, max: 30, item: int}]"},
	tcas,
	{
		path:  "ProgramRepair-IntroClass/median/" + student + "/005/median.c",
		input: "values: [{repeat: 3}]",
	},
	{
		path:  "TheAlgorithms-C/data_structures/binary_trees/avl_tree.c",
		input: "values: [{min: 0, max: 20, repeat: 40}, {min: 0, max: 0, repeat: 2}]",
		// A failed malloc; the balance of no node; inserting a key that is there, and deleting one that is not,
		// which main rules out; and twice, a test that is the opposite of the one before it.
		infeasible: 6,
	},
	{
		path:  "TheAlgorithms-C/data_structures/stack/parenthesis.c",
		input: "values: [{type: list, max: 3, item: {type: string, min: 1, max: 20, alphabet: '()[]{}" + alphanumeric + "'}}]",
	},
	{
		path:  "TheAlgorithms-C/conversions/infix_to_postfix2.c",
		input: "values: [{type: string, min: 1, max: 20, alphabet: '()+-*/%^" + alphanumeric + "'}]",
		// Its two self-tests cannot fail.
		infeasible: 2,
	},
}
