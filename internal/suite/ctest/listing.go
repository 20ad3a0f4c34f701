// Package ctest reads what `ctest --show-only=json-v1` prints, and works out the commands that CTest would run for each test.
package ctest

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"covpipe/internal/pathname"
	"covpipe/internal/suite"
)

// Entry is a test as CTest lists it.
type Entry struct {
	Name string
	// Command is empty if CTest did not find the executable.
	Command    []string
	Properties properties
}

// Parse reads a listing. The project's own scripts may have printed before it.
func Parse(printed string) ([]Entry, error) {
	var listing struct{ Tests []Entry }
	err := json.NewDecoder(strings.NewReader(printed[strings.LastIndex(printed, "\n{")+1:])).Decode(&listing)
	return listing.Tests, err
}

// properties are those of a test that bear on how it runs or ends.
type properties struct {
	dir                        string
	env, envChanges            []string
	seconds                    float64
	disabled, serial           bool
	processors                 int
	locks, depends, files      []string
	requires, setsUp, cleansUp []string
	expect                     suite.Expect
	// ignored names the properties that would matter, but are not honoured.
	ignored []string
}

// UnmarshalJSON reads CTest's list of names and values. The names are compared exactly, because the list also holds
// a project's own properties, such as Timeout. Those, like COST, LABELS, MEASUREMENT and ATTACHED_FILES, change no result.
func (p *properties) UnmarshalJSON(data []byte) error {
	var list []struct {
		Name  string
		Value json.RawMessage
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	skipStatus := -1
	fields := map[string]any{
		"WORKING_DIRECTORY": &p.dir, "ENVIRONMENT": &p.env, "ENVIRONMENT_MODIFICATION": &p.envChanges, "TIMEOUT": &p.seconds,
		"DISABLED": &p.disabled, "RUN_SERIAL": &p.serial, "PROCESSORS": &p.processors, "RESOURCE_LOCK": &p.locks,
		"DEPENDS": &p.depends, "REQUIRED_FILES": &p.files,
		"FIXTURES_REQUIRED": &p.requires, "FIXTURES_SETUP": &p.setsUp, "FIXTURES_CLEANUP": &p.cleansUp,
		"WILL_FAIL": &p.expect.WillFail, "SKIP_RETURN_CODE": &skipStatus, "SKIP_REGULAR_EXPRESSION": &p.expect.Skip,
		"PASS_REGULAR_EXPRESSION": &p.expect.Pass, "FAIL_REGULAR_EXPRESSION": &p.expect.Fail,
	}
	for _, property := range list {
		if field := fields[property.Name]; field != nil {
			if err := json.Unmarshal(property.Value, field); err != nil {
				return fmt.Errorf("%s: %w", property.Name, err)
			}
		} else if whenIgnored[property.Name] != "" {
			p.ignored = append(p.ignored, property.Name)
		}
	}
	if skipStatus >= 0 {
		p.expect.SkipStatus = []int{skipStatus}
	}
	return nil
}

// whenIgnored says what happens instead of what a property asks for.
var whenIgnored = map[string]string{
	"TIMEOUT_AFTER_MATCH":          "the time limit stays as it was at the start",
	"TIMEOUT_SIGNAL_NAME":          "a test that times out is killed at once",
	"TIMEOUT_SIGNAL_GRACE_PERIOD":  "a test that times out is killed at once",
	"PROCESSOR_AFFINITY":           "a test may run on any core",
	"RESOURCE_GROUPS":              "tests run as under a ctest that has no resource spec file",
	"GENERATED_RESOURCE_SPEC_FILE": "tests run as under a ctest that has no resource spec file",
}

// command runs the entry. A relative folder starts at top, where CTest itself is started.
func (e Entry) command(top string) (suite.Command, error) {
	p := e.Properties
	env, err := newEnvChanges(p.env, p.envChanges)
	if err != nil {
		return suite.Command{}, fmt.Errorf("the test %q: %w", e.Name, err)
	}
	const longest = 365 * 24 * time.Hour
	return env.apply(suite.Command{
		Program: e.Command[0], Args: e.Command[1:], Dir: pathname.Abs(top, p.dir), Expect: p.expect,
		Timeout: time.Duration(min(max(p.seconds, 0), longest.Seconds()) * float64(time.Second)),
	}), nil
}
