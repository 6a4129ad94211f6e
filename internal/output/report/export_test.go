package report

import "io"

// Read is ReadFile for a stream.
func Read(source io.Reader, name string, visit func(Record) error) ([]*Audit, error) {
	return (&reader{name: name, visit: visit}).read(source)
}
