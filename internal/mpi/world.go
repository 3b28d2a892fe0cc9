//go:build mpi

package mpi

/*
#cgo pkg-config: ompi-c
#include <mpi.h>

static int join(int* rank, int* size, int* localRank, int* localSize) {
	MPI_Comm machine;
	int level, err = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
	if (!err) err = MPI_Comm_rank(MPI_COMM_WORLD, rank);
	if (!err) err = MPI_Comm_size(MPI_COMM_WORLD, size);
	if (!err) err = MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	if (!err) err = MPI_Comm_rank(machine, localRank);
	if (!err) err = MPI_Comm_size(machine, localSize);
	if (!err) err = MPI_Comm_free(&machine);
	return err;
}
static int sum(float* values, int n) { return MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD); }
static void abortWorld(int status) { MPI_Abort(MPI_COMM_WORLD, status); }
*/
import "C"

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// Built says whether this build has MPI.
const Built = true

func join(tasks int) (*World, error) {
	runtime.LockOSThread() // MPI must be finalised by the thread that initialised it
	var rank, size, localRank, localSize C.int
	if code := C.join(&rank, &size, &localRank, &localSize); code != 0 {
		return nil, fmt.Errorf("MPI did not start: error %d", code)
	}
	w := &World{rank: int(rank), size: int(size), localRank: int(localRank), localSize: int(localSize)}
	if w.size != tasks {
		w.Leave()
		return nil, fmt.Errorf("started as one of %d tasks, but MPI finds %d: use Open MPI's mpirun, or srun --mpi=pmix", tasks, size)
	}
	return w, nil
}

// Sum replaces each value, in every process, by its sum over the processes.
func (w *World) Sum(values []float32) error {
	defer func(start time.Time) { w.Waited += time.Since(start) }(time.Now())
	for chunk := range slices.Chunk(values, 1<<30) {
		if code := C.sum((*C.float)(&chunk[0]), C.int(len(chunk))); code != 0 {
			return fmt.Errorf("MPI's all-reduce failed: error %d", code)
		}
	}
	return nil
}

// Leave waits until every process is leaving. Call it from the goroutine that joined.
func (*World) Leave() {
	C.MPI_Finalize()
	runtime.UnlockOSThread()
}

// Abort ends every process of the job, this one included, with an exit status.
func (*World) Abort(status int) { C.abortWorld(C.int(status)) }
