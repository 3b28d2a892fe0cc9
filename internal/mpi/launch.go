// Package mpi joins the processes that mpirun or srun started as one job. It needs Open MPI and
// the build tag mpi; without that it only detects such a start, and refuses it.
package mpi

import (
	"os"
	"strconv"
	"time"
)

// World is the processes of a job. It implements trainer.Ranks.
type World struct {
	rank, size, localRank, localSize int
	// Waited is the time spent in Sum so far.
	Waited time.Duration
}

// Rank counts from 0.
func (w *World) Rank() int { return w.rank }

// Size is the number of processes.
func (w *World) Size() int { return w.size }

// Join returns the world, or nil for a process that was started alone.
func Join() (*World, error) {
	// A Slurm batch script has SLURM_NTASKS even when it runs one process, so that will not do.
	tasks := fromLauncher("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
	if tasks <= 1 {
		return nil, nil
	}
	return join(tasks)
}

// LocalRank is this process's number among those on its machine. A process alone has a nil World.
func (w *World) LocalRank() int {
	if w == nil {
		return 0
	}
	return w.localRank
}

// LocalSize is the number of the job's processes on this machine.
func (w *World) LocalSize() int {
	if w == nil {
		return 1
	}
	return w.localSize
}

// fromLauncher returns the first of some environment variables that is a count, or 0.
func fromLauncher(names ...string) int {
	for _, name := range names {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n >= 0 {
			return n
		}
	}
	return 0
}
