package mutation

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"covpipe/internal/mutant"
	"covpipe/internal/testenv"
)

// The line of the mutants starts with a stray byte, and with characters of one and of two UTF-16 units.
const source = "int f(int a) {\r\n  /* \xff é 𝄞 */ return a < 1;\r\n}\r\n"

func written(t *testing.T, all ...mutant.Status) []byte {
	line, offset := strings.Index(source, "\n")+1, strings.Index(source, "a < 1")
	at := func(offset int) mutant.Position {
		return mutant.Position{Offset: offset, Line: 2, Column: offset - line + 1}
	}
	result := &mutant.Result{Sources: map[string][]byte{"src/f.c": []byte(source)}}
	var killers []int
	for _, status := range all {
		m := mutant.Mutant{
			Path: "src/f.c", Start: at(offset), End: at(offset + 5), Operator: "relational", Replacement: "a <= 1", Status: status,
		}
		if status == mutant.Killed {
			killers = []int{2, 6}
			m.KilledBy = killers
		}
		result.Mutants = append(result.Mutants, m)
	}
	var out bytes.Buffer
	if err := Write(&out, result, killers, func(test int) string { return "case " + strconv.Itoa(test) }); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestAViewerFindsTheEditAndItsTests(t *testing.T) {
	var r report
	if err := json.Unmarshal(written(t, mutant.Killed), &r); err != nil {
		t.Fatal(err)
	}
	f := r.Files["src/f.c"]
	m := f.Mutants[0]
	line := utf16.Encode([]rune(strings.Split(f.Source, "\n")[m.Location.Start.Line-1]))
	if got := string(utf16.Decode(line[m.Location.Start.Column-1 : m.Location.End.Column-1])); got != "a < 1" {
		t.Errorf("the location holds %q", got)
	}
	if !slices.Equal(m.KilledBy, []string{"3", "7"}) || !slices.Equal(r.TestFiles[""].Tests, []test{{"3", "case 2"}, {"7", "case 6"}}) {
		t.Errorf("killed by %v, of %v", m.KilledBy, r.TestFiles)
	}
}

func TestThePublicSchemaAcceptsIt(t *testing.T) {
	path := os.Getenv("COVPIPE_TEST_MUTATION_SCHEMA")
	if path == "" {
		testenv.Missing(t, "the schema of npm's mutation-testing-report-schema, named by COVPIPE_TEST_MUTATION_SCHEMA,")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, all := range [][]mutant.Status{
		{mutant.Killed, mutant.Survived, mutant.Unreached, mutant.Undecided, mutant.Invalid}, {mutant.Survived},
	} {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(written(t, all...)))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%v: %v", all, err)
		}
	}
}
