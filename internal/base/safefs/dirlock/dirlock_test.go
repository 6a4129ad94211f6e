package dirlock

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestSecondCallerWaitsForTheFirst(t *testing.T) {
	dir, ran, errWork := t.TempDir(), 0, errors.New("from the work")
	work := func() error { ran++; return errWork }
	err := With(t.Context(), dir, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		return With(ctx, dir, work)
	})
	if err == nil || !strings.Contains(err.Error(), "another process") || ran != 0 {
		t.Errorf("while locked: ran %d times, %v", ran, err)
	}
	if err := With(t.Context(), dir, work); !errors.Is(err, errWork) || ran != 1 {
		t.Errorf("afterwards: ran %d times, %v", ran, err)
	}
}
