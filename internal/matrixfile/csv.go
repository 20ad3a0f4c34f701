package matrixfile

import "errors"

func readCSV(*lines) (*File, error) { return nil, errors.ErrUnsupported }
