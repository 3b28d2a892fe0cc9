package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// stage is a set of independent tasks. Workers are numbered from 0, so that each can have
// scratch memory of its own.
type stage struct {
	tasks, workers int
	do             func(task, worker int)
}

// A step can take less time than waking a thread does, so helpers poll for the next stage. They
// exit once they have found none for this long.
const helperPatience = 300 * time.Microsecond

// pool is the helpers of the whole process. They serve one stage at a time.
var pool struct {
	sync.Mutex
	alive []*atomic.Bool // alive[i] is for worker i+1
	_     [cacheLine]byte
	stage atomic.Pointer[stage]
	// ticket holds the number of stages so far in its upper half, and the unclaimed tasks in its lower.
	ticket atomic.Uint64
	_      [cacheLine]byte
	done   atomic.Int64
	_      [cacheLine]byte
}

// run does every task. The caller is worker 0, and works alone while another goroutine has the pool.
func (s *stage) run() {
	if s.workers == 1 || !pool.TryLock() {
		for task := range s.tasks {
			s.do(task, 0)
		}
		return
	}
	defer pool.Unlock()
	pool.done.Store(0)
	pool.stage.Store(s)
	pool.ticket.Store((pool.ticket.Load()>>32+1)<<32 | uint64(s.tasks))
	for i := range s.workers - 1 {
		if i == len(pool.alive) {
			pool.alive = append(pool.alive, new(atomic.Bool))
		}
		if alive := pool.alive[i]; !alive.Load() {
			alive.Store(true)
			go help(i+1, alive)
		}
	}
	for claim(0) {
	}
	for polls := 1; pool.done.Load() < int64(s.tasks); polls++ {
		if polls%pollsPerYield == 0 {
			yield()
		}
	}
}

const pollsPerYield = 1 << 14

// yield lets other work have the core. On a busy machine that may be the worker being waited for.
func yield() {
	runtime.Gosched()
	yieldThread()
}

// claim tries to do one task of the current stage, and reports whether there was one.
func claim(worker int) bool {
	ticket := pool.ticket.Load()
	left := int(uint32(ticket))
	if left == 0 {
		return false
	}
	s := pool.stage.Load()
	if worker >= s.workers {
		return false
	}
	if pool.ticket.CompareAndSwap(ticket, ticket-1) {
		s.do(s.tasks-left, worker)
		pool.done.Add(1)
	}
	return true
}

func help(worker int, alive *atomic.Bool) {
	defer alive.Store(false)
	var idleSince time.Time
	for polls := 1; ; polls++ {
		switch {
		case claim(worker):
			polls = 0
		case polls == pollsPerYield:
			idleSince = time.Now()
		case polls%pollsPerYield == 0:
			if time.Since(idleSince) > helperPatience {
				return
			}
			yield()
		}
	}
}
