package wire

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// ErrTooLarge reports an upload past a limit.
var ErrTooLarge = errors.New("too large")

// Pack makes the body of an upload, which travels with Content-Encoding: gzip. limit is that of its route.
func Pack(content []byte, limit int) ([]byte, error) {
	if len(content) > limit {
		return nil, pastLimit(limit, "")
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	if _, err := zipped.Write(content); err != nil {
		return nil, err
	}
	if err := zipped.Close(); err != nil {
		return nil, err
	}
	if packed.Len() > MaxPackedBytes {
		return nil, pastLimit(MaxPackedBytes, " when gzipped")
	}
	return packed.Bytes(), nil
}

// Unpack reads the body of an upload, and stops as soon as it is past a limit.
func Unpack(body io.Reader, limit int) ([]byte, error) {
	packed := &io.LimitedReader{R: body, N: MaxPackedBytes + 1}
	var content []byte
	zipped, err := gzip.NewReader(packed)
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(zipped, int64(limit)+1))
	}
	switch {
	case packed.N == 0:
		return nil, pastLimit(MaxPackedBytes, " when gzipped")
	case len(content) > limit:
		return nil, pastLimit(limit, "")
	case err != nil:
		return nil, fmt.Errorf("the body is not whole gzip data: %w", err)
	}
	return content, nil
}

func pastLimit(limit int, when string) error {
	return fmt.Errorf("%w: the limit is %d MiB%s", ErrTooLarge, limit>>20, when)
}
