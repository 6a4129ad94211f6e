package parallel

import (
	"errors"
	"sync/atomic"
	"testing"
)

func TestNestedWorkIsEachDoneOnce(t *testing.T) {
	var counts [50][20]atomic.Int32
	ForEach(len(counts), func(i int) {
		ForEach(len(counts[i]), func(j int) { counts[i][j].Add(1) })
	})
	for i := range counts {
		for j := range counts[i] {
			if got := counts[i][j].Load(); got != 1 {
				t.Errorf("piece %d.%d was done %d times", i, j, got)
			}
		}
	}
	if helpers.Load() != 0 {
		t.Errorf("%d helpers are still counted", helpers.Load())
	}
}

func TestForEachErrReturnsAFailureIfThereIsOne(t *testing.T) {
	failure := errors.New("failure")
	for failing, want := range map[int]error{-1: nil, 0: failure, 99: failure} {
		err := ForEachErr(100, func(i int) error {
			if i == failing {
				return failure
			}
			return nil
		})
		if !errors.Is(err, want) {
			t.Errorf("with piece %d failing: %v", failing, err)
		}
	}
}
