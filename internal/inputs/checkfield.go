package inputs

// CheckField reports what is wrong with one field, so that a caller can point at it.
func (s Spec) CheckField(i int) error {
	scheme, err := s.scheme()
	if err != nil {
		return err
	}
	return scheme.checkField(&s.Fields[i])
}
