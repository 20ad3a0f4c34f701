package schema

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxNumberLength keeps exact arithmetic on a number cheap.
const maxNumberLength = 100

var (
	decimal     = regexp.MustCompile(`^[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?$`)
	hexadecimal = regexp.MustCompile(`^[-+]?0[xX][[:xdigit:]]+(_[[:xdigit:]]+)*$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[\d_]`)
	// 1.000 is one to some people and a thousand to others.
	dotGrouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}\.\d{3}$`)
)

// setScalar stores the text of a scalar in v, whatever YAML would have made of it.
func setScalar(v reflect.Value, text string, r rules) error {
	if parser, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return parser.UnmarshalText([]byte(text))
	}
	switch shapeOf(v.Type()) {
	case boolShape:
		return setBool(v, text)
	case wholeShape:
		return setWhole(v, text)
	case numberShape:
		return setNumber(v, text)
	}
	if choices := r.choices(); len(choices) > 0 {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(text)) })
		if i < 0 {
			return errors.New(unknownChoice(text, choices))
		}
		text = choices[i]
	}
	v.SetString(text)
	return nil
}

func setBool(v reflect.Value, text string) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return fmt.Errorf("write `true` or `false`, not %s", code(text))
	}
	return nil
}

func setWhole(v reflect.Value, text string) error {
	n, err := parseWhole(text)
	spare := 64 - v.Type().Bits()
	switch {
	case err != nil:
		return err
	case v.CanInt() && n.IsInt64() && !v.OverflowInt(n.Int64()):
		v.SetInt(n.Int64())
	case v.CanInt():
		return fmt.Errorf("%s is out of range; write a number nearer to zero", code(text))
	case n.IsUint64() && !v.OverflowUint(n.Uint64()):
		v.SetUint(n.Uint64())
	default:
		return fmt.Errorf("%s is out of range; write a number from 0 to %d", code(text), uint64(math.MaxUint64)>>spare)
	}
	return nil
}

// setNumber sets a float, or a json.Number, which keeps every digit of a 64-bit integer.
func setNumber(v reflect.Value, text string) error {
	n, err := parseNumber(text)
	if err != nil {
		return err
	}
	nearest, _ := n.Float64()
	switch {
	case math.IsInf(nearest, 0):
		return fmt.Errorf("%s is out of range; write a number nearer to zero", code(text))
	case v.CanFloat():
		v.SetFloat(nearest)
	case n.IsInt() && n.Num().BitLen() <= 64:
		v.SetString(n.Num().String())
	default:
		v.SetString(strconv.FormatFloat(nearest, 'g', -1, 64))
	}
	return nil
}

func parseWhole(text string) (*big.Int, error) {
	n, err := parseNumber(text)
	switch {
	case err != nil:
		return nil, err
	case dotGrouped.MatchString(strings.TrimSpace(text)):
		return nil, fmt.Errorf("%s could be a fraction or thousands; write a whole number with no dot", code(text))
	case !n.IsInt():
		return nil, fmt.Errorf("%s is not a whole number; round it", code(text))
	}
	return n.Num(), nil
}

func parseNumber(text string) (*big.Rat, error) {
	digits := strings.TrimSpace(text)
	switch {
	case len(digits) > maxNumberLength:
	case strings.Contains(digits, ","):
		return nil, fmt.Errorf("%s is not a number; write it with no comma, like 1000 or 2.5", code(text))
	case strings.HasSuffix(digits, "%"):
		return nil, fmt.Errorf("%s is not a number; leave out the `%%`", code(text))
	case leadingZero.MatchString(digits):
		return nil, fmt.Errorf("%s could be octal or decimal; write it in decimal, with no leading zero", code(text))
	case decimal.MatchString(digits), hexadecimal.MatchString(digits):
		if n, ok := new(big.Rat).SetString(strings.ReplaceAll(digits, "_", "")); ok {
			return n, nil
		}
	}
	return nil, fmt.Errorf("%s is not a number; write it in digits, like 5 or 1000", code(text))
}
