package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/go-playground/validator/v10"

	"covpipe/internal/pipeline/spec"
	"covpipe/internal/text"
	"covpipe/stage"
)

// embedded names an embedded struct in the validator's paths, so that it can be cut from them.
const embedded = "<embedded>"

var tagValidator = sync.OnceValue(func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(field reflect.StructField) string {
		return cmp.Or(spec.OptionName(field), embedded)
	})
	return v
})

// check applies the validate tags to the decoded options, then their own rules,
// which may count on every single value being right.
func (d *decoder) check(options reflect.Value) {
	broken, _ := errors.AsType[validator.ValidationErrors](tagValidator().Struct(options.Interface()))
	for _, rule := range broken {
		path := strings.TrimPrefix(rule.Namespace(), options.Elem().Type().Name()+".")
		path = strings.ReplaceAll(path, embedded+".", "")
		if !d.hasFailed(path) {
			_, given := d.places[path]
			d.reject(path, ruleMessage(rule, given))
		}
	}
	if checker, ok := reflect.TypeAssert[stage.Checker](options); ok && len(d.failed) == 0 {
		for _, p := range checker.Check() {
			d.reject(p.Option, p.Message)
		}
	}
}

func (d *decoder) hasFailed(path string) bool {
	for path != "" && !d.failed[path] {
		path = parentPath(path)
	}
	return d.failed[path]
}

// reject reports a problem at the value, or at the nearest one that should have held it.
func (d *decoder) reject(path, message string) {
	at, found := d.places[path]
	for holder := path; !found; {
		holder = parentPath(holder)
		at, found = d.places[holder]
	}
	if at.source.override == 0 {
		message += d.note
	}
	d.fail(at, path, "%s", message)
}

var comparisons = map[string]string{
	"min": "at least", "gte": "at least", "gt": "more than",
	"max": "at most", "lte": "at most", "lt": "less than",
}

func ruleMessage(rule validator.FieldError, given bool) string {
	value := fmt.Sprint(rule.Value())
	switch tag := rule.Tag(); {
	case tag == "required" && given:
		return "cannot be empty; give it a value"
	case tag == "required":
		return fmt.Sprintf("is missing; add %s", code(rule.Field()+": …"))
	case comparisons[tag] != "":
		return boundMessage(rule, value)
	default:
		return fmt.Sprintf("%s breaks the rule %s", code(value), code(tag))
	}
}

func boundMessage(rule validator.FieldError, value string) string {
	comparison := comparisons[rule.Tag()]
	bound, err := strconv.Atoi(rule.Param())
	switch kind := rule.Kind(); {
	case err != nil:
		return fmt.Sprintf("must be %s %s, not %s", comparison, rule.Param(), value)
	case kind != reflect.String && kind != reflect.Slice && kind != reflect.Map:
		return fmt.Sprintf("must be %s %s, not %s", comparison, humanize.Comma(int64(bound)), value)
	case rule.Tag() == "min" && bound == 1:
		return "cannot be empty; give it a value"
	case kind == reflect.String:
		return fmt.Sprintf("must have %s %s", comparison, text.Count(bound, "character"))
	default:
		return fmt.Sprintf("must have %s %s", comparison, text.Count(bound, "item"))
	}
}
