// Package parallel shares loops on the host among the cores. Jobs that each write their own part
// of a result give the same one on any number of cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// For does jobs 0 to n-1.
func For(n int, job func(i int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
				job(i - 1)
			}
		})
	}
	workers.Wait()
}

// Try is For for jobs that can fail. It returns the error of the earliest.
func Try(n int, job func(i int) error) error {
	errs := make([]error, n)
	For(n, func(i int) { errs[i] = job(i) })
	return cmp.Or(errs...)
}

// Spans cuts rows 0 to n-1, each of width values, into stretches that are worth a job each.
// The cuts depend on n and width alone.
func Spans(n, width int, job func(from, to int)) {
	const valuesInJob = 1 << 15
	length := max(1, valuesInJob/max(width, 1))
	if n <= length {
		job(0, n)
		return
	}
	For((n+length-1)/length, func(i int) { job(i*length, min((i+1)*length, n)) })
}
