package report

import "io"

// Read is ReadFiles for a stream.
func Read(source io.Reader, name string, visit func(Record) error) ([]*Audit, error) {
	return (&reader{name: name, memo: newMemo(), visit: visit}).read(source)
}
