//go:build !mpi

package mpi

import (
	"errors"
	"fmt"
)

// Built says whether this build has MPI.
const Built = false

func join(tasks int) (*World, error) {
	return nil, fmt.Errorf("started as one of %d tasks, but built without MPI, so they would all write one file: start one task, or build with 'make MPI=1'", tasks)
}

// Sum is never reached, since there is no world without MPI.
func (*World) Sum([]float32) error { return errors.ErrUnsupported }

// Leave does nothing without MPI.
func (*World) Leave() {}

// Abort does nothing without MPI.
func (*World) Abort(int) {}
