package suite

// Case says how a Test is a part of something larger: of a test that the project declares, of a test program, or of a
// data file. Exactly one of Filter, Function and Record is set.
type Case struct {
	// Of names the whole. The user runs the chosen cases of one whole in one process, and so pays for its start once.
	Of       string
	Filter   *Filter
	Function *Function
	Record   *Record
}

// Filter is how a framework is told to run one case.
type Filter struct {
	Framework Form
	// Args are the last arguments of the test's command. Declared are those that the whole has in their place.
	Args, Declared []string
}

// Function is a function of the test code, which runs while those of the other cases return at once.
type Function struct {
	// ID is the same for the cases of several tests that are one piece of source.
	ID string
	// Needs lists the earlier cases without which this one does not pass.
	Needs []NeededFunction
	// Drop holds the edits after which it returns at once.
	Drop []Edit
}

// Edit inserts text into a source.
type Edit struct {
	// File is relative to the project's root, and Digest identifies its content.
	File, Digest string
	Offset       int
	Text         string
}

// NeededFunction is a case, by its name and its Function's ID.
type NeededFunction struct{ Name, ID string }

// Record is a part of a data file. The test's Stdin is that file with no other record in it.
type Record struct {
	// Line is where it starts in the file. Start and End are its offsets in Stdin.
	Line, Start, End int
	// Gap holds the separating lines before it in the file.
	Gap string
	// Marked says that the file starts with a byte-order mark.
	Marked bool
}

// Group names what a test is a case of. It is empty for a test that is a process of its own.
func (t Test) Group() string {
	if t.Case == nil {
		return ""
	}
	return t.Case.Of
}

// CaseName is the name of a case of a test.
func CaseName(test, part string) string { return test + "::" + part }
